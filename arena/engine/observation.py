"""Turns what a seat may see into a vector of numbers, by the fields that the game describes.

Trained policies depend on this layout, so it must never change. docs/research.md states it.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from arena.arrays import Array, Ints
from arena.games.field import Field
from arena.games.game import Game

MOST_VALUES = 64  # a field with up to this many values gets a place for each
FIRST_VALUES = 16  # in a field with more, only this many get a place


class Part(NamedTuple):
    """How one field is put into numbers."""

    name: str
    by_seat: bool
    entries: int
    low: float
    places: int
    """For each entry, how many values from `low` up have a place that is 1 for that value."""
    size: bool
    """Whether a last place holds the value's size."""
    span: float
    """The range by which the size is scaled, or 0 where the range is not known."""

    @classmethod
    def of(cls, field: Field, players: int) -> "Part":
        entries = int(np.prod(field.shape)) * (players if field.by_seat else 1)
        low, high = (0, 1) if field.kind == "bool" else (field.low, field.high)
        span = 0 if low is None or high is None else high - low
        if field.kind != "int" or low is None:
            return cls(field.name, field.by_seat, entries, low or 0, 0, True, span)
        few = high is not None and span < MOST_VALUES
        places = int(span) + 1 if few else FIRST_VALUES
        return cls(field.name, field.by_seat, entries, low, places, not few, 0)

    @property
    def width(self) -> int:
        return self.entries * (self.places + self.size)

    def write(self, values: Array, seat: Ints, out: Array) -> None:
        """Encode `values`, which has the rows first, into `out`, a (rows, width) of zeros."""
        if self.by_seat:  # the own seat comes first, and the others follow in their order
            seats = np.arange(values.shape[1])
            order = ((seats[:, None] + seats) % len(seats)).take(seat, axis=0)
            values = values[np.arange(len(seat))[:, None], order]
        values, stride = values.reshape(len(seat), -1), self.places + self.size
        if self.places:
            place = (values - self.low + 1).astype(np.int64)  # 0 and the last are for no place
            ones = np.eye(self.places + 2, stride, -1, np.float32)
            ones[-1] = 0
            out[:] = ones.take(place, axis=0, mode="clip").reshape(len(seat), -1)
        if self.size:
            number = np.nan_to_num(values.astype(float))
            scaled = (number - self.low) / self.span if self.span else number / (1 + abs(number))
            out[:, self.places :: stride] = scaled.clip(-1, 1)


class Layout(NamedTuple):
    """An observation is the question, and then a window of finished rounds, the latest first."""

    methods: tuple[str, ...]
    players: int
    actions: int
    """The most options that any method has."""
    asked: tuple[Part, ...]
    past: tuple[Part, ...]

    @classmethod
    def of(cls, game: Game, fields: Sequence[Field]) -> "Layout":
        return cls(
            tuple(game.options),
            game.players,
            max(map(len, game.options.values()), default=1),
            tuple(Part.of(field, game.players) for field in fields if field.in_view),
            tuple(Part.of(field, game.players) for field in fields if field.in_round),
        )

    @property
    def question_width(self) -> int:
        return len(self.methods) + self.players + 1 + sum(part.width for part in self.asked)

    @property
    def round_width(self) -> int:
        return 1 + sum(part.width for part in self.past)

    def width(self, window: int) -> int:
        return self.question_width + window * self.round_width

    @property
    def clock(self) -> int:
        """Return the index for the share of rounds played. `question` leaves that entry at 0."""
        return len(self.methods) + self.players

    def question(self, method: str | None, seat: Ints, fields: Mapping[str, Array]) -> Array:
        """Encode a question as (rows, question_width). A field that it lacks is all 0."""
        out = np.zeros((len(seat), self.question_width), np.float32)
        if method in self.methods:
            out[:, self.methods.index(method)] = 1
        out[np.arange(len(seat)), len(self.methods) + seat] = 1
        return _filled(out, self.clock + 1, self.asked, seat, fields)

    def round(self, seat: Ints, fields: Mapping[str, Array]) -> Array:
        """Encode a finished round as (rows, round_width).

        Its first place is 1, which tells it from a round not yet played, which is all 0.
        """
        out = np.zeros((len(seat), self.round_width), np.float32)
        out[:, 0] = 1
        return _filled(out, 1, self.past, seat, fields)


def _filled(
    out: Array, start: int, parts: Sequence[Part], seat: Ints, fields: Mapping[str, Array]
) -> Array:
    """Write the parts' fields side by side into `out` from column `start`, and return it."""
    for part in parts:
        if part.name in fields:
            part.write(fields[part.name], seat, out[:, start : start + part.width])
        start += part.width
    return out
