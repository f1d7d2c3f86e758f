"""The words in which a person who is playing is told of their match."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from arena.games.field import Field
from arena.games.game import Game, Outcome
from arena.studies import habits


def forfeit_note(name: str, fault: str) -> str:
    return f"{name} forfeits, and a random stand-in takes over its seat and its points: {fault}"


class Narrator:
    """Puts match 0 of a batch into words, using only the fields that the game describes."""

    def __init__(self, game: Game, fields: Sequence[Field], names: Sequence[str]) -> None:
        self.game, self.names, self._fields = game, names, fields
        self._playing = next((field.name for field in fields if field.marks_playing), "")

    def labels(self, method: str) -> list[str]:
        """Return a word for each of the method's options."""
        calls = next((field.labels for field in self._fields if field.name == "calls"), ())
        words = calls if method == "call" and calls else self.game._option_names(method)
        numbers = range(len(self.game.options[method]))
        return [(words[n] if n < len(words) else "") or str(n) for n in numbers]

    def playing(self, source: Outcome | np.void) -> list[bool] | None:
        """Return, by seat, who takes part in a round or a question, or None if all always do."""
        name = self._playing
        if isinstance(source, Outcome):
            return source.public[name][:, 0].tolist() if name in source.public else None
        return source[name].tolist() if name in (source.dtype.names or ()) else None

    def situation(self, row: np.void) -> list[str]:
        """Return lines with what the person needs for the decision whose record is `row`."""
        lines = [
            self._line(field, row[field.name].tolist())
            for field in self._fields
            if field.in_view and field.show in ("always", "before")
            if field.name in (row.dtype.names or ())
        ]
        return [*filter(None, lines)]

    def round(self, outcome: Outcome, asked: bool) -> list[str]:
        """Describe a finished round.

        If the person was not `asked`, add what players saw before it.
        """
        arrays = {**outcome.public, "moves": outcome.moves, "points": outcome.points}
        times = ("always", "after") if asked else ("always", "after", "before")
        lines = [
            self._line(field, arrays[field.name][..., 0].tolist(), self.playing(outcome))
            for field in self._fields
            if field.in_round and field.show in times
        ]
        points = zip(self.names, outcome.points[:, 0].tolist(), strict=True)
        scorers = ", ".join(f"{name} {value:+.3g}" for name, value in points if value)
        lines += [self.game.describe_round(outcome), f"Points: {scorers or 'none'}."]
        return [*filter(None, lines)]

    def verdict(self, outcomes: Sequence[Outcome], seat: int, fair: float) -> list[str]:
        """Return lines on whether the score is more than luck, and on the plainest habit."""
        if not outcomes:
            return []
        lines = [habits.luck(np.array([outcome.points[seat, 0] for outcome in outcomes]), fair)]
        if habit := habits.habit_of_seat(self.game, outcomes, seat, self.names):
            chance = f" Chance would give about {habit.by_chance}." * (str(habit) != habit.unbroken)
            lines.append(f"Your plainest habit: {habit}.{chance}")
        elif self.game.payoffs is not None:
            lines.append("You showed no clear habit.")
        return lines

    def _line(self, field: Field, value: Any, playing: Sequence[bool] | None = None) -> str:
        """Format a field, as in 'Mana: you 4, markov 1.', or return "" if it shows nothing."""
        words = field.word(value)
        if field.by_seat:
            here = playing or [True] * len(self.names)
            seats = zip(self.names, map(field.word, value), here, strict=True)
            words = ", ".join(f"{name} {word}" for name, word, plays in seats if plays and word)
        return f"{field.heading}: {words}." if words else ""
