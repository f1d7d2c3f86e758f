"""The fields that one entrant may see, at one moment, for all of its rows."""

import operator
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

import numpy as np

from arena.arrays import Array, Ints


class Fields(Protocol):
    """What a player reads its views from, in this process or another."""

    @property
    def round(self) -> int: ...

    def field(self, name: str) -> Array:
        """Return one field, rows first. Raise KeyError for an unknown name."""

    def records(self) -> Array:
        """Return all fields as one record a row, in a copy that later play does not change."""


class Rows:
    """Picks one entrant's rows out of a batch's arrays. A frozen array is picked from only once."""

    def __init__(self, slot: Ints, matches: int) -> None:
        self.slot = slot  # (rows,): seat * matches + match
        self.match = slot % matches
        self.last_question: tuple[object, Array] = (None, slot)
        self._picked: dict[str, tuple[Array, Array]] = {}
        self._packed: dict[tuple[str, ...], tuple[list[Array], Array]] = {}

    def pick(self, name: str, source: Array, by_slot: bool) -> Array:
        """Return the entrant's rows of `source`, whose last axis is slots or else matches."""
        last = self._picked.get(name)
        if last and last[0] is source:
            return last[1]
        picked = rows_first(source.take(self.slot if by_slot else self.match, axis=-1))
        if is_frozen(source):
            self._picked[name] = source, picked
        return picked

    def pack(self, fields: Mapping[str, Array]) -> Array:
        """Pack the fields into one record a row, reusing the last array if none has changed."""
        names, arrays = tuple(fields), list(fields.values())
        last = self._packed.get(names)
        if last and all(map(operator.is_, last[0], arrays)):
            return last[1]
        records = as_records(fields)
        self._packed[names] = arrays, records
        return records


class LocalFields(NamedTuple):
    """Fields picked out of the whole batch's arrays when they are needed."""

    round: int
    public: Mapping[str, Array]  # each (..., matches)
    private: Mapping[str, Array]  # each (..., slots)
    rows: Rows

    def field(self, name: str) -> Array:
        own = name in self.private
        return self.rows.pick(name, self.private[name] if own else self.public[name], own)

    def records(self) -> Array:
        # The engine gives a new `private` whenever any field of a question may have changed.
        if self.rows.last_question[0] is not self.private:
            fields = {name: self.field(name) for name in (*self.private, *self.public)}
            self.rows.last_question = self.private, self.rows.pack(fields)
        return self.rows.last_question[1]


class WireFields(NamedTuple):
    """Fields as they arrive in another process."""

    round: int
    packed: Array

    def field(self, name: str) -> Array:
        if name not in (self.packed.dtype.names or ()):
            raise KeyError(name)
        return self.packed[name]

    def records(self) -> Array:
        return self.packed


def as_records(fields: Mapping[str, Array]) -> Array:
    """Pack fields that have the rows first into one record a row."""
    layout = tuple((name, field.dtype, field.shape[1:]) for name, field in fields.items())
    records = np.empty(len(next(iter(fields.values()))), _dtype(layout))
    for name, field in fields.items():
        records[name] = field
    return records


def is_frozen(array: Array) -> bool:
    """Return whether the array can never change, so that it need be read only once."""
    return not array.flags.writeable and array.base is None


def rows_first(array: Array) -> Array:
    """Move the array's last axis to the front."""
    return array.T if array.ndim <= 2 else np.moveaxis(array, -1, 0)


@lru_cache(maxsize=64)
def _dtype(layout: tuple[Any, ...]) -> np.dtype[Any]:
    return np.dtype(list(layout))
