"""A finished round as one entrant may see it, and a short way to tell a plain agent of it."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from arena.arrays import Array
from arena.engine.fields import Fields, Rows, WireFields, as_records, rows_first

MAX_CODES = 20_000


class FinishedFields(Fields, Protocol):
    """The fields of a finished round."""

    def coded(self) -> "CodedFields":
        """The same, with a number for each row in place of its record."""


class LocalRound(NamedTuple):
    """A finished round, picked out of the whole batch's arrays when it is needed."""

    round: int
    public: Mapping[str, Array]  # each (..., matches)
    rows: Rows
    codes: "BatchCodes"

    def field(self, name: str) -> Array:
        return self.rows.pick(name, self.public[name], False)

    def records(self) -> Array:
        return as_records({name: self.field(name) for name in self.public})

    def coded(self) -> "CodedFields":
        table, numbers = self.codes.of(self.public)
        return CodedFields(self.round, table, numbers.take(self.rows.match))


class RoundTable(dict[int, bytes]):
    """Distinct finished rounds by their numbers, each as the bytes of a record."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self.dtype = dtype


class RoundCodes(dict[bytes, int]):
    """Numbers distinct finished rounds.

    Most rounds have been seen before. So a plain agent's `Round` is made once, and a message to
    its process needs only a number for each row.
    """

    _table = RoundTable(np.dtype(bool))

    def number(self, layout: np.dtype[Any], records: list[bytes]) -> tuple[RoundTable, Array]:
        """The table, and each record's number in it. A table that grows too long is replaced."""
        if len(self) > MAX_CODES or layout != self._table.dtype:
            self.clear()
            self._table = RoundTable(layout)
        return self._table, np.fromiter(map(self.__getitem__, records), np.int32, len(records))

    def __missing__(self, record: bytes) -> int:
        number = self[record] = len(self)
        self._table[number] = record
        return number


class BatchCodes:
    """Numbers each round once for a whole batch, in the matches of those who read the numbers."""

    def __init__(self, readers: Iterable[Rows], matches: int) -> None:
        wanted = np.zeros(matches, bool)
        for rows in readers:
            wanted[rows.match] = True
        self._wanted, self._numbers = np.flatnonzero(wanted), np.zeros(matches, np.int32)
        self._codes = RoundCodes()
        self._public: object = None

    def of(self, public: Mapping[str, Array]) -> tuple[RoundTable, Array]:
        if public is not self._public:
            self._public, some = public, len(self._wanted) < len(self._numbers)
            picked = {n: a.take(self._wanted, axis=-1) if some else a for n, a in public.items()}
            records = as_records({name: rows_first(array) for name, array in picked.items()})
            rows = records.view(f"V{records.itemsize}").tolist()
            self._table, self._numbers[self._wanted] = self._codes.number(records.dtype, rows)
        return self._table, self._numbers


class CodedFields:
    """A finished round, as each row's number in a table."""

    def __init__(self, round: int, table: RoundTable, numbers: Array) -> None:
        self.round, self.table, self.numbers = round, table, numbers

    def coded(self) -> "CodedFields":
        return self

    def field(self, name: str) -> Array:
        return self._unpacked.field(name)

    def records(self) -> Array:
        return self._unpacked.packed

    @cached_property
    def _unpacked(self) -> "WireFields":
        data = b"".join(map(self.table.__getitem__, self.numbers.tolist()))
        return WireFields(self.round, np.frombuffer(data, self.table.dtype))
