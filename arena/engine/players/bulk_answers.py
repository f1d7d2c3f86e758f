"""Reads all of a batch's plain answers at once, where they are of the usual kinds."""

import marshal
import math
from collections.abc import Callable
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from arena.arrays import Array, Bools, Floats

_WHOLE = {int, bool, np.int64, np.int32, np.bool_}
_REAL = {*_WHOLE, float, np.float64, np.float32}
_LIST_HEADER = 5  # bytes
_Items = tuple[Array, bytes, Floats]  # of all mixes in turn: each item's row, key and weight


class Legal(NamedTuple):
    """What the rows of a question may answer, where choices are plain numbers."""

    mask: Bools  # (rows, options)
    for_all: bytes  # the numbers that every row may answer

    @classmethod
    def of(cls, mask: Bools) -> "Legal":
        return cls(mask, bytes(np.flatnonzero(mask[:, :256].all(axis=0)).tolist()))

    def allows(self, numbers: bytes, rows: Callable[[], Array]) -> bool:
        """Return whether every number is legal in its row. `rows` gives the row of each."""
        if not numbers.translate(None, self.for_all):
            return True
        known = np.frombuffer(numbers, np.uint8)
        return bool(known.max() < self.mask.shape[1] and self.mask[rows(), known].all())


def read_in_bulk(answers: list[Any], legal: Legal | None) -> Array | None:
    """Read all answers at once, if all are small legal numbers or mixes of such numbers.

    Return choices (rows,) or weights (rows, options), or None if they must be read singly.
    """
    if legal is None:
        return None
    kinds = {*map(type, answers)}
    try:
        if kinds <= _WHOLE:
            numbers = bytes(map(int, answers)) if np.bool_ in kinds else bytes(answers)
            allowed = legal.allows(numbers, lambda: np.arange(len(answers)))
            return np.frombuffer(numbers, np.uint8) if allowed else None
        if dict in kinds and kinds - _WHOLE == {dict}:
            mixes = (
                answers if len(kinds) == 1 else [a if type(a) is dict else {a: 1} for a in answers]
            )
            return _read_mixes(mixes, legal)
    except (ValueError, TypeError, OverflowError):
        pass
    return None


def _read_mixes(mixes: list[dict[Any, Any]], legal: Legal) -> Floats | None:
    """Return the mixes as weights (rows, options), or None if any is unusual or illegal."""
    if not (items := _items_of_like_mixes(mixes) or _items_of_any_mixes(mixes)):
        return None
    rows, numbers, given = items
    if not (legal.allows(numbers, lambda: rows) and 0 <= given.min() <= given.max() < math.inf):
        return None
    weights = np.zeros(legal.mask.shape)
    weights.put(rows * len(weights.T) + np.frombuffer(numbers, np.uint8), given)
    return weights if np.bincount(rows, given, len(mixes)).all() else None


def _items_of_any_mixes(mixes: list[dict[Any, Any]]) -> _Items | None:
    """Return each item's row, key and weight, or None if any is not a plain number."""
    keys = [*chain.from_iterable(mixes)]
    values = [*chain.from_iterable(map(dict.values, mixes))]
    if not ({*map(type, keys)} <= _WHOLE and {*map(type, values)} <= _REAL):
        return None
    rows = np.arange(len(mixes)).repeat(np.frombuffer(bytes(map(len, mixes)), np.uint8))
    return rows, bytes(keys), np.fromiter(values, float, len(values))


def _items_of_like_mixes(mixes: list[dict[Any, Any]]) -> _Items | None:
    """Return the items of equally long mixes whose weights have one plain type, or else None.

    This is three times as quick as `_items_of_any_mixes`. marshal, in its frozen version 2, then
    writes each as one record of the same layout.
    """
    kinds = [type(weight) for weight in mixes[0].values()]
    weight = kinds and {float: "<f8", int: "<i4"}.get(kinds[0])
    if not weight:
        return None
    layout, fixed, expected = _marshalled(len(mixes[0]), weight)
    try:
        data = marshal.dumps(mixes, 2)
    except ValueError:
        return None
    if len(data) != _LIST_HEADER + len(mixes) * layout.itemsize:
        return None
    each = np.frombuffer(data, np.uint8, offset=_LIST_HEADER).reshape(len(mixes), -1)
    if each.take(fixed, axis=1).tobytes() != expected * len(mixes):
        return None
    records: Array = np.frombuffer(data, layout, offset=_LIST_HEADER)
    items = records["items"]
    rows = np.arange(len(mixes)).repeat(len(mixes[0]))
    return rows, items["key"].tobytes(), items["weight"].astype(float).ravel()


@cache
def _marshalled(length: int, weight: str) -> tuple[np.dtype[Any], Array, bytes]:
    """Return a marshalled mix's layout, the places of its constant bytes, and those bytes."""
    item = [
        ("key type", "u1"),
        ("key", "u1"),
        ("key's rest", "V3"),
        ("type", "u1"),
        ("weight", weight),
    ]
    layout = np.dtype([("start", "u1"), ("items", item, (length,)), ("end", "u1")])
    size = np.dtype(item).itemsize
    fixed = [0, *(1 + n * size + place for n in range(length) for place in (0, 2, 3, 4, 5)), -1]
    expected = b"{" + (b"i\0\0\0" + (b"g" if weight == "<f8" else b"i")) * length + b"0"
    return layout, np.array(fixed), expected
