"""Reads the current tournament out of a store. It needs no agent's or game's code."""

import json
import re
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from arena.arrays import Array, Bools, Floats, Ints
from arena.engine.conditions import Conditions
from arena.errors import InputError
from arena.store.course import course_of_meta
from arena.store.database import (
    END_CHUNK,
    FILE,
    SAME_DRAWS,
    checksums,
    connect,
    format_of,
    read_meta,
)
from arena.store.folder import CONTEST, FINAL
from arena.text import round_of_fault

BLOCK = 20_000  # scores
_SCORE = np.dtype([("entrant", "i8"), ("score", "f8"), ("raw_score", "f8"), ("forfeit", "?")])
# A fault that an earlier release stored, whose round is counted from 0.
_ROUND_FROM_0 = re.compile(
    r"^((?:Excluded: )?(?:Forfeit|hung: no answer|its process|sent a malformed)[\w .]*? in )"
    r"round (\d+)\b(?! \(`view)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class StoredEntrant:
    """An entrant of the current tournament. It has a `reason` if it was excluded."""

    id: int
    log: str
    params: dict[str, Any]
    name: str
    use: str
    source_hash: str
    normalised_hash: str | None
    reason: str | None
    isolated: bool
    caveat: str
    """Why its matches may not have been independent. A run leaves it empty."""
    code: str | None
    """What `code.read_submission` needs, if its files are kept."""

    @property
    def house(self) -> bool:
        """Only a house agent's `use` is a bare name."""
        return bool(re.fullmatch(r"[\w-]+", self.use)) and not self.normalised_hash


class TableScores(NamedTuple):
    """All matches of one table. Arrays are (repetitions, seats, members)."""

    members: Ints  # places in `Stored.playing`
    score: Floats
    raw_score: Floats
    forfeit: Bools
    rotation: Ints
    curves: Floats  # (members, stretches), the mean over all matches
    neutralised: bool | None


class _TableRows(NamedTuple):
    """One table's rows, as the store gives them."""

    members: tuple[int, ...]
    scores: Array
    sittings: list[Any]


class Stored:
    """The current tournament of an open store."""

    def __init__(self, database: sqlite3.Connection, without: Collection[str] = ()) -> None:
        """Read the tournament, leaving out the entrants in `without` and their tables."""
        self.database = database
        self.meta = read_meta(database)
        if not self.meta:
            raise InputError("this store holds no tournament yet. Run it again.")
        self.config: dict[str, Any] = self.meta["config"]
        self.game: dict[str, Any] = self.meta["game"]
        self.conditions = Conditions(*(self.config.get(key, 0) for key in Conditions._fields))
        self.opening = self.conditions.opening
        self.course = course_of_meta(self.meta)
        self.format = format_of(database)
        since_format_2 = "caveat, code" if self.format > 1 else "'', NULL"
        query = (
            "SELECT id, params, name, use, source_hash, likeness, reason, isolated, "
            f"{since_format_2} FROM entrants WHERE current ORDER BY name"
        )
        self.entrants = [
            StoredEntrant(number, self._log(number), json.loads(params), *rest)
            for number, params, *rest in database.execute(query).fetchall()
            if rest[0] not in without
        ]
        self.entrants = [
            replace(each, reason=with_rounds_from_1(each.reason)) if each.reason else each
            for each in self.entrants
        ]
        self.playing = [entrant for entrant in self.entrants if entrant.reason is None]
        self._place = {entrant.id: place for place, entrant in enumerate(self.playing)}
        if any(entrant.log for entrant in self.playing):
            self._drop_outdated_logs()

    @cached_property
    def sharing_luck(self) -> set[str]:
        """The challengers, if they all met the same draws, and otherwise nobody."""
        return (
            {*self.config["challengers"]} if SAME_DRAWS in json.loads(self.meta["rules"]) else set()
        )

    @cached_property
    def tables(self) -> dict[tuple[int, ...], int]:
        """Table ids by their members' places, in an order that no earlier run has shaped."""
        rows = self.database.execute("SELECT id, entrants FROM tables WHERE current")
        tables = {}
        for number, entrants in rows:
            places = [self._place.get(entrant) for entrant in json.loads(entrants)]
            if len(places) != self.game["players"]:
                raise sqlite3.DatabaseError("a table does not fit the game")
            if None not in places:
                tables[tuple(sorted(places))] = number  # type: ignore[type-var]
        return dict(sorted(tables.items()))  # type: ignore[arg-type]

    @cached_property
    def repetitions(self) -> dict[int, int]:
        """The repetitions that count, by current table id. They differ only if a run settles."""
        own = "repetitions" if self.format > 1 else "NULL"
        query = f"SELECT id, coalesce({own}, ?) FROM tables WHERE current"
        wanted = dict(self.database.execute(query, (self.config["repetitions"],)))
        return {table: wanted[table] for table in self.tables.values()}

    def scores(self) -> Iterator[TableScores]:
        """Yield the scores of each table that has any, reading in blocks to keep memory flat."""
        for size, alike in groupby(self._rows(), lambda table: len(table.scores)):
            while size and (block := list(islice(alike, max(1, BLOCK // size)))):
                yield from self._unpack(block)

    def _rows(self) -> Iterator["_TableRows"]:
        where = "WHERE table_id = ? AND repetition < ? ORDER BY repetition"
        scores = f"SELECT entrant, score, raw_score, forfeit FROM scores {where}, rotation, seat"
        checksum = "checksum" if self.format > 1 else "NULL"
        sittings = f"SELECT neutralised, curves, {checksum} FROM sittings {where}"
        for members, number in self.tables.items():
            which = (number, self.repetitions[number])
            try:
                rows = np.fromiter(self.database.execute(scores, which), _SCORE)
            except (TypeError, ValueError):
                raise sqlite3.DatabaseError("a stored score is not a number") from None
            played = self.database.execute(sittings, which).fetchall()
            if len(rows) != len(played) * len(members) ** 2:
                raise sqlite3.DatabaseError("some scores are missing")
            yield _TableRows(members, rows, played)

    def _unpack(self, block: list["_TableRows"]) -> Iterator[TableScores]:
        """Unpack tables with equally many repetitions, so that one numpy call serves all."""
        members = np.array([table.members for table in block])
        tables, players = members.shape
        flags, blobs, sums = zip(*(row for table in block for row in table.sittings), strict=True)
        rows = np.frombuffer(b"".join(table.scores.data for table in block), _SCORE)
        _verify(rows.reshape(-1, players, players), list(sums))
        rows = rows.reshape(tables, -1, players, players).swapaxes(2, 3)
        repetitions, ids = rows.shape[1], np.array([entrant.id for entrant in self.playing])
        by_id = ids[members].argsort(kind="stable").argsort()[:, None, None]
        rotation = np.take_along_axis(rows["entrant"].argsort(axis=3, kind="stable"), by_id, axis=3)
        score, raw_score, forfeit = (
            np.take_along_axis(rows[name], rotation, axis=3)
            for name in ("score", "raw_score", "forfeit")
        )
        curves = np.frombuffer(b"".join(blobs), "<f4").reshape(tables, repetitions, players, -1)
        curves = curves.sum(axis=1, dtype=float) / repetitions
        neutralised = [
            None if flags[start] is None else all(flags[start : start + repetitions])
            for start in range(0, len(flags), repetitions)
        ]
        return map(TableScores, members, score, raw_score, forfeit, rotation, curves, neutralised)

    def _drop_outdated_logs(self) -> None:
        """Drop the logs of forfeits, where none of the entrant's forfeits counts any more."""
        query = "SELECT entrant, table_id, min(repetition) FROM scores WHERE forfeit GROUP BY 1, 2"
        rows = self.database.execute(query)
        faulty = {each for each, table, first in rows if first < self.repetitions.get(table, 0)}
        self.entrants = [
            e if e.reason or e.id in faulty else replace(e, log=self._log(e.id, END_CHUNK))
            for e in self.entrants
        ]
        self.playing = [entrant for entrant in self.entrants if entrant.reason is None]

    def _log(self, entrant: int, first_chunk: str = "") -> str:
        """Join the entrant's logs. Of those on errors in `match_over`, one is enough."""
        query = "SELECT chunk, text FROM logs WHERE entrant = ? AND chunk >= ? ORDER BY chunk"
        rows = self.database.execute(query, (entrant, first_chunk)).fetchall()
        of_end = [text for chunk, text in rows if chunk >= END_CHUNK]
        earlier = [text for chunk, text in rows if chunk < END_CHUNK]
        return with_rounds_from_1("\n\n".join([*earlier, *of_end[:1]]))

    @property
    def path(self) -> Path | None:
        """The store's file, unless it is held in memory."""
        file = self.database.execute("PRAGMA database_list").fetchone()[2]
        return Path(file) if file else None


def with_rounds_from_1(text: str) -> str:
    """Word the rounds of stored faults alike, whichever release stored them."""
    return _ROUND_FROM_0.sub(lambda found: found[1] + round_of_fault(int(found[2])), text)


def _verify(rows: Array, stored: list[int | None]) -> None:
    """Check the scores against their checksums, since SQLite checks only its own structure."""
    found = checksums(*(rows[name] for name in _SCORE.names or ())).tolist()
    if found != stored:
        # Format 1 has no checksums, so there only an absurd number shows.
        sizes = np.abs([rows["score"], rows["raw_score"]])
        absurd = not sizes.max() <= max(1e30, 1e6 * sizes.min())
        if absurd or any(old not in (None, new) for old, new in zip(stored, found, strict=True)):
            raise sqlite3.DatabaseError("a stored score has changed")


def find_store(results: Path) -> Path:
    """Return the store's path, given a result folder, a live contest's folder or the store."""
    path = results if results.is_file() else results / FILE
    if not path.is_file() and (results / CONTEST).is_file():
        if not (path := results / FINAL / FILE).is_file():
            raise InputError(
                f"{results} is a live contest that has had no final run yet. "
                "Wait for that, or give one of the folders in its runs folder."
            )
    elif not path.is_file():
        raise InputError(
            f"{results} holds no {FILE}. Give the folder that 'arena run' wrote, "
            "such as results/multiples."
        )
    return path


@contextmanager
def open_stored(path: Path) -> Iterator[Stored]:
    with connect(path) as database:
        yield Stored(database)
