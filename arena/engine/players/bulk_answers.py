"""Reads all of a batch's plain answers at once, where they are of the usual kinds.

Each submission's process wakes with cold caches, and a numpy call then takes ten times as long as
usual. So the checks are made on bytes.
"""

import marshal
from collections.abc import Callable
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from arena.arrays import Array, Bools, Floats

_WHOLE = {int, bool, np.int64, np.int32, np.bool_}
_REAL = {*_WHOLE, float, np.float64, np.float32}
_LIST_HEADER = 5  # bytes
_POSITIVE = bytes(range(1, 0x7F))  # the highest byte of a float from 1e-303 to 1e303


class _Items(NamedTuple):
    """The items of all mixes in turn."""

    lengths: bytes  # how many each mix has
    keys: bytes
    weights: Floats

    def rows(self) -> Array:
        return np.arange(len(self.lengths)).repeat(np.frombuffer(self.lengths, np.uint8))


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
    rows, options = legal.mask.shape
    unusual = items.weights.tobytes()[7::8].translate(None, _POSITIVE)
    if unusual.strip(b"\0") or not legal.allows(items.keys, items.rows):
        return None
    if options < 256 and items.keys == bytes(range(options)) * rows:
        weights = items.weights.reshape(rows, options)
    else:
        weights = np.zeros((rows, options))
        weights.put(items.rows() * options + np.frombuffer(items.keys, np.uint8), items.weights)
    may_be_empty = unusual or 0 in items.lengths
    return None if may_be_empty and not weights.any(axis=1).all() else weights


def _items_of_any_mixes(mixes: list[dict[Any, Any]]) -> _Items | None:
    """Return the mixes' items, or None if any key or weight is not a plain number."""
    keys = [*chain.from_iterable(mixes)]
    values = [*chain.from_iterable(map(dict.values, mixes))]
    if not ({*map(type, keys)} <= _WHOLE and {*map(type, values)} <= _REAL):
        return None
    return _Items(bytes(map(len, mixes)), bytes(keys), np.fromiter(values, "<f8", len(values)))


def _items_of_like_mixes(mixes: list[dict[Any, Any]]) -> _Items | None:
    """Return the items of equally long mixes whose weights have one plain type, or else None.

    This is three times as quick as `_items_of_any_mixes`. marshal, in its frozen version 2, then
    writes each as one record of the same layout.
    """
    length, kind = len(mixes[0]), type(next(iter(mixes[0].values()), None))
    if kind not in (int, float):
        return None
    layout = _marshalled(len(mixes), length, kind is float)
    try:
        data = marshal.dumps(mixes, 2)
    except ValueError:
        return None
    if len(data) != layout.size or int.from_bytes(data) & layout.mask != layout.constant:
        return None
    shape, first_key = (len(mixes), length), _LIST_HEADER + 2
    keys: Array = np.ndarray(shape, "u1", data, first_key, layout.strides)
    weights: Array = np.ndarray(shape, layout.weight, data, first_key + 5, layout.strides)
    return _Items(bytes([length]) * len(mixes), keys.tobytes(), weights.astype("<f8", "C"))


class _Marshalled(NamedTuple):
    """The layout of a marshalled list of like mixes."""

    size: int
    mask: int  # with all bytes as one number, the bits that are neither a key's nor a weight's
    constant: int  # what those bits must be
    weight: str
    strides: tuple[int, int]  # from mix to mix, and from item to item


@lru_cache(maxsize=32)
def _marshalled(rows: int, length: int, floats: bool) -> _Marshalled:
    """Return the layout of so many mixes of `length` items, whose keys are from 0 to 255."""
    code, size, weight = (b"g", 8, "<f8") if floats else (b"i", 4, "<i4")
    item, item_mask = b"i\0\0\0\0" + code + bytes(size), b"\xff\0\xff\xff\xff\xff" + bytes(size)
    mix, mix_mask = b"{" + item * length + b"0", b"\xff" + item_mask * length + b"\xff"
    mask, constant = int.from_bytes(mix_mask * rows), int.from_bytes(mix * rows)
    strides = len(mix), len(item)
    return _Marshalled(_LIST_HEADER + len(mix) * rows, mask, constant, weight, strides)
