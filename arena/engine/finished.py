"""A finished round as one entrant may see it, and a short way to tell a plain agent of it."""

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Protocol

import numpy as np

from arena.arrays import Array
from arena.engine.fields import Fields, Rows, WireFields, as_records, is_frozen, rows_first
from arena.engine.seeds import digest

MAX_CODES = 20_000
CACHE_BITS = 15
CACHE = 2**CACHE_BITS


class FinishedFields(Fields, Protocol):
    """The fields of a finished round."""

    def coded(self) -> "CodedFields":
        """Return this round with a number for each row in place of its record."""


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

    table = RoundTable(np.dtype(bool))

    @property
    def full(self) -> bool:
        return len(self) > MAX_CODES

    def number(self, layout: np.dtype[Any], records: list[bytes]) -> tuple[RoundTable, Array]:
        """Return the table and each record's number in it. A table that is too long is replaced."""
        if self.full or layout != self.table.dtype:
            self.clear()
            self.table = RoundTable(layout)
        return self.table, np.fromiter(map(self.__getitem__, records), np.int32, len(records))

    def __missing__(self, record: bytes) -> int:
        number = self[record] = len(self)
        self.table[number] = record
        return number


class BatchCodes:
    """Numbers each round once for a whole batch, in the matches whose players read the numbers.

    A match whose round has the hash of one seen lately takes its number from a cache, in bulk.
    """

    def __init__(self, readers: Iterable[Rows], matches: int) -> None:
        wanted = np.zeros(matches, bool)
        for rows in readers:
            wanted[rows.match] = True
        self._wanted, self._numbers = np.flatnonzero(wanted), np.zeros(matches, np.int32)
        self._layout: object = None
        self._codes = RoundCodes()
        self._frozen: dict[str, tuple[Array, Array]] = {}
        self._public: object = None

    def of(self, public: Mapping[str, Array]) -> tuple[RoundTable, Array]:
        """Return the table of distinct rounds, and each match's number in it for this round."""
        if public is not self._public:
            self._public = public
            self._numbers[self._wanted] = self._look_up(public)
        return self._codes.table, self._numbers

    def _look_up(self, public: Mapping[str, Array]) -> Array:
        """Return the round's number in each wanted match, numbering any round that is new."""
        layout = [(name, array.dtype, array.shape) for name, array in public.items()]
        if layout != self._layout or self._codes.full:
            self._codes, self._layout, self._frozen = RoundCodes(), layout, {}
            self._cached_hash, self._cached_number = (
                np.zeros(CACHE, np.uint64),
                np.zeros(CACHE, np.int32),
            )
        hashes = np.ones(len(self._wanted), np.uint64)
        for name, array in public.items():
            hashes += self._hash(name, array)
        places = (hashes >> np.uint64(64 - CACHE_BITS)).view(np.int64)
        numbers = self._cached_number.take(places)
        if (missed := np.flatnonzero(self._cached_hash.take(places) != hashes)).size:
            matches = self._wanted[missed]
            records = as_records(
                {n: rows_first(a.take(matches, axis=-1)) for n, a in public.items()}
            )
            rows = records.view(f"V{records.itemsize}").tolist()
            numbers[missed] = self._codes.number(records.dtype, rows)[1]
            places = places[missed]
            self._cached_hash[places], self._cached_number[places] = hashes[missed], numbers[missed]
        return numbers

    def _hash(self, name: str, array: Array) -> Array:
        """Hash a field for each wanted match: sum its numbers, each times its own odd factor.

        The result is (wanted,), and the factors have 64 bits.
        """
        if (known := self._frozen.get(name)) and known[0] is array:
            return known[1]
        some = len(self._wanted) < len(self._numbers)
        values = (array.take(self._wanted, axis=-1) if some else array).reshape(
            -1, len(self._wanted)
        )
        if values.dtype.kind == "f":  # simple floats differ only in their highest bits
            words = values.astype(np.float64, copy=False).view(np.uint64)
            words = words ^ words >> np.uint64(32)
            words ^= words >> np.uint64(16)
        else:
            words = values.astype(np.int64, copy=False).view(np.uint64)
        hashes: Array = _factors(name, len(words)) @ words
        if is_frozen(array):
            self._frozen[name] = array, hashes
        return hashes


@lru_cache(maxsize=256)
def _factors(name: str, count: int) -> Array:
    return np.frombuffer(digest(8 * count, "field", name), np.uint64) | np.uint64(1)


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
