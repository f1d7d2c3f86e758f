"""Packs columns of values for a page: each distinct value once, and a short code for each cell."""

from collections.abc import Callable
from string import ascii_letters, digits
from typing import Any, NamedTuple

import numpy as np

from arena.arrays import Array, Ints

DIGITS = digits + ascii_letters + "!#$%()*+,-.:;=?@[]^_{|}~"  # none needs escaping in a page


class Column(NamedTuple):
    """An entry for each row, or for each seat in each row."""

    entries: Array
    by_seat: bool = False
    shown: Callable[[Any], object] = lambda entry: entry
    """Turns an entry into what the page gets. It is called once for each distinct entry."""

    def packed(self) -> dict[str, Any]:
        """Return the column as `viewer/reel.js` reads it."""
        entries = self.entries.reshape(-1, *self.entries.shape[1 + self.by_seat :])
        axis = 0 if entries.ndim > 1 else None
        distinct, places = np.unique(entries, axis=axis, return_inverse=True)
        return {
            "values": [*map(self.shown, distinct.tolist())],
            "seats": self.entries.shape[1] if self.by_seat else None,
            "codes": codes(places.ravel(), len(distinct)),
        }


def code_width(kinds: int) -> int:
    """Return how many digits it takes to tell so many values apart. One value takes none."""
    return next(width for width in range(9) if len(DIGITS) ** width >= kinds)


def codes(numbers: Ints, kinds: int) -> str:
    """Write numbers below `kinds` one after another, each with the same number of digits."""
    powers = len(DIGITS) ** np.arange(code_width(kinds))[::-1]
    letters = np.frombuffer(DIGITS.encode(), np.uint8)
    return letters[numbers[:, None] // powers % len(DIGITS)].tobytes().decode()
