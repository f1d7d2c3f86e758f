"""Writes a tournament's entrants, tables and matches into a store."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from arena.arrays import Bools
from arena.entrants.entrant import Apart, Entrant, Separation, Submission
from arena.entrants.installed import value_hash
from arena.store.database import checksums, format_of, upgrade
from arena.store.records import Admission, ChunkResult, Eligibility, Table
from arena.text import printable

IDENTITY = "name, source_hash, params, isolated"
BY_IDENTITY = f"WHERE ({IDENTITY}) = (?, ?, ?, ?)"
LOGS_KEPT = 3
MAX_LOG = 20_000  # characters


def read_eligibility(
    database: sqlite3.Connection, entrants: Sequence[Entrant]
) -> dict[str, Eligibility]:
    columns = "limits, reason, apart, caveat" if format_of(database) > 1 else "NULL, NULL, 0, ''"
    query, known = f"SELECT {columns} FROM entrants {BY_IDENTITY}", {}
    for entrant in entrants:
        for limits, reason, apart, caveat in database.execute(query, _identity(entrant)):
            known[entrant.name] = Eligibility(limits, reason, Separation(Apart(apart), caveat))
    return known


class Writer:
    """Makes a run's entrants and tables the current ones, and stores its chunks.

    Matches of entrants that left or changed stay, but no longer count. Only a match that is known
    to be wrong is deleted, to be played again.
    """

    def __init__(
        self,
        database: sqlite3.Connection,
        meta: Mapping[str, Any],
        entrants: Sequence[Entrant],
        admission: Admission,
        tables: Sequence[Table],
        draw: Mapping[str, Any],
    ) -> None:
        self._database = database
        self.eligibility = dict(admission.eligibility)
        """It is kept up to date as chunks are added, and so is `excluded`."""
        self.excluded = {name for name, known in self.eligibility.items() if known.reason}
        self.added = False
        upgrade(database)
        with database:
            rows = [(key, json.dumps(value)) for key, value in meta.items()]
            database.executemany("REPLACE INTO meta VALUES (?, ?)", rows)
            for entrant in entrants:
                if entrant.house:
                    self._adopt(entrant)
            database.execute("UPDATE entrants SET current = 0")
            self._entrants = {e.name: self._enter(e, admission) for e in entrants}
            for name, text in admission.logs.items():
                self._log(name, "", text)
            self.schedule(tables, draw)

    def schedule(self, tables: Sequence[Table], draw: Mapping[str, Any]) -> None:
        """Make these the current tables. `draw` is what a later run needs to keep a sample."""
        members = [json.dumps([self._entrants[name] for name in table]) for table in tables]
        with self._database as database:
            database.execute("REPLACE INTO meta VALUES ('draw', ?)", (json.dumps(draw),))
            database.execute("UPDATE tables SET current = 0")
            database.executemany(
                "INSERT INTO tables VALUES (NULL, ?, 1) "
                "ON CONFLICT (entrants) DO UPDATE SET current = 1",
                zip(members),
            )
            numbers = dict(database.execute("SELECT entrants, id FROM tables WHERE current"))
        self._tables: dict[Table, int] = dict(
            zip(tables, map(numbers.__getitem__, members), strict=True)
        )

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
        """One chunk, in one transaction.

        Left out are the matches of an excluded entrant, and of one that has since proved to need
        its matches kept further apart.
        """
        database, self.added = self._database, True
        stale = {
            name
            for name, used in played.separations.items()
            if used.apart < self.eligibility[name].separation.apart
        }
        void = stale | played.exclusions.keys()
        kept = [i for i, (table, _) in enumerate(played.sittings) if void.isdisjoint(table)]
        keys = [(self._tables[table], repetition) for table, repetition in played.sittings]
        members = np.array([[self._entrants[name] for name in s[0]] for s in played.sittings])
        seat = np.arange(members.shape[1])
        rotation = seat[:, None]
        entrant = np.take_along_axis(members, played.order, 1)[:, (rotation + seat) % len(seat)]
        columns = np.broadcast_arrays(
            *np.array(keys).T[..., None, None],
            *(rotation, seat, entrant, played.score, played.raw_score, played.forfeited * 1),
        )
        sums = checksums(entrant, played.score, played.raw_score, played.forfeited).tolist()
        with database:
            self._note(played, stale)
            database.executemany(
                "INSERT INTO sittings VALUES (?, ?, ?, ?, ?)",
                (
                    (*keys[i], played.neutralised[i], played.curves[i].tobytes(), sums[i])
                    for i in kept
                ),
            )
            database.executemany(
                "INSERT INTO scores VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                zip(*(column[kept].ravel().tolist() for column in columns), strict=True),
            )
            database.executemany(
                "INSERT INTO replays VALUES (?, ?)",
                ((keys[i][0], played.replays[i]) for i in kept if i in played.replays),
            )

    def _adopt(self, house: Entrant) -> None:
        """A house agent keeps its matches of format 1: its source has changed, but not its play."""
        name, source_hash, params, _ = _identity(house)
        self._database.execute(
            "UPDATE OR IGNORE entrants SET source_hash = ? WHERE id = (SELECT id FROM entrants "
            "WHERE (name, use, params) = (?, ?, ?) AND limits IS NULL AND NOT isolated "
            "ORDER BY current DESC, id DESC)",
            (source_hash, name, house.use, params),
        )

    def _enter(self, entrant: Entrant, admission: Admission) -> int:
        database, identity = self._database, _identity(entrant)
        limits, reason, separation = admission.eligibility[entrant.name]
        normalised = entrant.code.normalised_hash if isinstance(entrant.code, Submission) else None
        query = f"SELECT id, limits, apart FROM entrants {BY_IDENTITY}"
        if stored := database.execute(query, identity).fetchone():
            number, earlier_limits, apart = stored
            if apart != separation.apart:
                self._forget(number)
            elif earlier_limits is None and (entrant.house or entrant.name in admission.faultless):
                self._forget(number, only_forfeits=True)  # the first release may have been at fault
        else:
            insert = f"INSERT INTO entrants ({IDENTITY}) VALUES (?, ?, ?, ?)"
            number = database.execute(insert, identity).lastrowid
        database.execute(
            "UPDATE entrants SET (current, use, likeness, limits, reason, apart, caveat) = "
            "(1, ?, ?, ?, ?, ?, ?) WHERE id = ?",
            (printable(entrant.use), normalised, limits, reason, *separation, number),
        )
        if not reason:
            database.execute("DELETE FROM logs WHERE entrant = ? AND chunk = ''", (number,))
        return int(number)

    def _forget(self, entrant: int, only_forfeits: bool = False) -> None:
        """Delete the entrant's sittings, so that they are played again."""
        database = self._database
        wrong = database.execute(
            "SELECT DISTINCT table_id, repetition FROM scores WHERE entrant = ? AND forfeit >= ?",
            (entrant, only_forfeits),
        ).fetchall()
        for table in ("scores", "sittings"):
            database.executemany(
                f"DELETE FROM {table} WHERE (table_id, repetition) = (?, ?)", wrong
            )
        database.executemany("DELETE FROM replays WHERE table_id = ? AND ? = 0", wrong)
        database.execute("DELETE FROM logs WHERE entrant = ?", (entrant,))

    def _note(self, played: ChunkResult, stale: set[str]) -> None:
        database, chunk = self._database, json.dumps(played.sittings[0][::-1])
        for name, used in played.separations.items():
            if used > (known := self.eligibility[name]).separation:
                if used.apart > known.separation.apart:
                    self._forget(self._entrants[name])
                self.eligibility[name] = known._replace(separation=used)
                update = "UPDATE entrants SET (apart, caveat) = (?, ?) WHERE id = ?"
                database.execute(update, (*used, self._entrants[name]))
        for name in played.exclusions.keys() - self.excluded:
            reason = played.exclusions[name]
            self.excluded.add(name)
            self.eligibility[name] = self.eligibility[name]._replace(reason=reason)
            update = "UPDATE entrants SET reason = ? WHERE id = ?"
            database.execute(update, (reason, self._entrants[name]))
        for name, text in played.logs.items():
            if name in played.exclusions or name not in stale:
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
