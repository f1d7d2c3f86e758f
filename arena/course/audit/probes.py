"""Forces agents through fixed scripts, and notes what they would have played."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from arena.arrays import Array, Bools, Ints
from arena.console import Console
from arena.engine.batch import Batch
from arena.engine.conditions import Conditions
from arena.engine.recorders import Recorder
from arena.engine.seeds import Match, derive
from arena.games.game import Choices, Game, move_kinds
from arena.hosting.entrant import STAND_IN, Entrant
from arena.matches.batches import BatchLimits, cut_batches, most_matches, most_rows
from arena.matches.play import play_matches
from arena.matches.setup import MatchSetup
from arena.sandbox.sandbox import Sandbox
from arena.tournament.workers import Workers

MAX_PROCESSES = 80
NO_ANSWER = -1


def script(game: Game, number: int, rounds: int, free: int = 0) -> dict[str, Ints]:
    """Return forced answers by method, which leave the first `free` rounds unforced.

    After those, each seat repeats a short cycle with some noise, and nobody casts.
    """
    luck, seats = np.random.default_rng(derive("script", number)), np.arange(game.players)
    cycles = [luck.integers(game.moves, size=luck.integers(1, 6)) for _ in seats]
    moves = np.column_stack([np.resize(cycle, rounds) for cycle in cycles])
    noisy = luck.random(moves.shape) < 0.45 / game.players
    moves[noisy] = luck.integers(game.moves, size=noisy.sum())
    forced = {method: np.zeros_like(moves) for method in game.options} | {"act": moves}
    if "call" in forced:
        forced["call"] += (seats + 1) % len(game.options["call"])
    for each in forced.values():
        each[:free] = -1
    return forced


@dataclass(frozen=True)
class Prober:
    """Plays scripted matches, in which all agents get the same luck in each round."""

    setup: MatchSetup
    entrants: Mapping[str, Entrant]
    workers: Workers
    console: Console

    def intentions(self, matches: Sequence[Match], rounds: int, as_mixes: bool = False) -> Array:
        """Return the kind of move that each of the first two seats meant: (matches, 2, rounds).

        `as_mixes` gives (matches, rounds, kinds), for the first seat. A seat that gave no answer
        has `NO_ANSWER`, or no weight.
        """
        setup = replace(self.setup, rounds=rounds, in_step=True, conditions=Conditions())
        tasks = []
        for places in self._cut(matches, rounds):
            own = [matches[place] for place in places]
            names = {name for match in own for name in match.seating} - {STAND_IN}
            seated = {name: replace(self.entrants[name], shares_luck=True) for name in names}
            tasks.append(_Probe(setup, seated, own, places[0], as_mixes))
        self.workers.get_ready(submissions=any(each.isolated for each in self.entrants.values()))
        found = dict(self.console.counted(self.workers.map(tasks), len(tasks), "batch"))
        return np.concatenate([found[start] for start in sorted(found)])

    def _cut(self, matches: Sequence[Match], rounds: int) -> Iterator[list[int]]:
        """Yield the places of each task's matches. A long list keeps at least two workers busy."""
        limits = BatchLimits(
            min(most_matches(self.setup.game.open()), max(500, math.ceil(len(matches) / 2))),
            {key: most_rows(entrant, rounds) for key, entrant in self.entrants.items()},
            {key for key, entrant in self.entrants.items() if entrant.isolated},
            MAX_PROCESSES,
        )
        return cut_batches(range(len(matches)), lambda place: matches[place].seating, limits)


@dataclass(frozen=True)
class _Probe:
    """One worker's task."""

    setup: MatchSetup
    entrants: Mapping[str, Entrant]
    matches: Sequence[Match]
    start: int
    as_mixes: bool

    def __call__(self, sandbox: Sandbox) -> tuple[int, Array]:
        noted = _Intentions(self.setup, len(self.matches), self.as_mixes)
        play_matches(self.setup, self.entrants, self.matches, [noted], sandbox)
        return self.start, noted.found


class _Intentions(Recorder):
    """Keeps the answers to `act`, up to a forfeit or an exclusion."""

    def __init__(self, setup: MatchSetup, matches: int, as_mixes: bool) -> None:
        payoffs, rounds = setup.game.open().payoffs, setup.rounds
        assert payoffs is not None
        self._kinds, self._as_mixes = move_kinds(payoffs), as_mixes
        self._folding = np.eye(self._kinds.max() + 1)[self._kinds]
        shape = (rounds, self._folding.shape[1]) if as_mixes else (2, rounds)
        self.found: Array = np.empty((matches, *shape), np.float32 if as_mixes else np.int16)

    def begin(self, batch: Batch, places: Ints) -> None:
        self._batch, self._places = batch, places
        self.found[places] = 0 if self._as_mixes else NO_ANSWER

    def intended(self, method: str, choices: Choices, asked: Bools | None) -> None:
        if method != "act":
            return
        batch = self._batch
        own = ~batch.forfeited & ~batch.void
        own &= True if asked is None else asked.reshape(own.shape)
        if self._as_mixes:
            mixes = (choices.mixes[:, 0] * own[0]).T @ self._folding
            self.found[self._places, batch.round] = mixes
        else:
            kinds = np.where(own, self._kinds[choices.chosen], NO_ANSWER)
            self.found[self._places, :, batch.round] = kinds[:2].T
