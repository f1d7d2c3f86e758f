"""Writes a tournament's entrants, tables and matches into a store."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from arena.arrays import Bools
from arena.entrants.entrant import Entrant, Submission
from arena.entrants.installed import value_hash
from arena.store.records import ChunkResult, Eligibility, Table
from arena.text import printable

IDENTITY = "name, source_hash, params, isolated"
BY_IDENTITY = f"WHERE ({IDENTITY}) = (?, ?, ?, ?)"
LOGS_KEPT = 3
MAX_LOG = 20_000  # characters


def read_eligibility(
    database: sqlite3.Connection, entrants: Sequence[Entrant]
) -> dict[str, Eligibility]:
    query = f"SELECT limits, reason FROM entrants {BY_IDENTITY}"
    rows = {
        entrant.name: database.execute(query, _identity(entrant)).fetchone() for entrant in entrants
    }
    return {name: Eligibility(*row) for name, row in rows.items() if row}


class Writer:
    """Makes a run's entrants and tables the current ones, and stores its chunks.

    Nothing is deleted: matches of entrants that left or changed stay, but no longer count.
    """

    def __init__(
        self,
        database: sqlite3.Connection,
        meta: Mapping[str, Any],
        entrants: Sequence[Entrant],
        eligibility: Mapping[str, Eligibility],
        logs: Mapping[str, str],
        tables: Sequence[Table],
    ) -> None:
        self._database = database
        with database:
            rows = [(key, json.dumps(value)) for key, value in meta.items()]
            database.executemany("REPLACE INTO meta VALUES (?, ?)", rows)
            database.execute("UPDATE entrants SET current = 0")
            database.execute("UPDATE tables SET current = 0")
            self._entrants = {e.name: self._enter(e, eligibility[e.name]) for e in entrants}
            self._tables = {table: self._seat(table) for table in tables}
            for name, text in logs.items():
                self._log(name, "", text)

    def stored(self, repetitions: int) -> dict[Table, Bools]:
        """By table, which repetitions have been played."""
        query = "SELECT repetition FROM sittings WHERE table_id = ? AND repetition < ?"
        played = {}
        for table, number in self._tables.items():
            played[table] = np.zeros(repetitions, bool)
            found = self._database.execute(query, (number, repetitions))
            played[table][np.fromiter((row[0] for row in found), np.int64)] = True
        return played

    def add(self, played: ChunkResult) -> None:
        """One chunk, in one transaction. Matches with an excluded entrant are left out."""
        database, excluded = self._database, played.exclusions.keys()
        kept = [i for i, (table, _) in enumerate(played.sittings) if excluded.isdisjoint(table)]
        keys = [(self._tables[table], repetition) for table, repetition in played.sittings]
        members = np.array([[self._entrants[name] for name in s[0]] for s in played.sittings])
        seat = np.arange(members.shape[1])
        rotation = seat[:, None]
        entrant = np.take_along_axis(members, played.order, 1)[:, (rotation + seat) % len(seat)]
        columns = np.broadcast_arrays(
            *np.array(keys).T[..., None, None],
            *(rotation, seat, entrant, played.score, played.raw_score, played.forfeited * 1),
        )
        with database:
            self._note(played, json.dumps(played.sittings[0][::-1]))
            database.executemany(
                "INSERT INTO sittings VALUES (?, ?, ?, ?)",
                ((*keys[i], played.neutralised[i], played.curves[i].tobytes()) for i in kept),
            )
            database.executemany(
                "INSERT INTO scores VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                zip(*(column[kept].ravel().tolist() for column in columns), strict=True),
            )
            database.executemany(
                "INSERT INTO replays VALUES (?, ?)",
                ((keys[i][0], played.replays[i]) for i in kept if i in played.replays),
            )

    def _enter(self, entrant: Entrant, known: Eligibility) -> int:
        database, identity = self._database, _identity(entrant)
        normalised = entrant.code.normalised_hash if isinstance(entrant.code, Submission) else None
        database.execute(f"INSERT OR IGNORE INTO entrants ({IDENTITY}) VALUES (?,?,?,?)", identity)
        (number,) = database.execute(f"SELECT id FROM entrants {BY_IDENTITY}", identity).fetchone()
        database.execute(
            "UPDATE entrants SET (current, use, likeness, limits, reason) = (1, ?, ?, ?, ?) "
            "WHERE id = ?",
            (printable(entrant.use), normalised, *known, number),
        )
        if not known.reason:
            database.execute("DELETE FROM logs WHERE entrant = ? AND chunk = ''", (number,))
        return int(number)

    def _seat(self, table: Table) -> int:
        database, members = self._database, [json.dumps([self._entrants[name] for name in table])]
        database.execute(
            "INSERT INTO tables VALUES (NULL, ?, 1) "
            "ON CONFLICT (entrants) DO UPDATE SET current = 1",
            members,
        )
        return int(
            database.execute("SELECT id FROM tables WHERE entrants = ?", members).fetchone()[0]
        )

    def _note(self, played: ChunkResult, chunk: str) -> None:
        for name, reason in played.exclusions.items():
            self._database.execute(
                "UPDATE entrants SET reason = coalesce(reason, ?) WHERE id = ?",
                (reason, self._entrants[name]),
            )
        for name, text in played.logs.items():
            self._log(name, "" if name in played.exclusions else chunk, text)

    def _log(self, name: str, chunk: str, text: str) -> None:
        """The same few logs are kept in whatever order the chunks finish."""
        number = self._entrants[name]
        self._database.execute(
            "REPLACE INTO logs VALUES (?, ?, ?)", (number, chunk, printable(text)[:MAX_LOG])
        )
        self._database.execute(
            "DELETE FROM logs WHERE entrant = :n AND chunk NOT IN "
            "(SELECT chunk FROM logs WHERE entrant = :n ORDER BY chunk LIMIT :kept)",
            {"n": number, "kept": LOGS_KEPT},
        )


def _identity(entrant: Entrant) -> tuple[str, str, str, bool]:
    """Whatever changes this changes how the entrant plays."""
    return entrant.name, entrant.source_hash, _params_text(entrant.params), entrant.isolated


def _params_text(params: Mapping[str, Any]) -> str:
    """Params as JSON. Other Python objects stand in by a hash of their contents."""
    try:
        return json.dumps(params, sort_keys=True, default=value_hash)
    except (TypeError, ValueError):  # keys that JSON cannot hold
        return json.dumps({key: value_hash(value) for key, value in sorted(params.items())})
