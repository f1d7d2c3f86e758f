"""The fields that one entrant may see, at one moment, for all of its rows."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

import numpy as np

from arena.arrays import Array, Ints


class Facts(Protocol):
    @property
    def round(self) -> int: ...

    def field(self, name: str) -> Array:
        """One field, rows first. Raises KeyError for an unknown name."""

    def records(self) -> Array:
        """All fields, as one record a row."""


class Gathered(NamedTuple):
    """Facts picked out of the whole batch's arrays when they are needed."""

    round: int
    public: Mapping[str, Array]  # each (..., matches)
    private: Mapping[str, Array]  # each (..., slots)
    match: Ints  # (rows,)
    slot: Ints  # (rows,): seat * matches + match

    def field(self, name: str) -> Array:
        if name in self.private:
            gathered = self.private[name].take(self.slot, axis=-1)
        else:
            gathered = self.public[name].take(self.match, axis=-1)
        return gathered.T if gathered.ndim <= 2 else np.moveaxis(gathered, -1, 0)

    def records(self) -> Array:
        fields = {name: self.field(name) for name in (*self.private, *self.public)}
        layout = tuple((name, field.dtype, field.shape[1:]) for name, field in fields.items())
        records = np.empty(len(self.slot), _dtype(layout))
        for name, field in fields.items():
            records[name] = field
        return records


class Packed(NamedTuple):
    """Facts as they arrive in another process."""

    round: int
    packed: Array

    def field(self, name: str) -> Array:
        if name not in (self.packed.dtype.names or ()):
            raise KeyError(name)
        return self.packed[name]

    def records(self) -> Array:
        return self.packed


@lru_cache(maxsize=64)
def _dtype(layout: tuple[Any, ...]) -> np.dtype[Any]:
    return np.dtype(list(layout))
