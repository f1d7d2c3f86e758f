"""Records all that can be seen of one match: every mix, and what each agent printed."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from arena.arrays import Bools, Ints
from arena.engine.batch import Batch
from arena.engine.recorders import Recorder
from arena.games.game import Choices, Outcome


class Printed(NamedTuple):
    """What one seat printed since the last question."""

    seat: int
    text: str


class Answer(NamedTuple):
    """One seat's answer to one question."""

    seat: int
    method: str
    mix: dict[int, float]  # by option number


@dataclass
class RoundNotes:
    """What a round's record does not hold."""

    events: list[Printed | Answer | str] = field(default_factory=list)
    """In the order in which they came. A string is the game's own announcement."""
    summary: str = ""
    """The game's description of how the round came out."""


class Transcript(Recorder):
    """A recorder of every event of a single match, in which each seat has its own name."""

    def __init__(self, seating: Sequence[str]) -> None:
        self._seating = seating

    def begin(self, batch: Batch, places: Ints) -> None:
        self._batch, self._open = batch, RoundNotes()
        self._forfeited, self._void = set[int](), False
        self.notes: list[RoundNotes] = []
        self.outcomes: list[Outcome] = []

    def answered(self, method: str, choices: Choices, asked: Bools | None) -> None:
        self._take_prints()
        self._void |= self._batch.all_void
        for seat in sorted({*np.flatnonzero(self._batch.forfeited).tolist()} - self._forfeited):
            self._forfeited.add(seat)
            line = f"{self._seating[seat]} forfeits here, and a random stand-in takes its seat."
            self._open.events.append(line)
        for seat, mix in enumerate(choices.mixes[..., 0].T):
            if asked is None or asked[seat]:
                chances = {option: float(mix[option]) for option in np.flatnonzero(mix).tolist()}
                self._open.events.append(Answer(seat, method, chances))

    def announced(self, line: Callable[[Sequence[str]], str]) -> None:
        self._open.events.append(line(self._seating))

    def add(self, round: int, outcome: Outcome) -> None:
        if self._void:  # an excluded agent did not finish this round
            return
        self._take_prints()
        self._open.summary = self._batch.game.describe_round(outcome)
        self.outcomes.append(deepcopy(outcome))
        self.notes.append(self._open)
        self._open = RoundNotes()

    def _take_prints(self) -> None:
        for seat, name in enumerate(self._seating):
            if text := self._batch.seated[name].player.printed():
                self._open.events.append(Printed(seat, text))
