"""matches.sqlite: all that a run leaves behind. docs/results.md describes the format."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from arena.arrays import Bools
from arena.entrants.entrant import Entrant, Submission
from arena.entrants.installed import value_hash
from arena.errors import InputError
from arena.matches.play import Conduct, Played
from arena.text import printable
from arena.tournament.schedule import Table

FILE = "matches.sqlite"
FORMAT = 1
APPLICATION_ID = 0x41524E41  # "ARNA"
IDENTITY = "name, source_hash, params, isolated"
BY_IDENTITY = f"WHERE ({IDENTITY}) = (?, ?, ?, ?)"
LOGS_KEPT = 3
MAX_LOG = 20_000  # characters

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE entrants (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, source_hash TEXT NOT NULL, params TEXT NOT NULL,
    isolated INTEGER NOT NULL, use TEXT, likeness TEXT, current INTEGER, limits TEXT, reason TEXT,
    UNIQUE (name, source_hash, params, isolated));
CREATE TABLE logs (
    entrant INTEGER, chunk TEXT, text TEXT NOT NULL, PRIMARY KEY (entrant, chunk));
CREATE TABLE tables (id INTEGER PRIMARY KEY, entrants TEXT NOT NULL UNIQUE, current INTEGER);
CREATE TABLE sittings (
    table_id INTEGER, repetition INTEGER, neutralised INTEGER, curves BLOB NOT NULL,
    PRIMARY KEY (table_id, repetition)) WITHOUT ROWID;
CREATE TABLE scores (
    table_id INTEGER, repetition INTEGER, rotation INTEGER, seat INTEGER,
    entrant INTEGER NOT NULL, score REAL NOT NULL, raw_score REAL NOT NULL,
    forfeit INTEGER NOT NULL, PRIMARY KEY (table_id, repetition, rotation, seat)) WITHOUT ROWID;
CREATE TABLE replays (table_id INTEGER PRIMARY KEY, rounds BLOB NOT NULL);
"""


class Eligibility(NamedTuple):
    """What is known of an entrant under some limits. It has no reason if it may play."""

    limits: str
    reason: str | None


@contextmanager
def connect(path: Path, create: bool = False) -> Iterator[sqlite3.Connection]:
    """The store at `path`. Whatever goes wrong with it becomes a clear message."""
    try:
        if create:
            # Built aside and moved in, so that a store is never half made.
            draft = path.with_name(f"{path.name}.new")
            draft.unlink(missing_ok=True)
            with closing(sqlite3.connect(draft)) as database:
                database.executescript(f"BEGIN; {SCHEMA} COMMIT;")
            draft.replace(path)
        with closing(sqlite3.connect(path, timeout=30)) as database:
            _check(database, path)
            yield database
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")):
            raise InputError(
                f"cannot write {path} ({error}). Finished matches are safe. "
                "Free some space or mend the permissions, then run the same command."
            ) from None
        if name.startswith("SQLITE_BUSY"):
            raise InputError(f"{path} is in use by another program. Close that.") from None
        raise InputError(
            f"{path} is damaged ({error}). Restore a copy, or run with --fresh, "
            "which sets it aside and starts again."
        ) from None


def _check(database: sqlite3.Connection, path: Path) -> None:
    (application,) = database.execute("PRAGMA application_id").fetchone()
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if application == APPLICATION_ID and version > FORMAT:
        raise InputError(
            f"{path} has format {version}, from a newer Arena; this one reads format {FORMAT}. "
            "Upgrade Arena, or use another --out."
        )
    if (application, version) != (APPLICATION_ID, FORMAT):
        raise sqlite3.DatabaseError("it is not an Arena store")
    if (verdict := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(verdict.splitlines()[-1])


def read_meta(database: sqlite3.Connection) -> dict[str, Any]:
    try:
        return {key: json.loads(value) for key, value in database.execute("SELECT * FROM meta")}
    except (ValueError, TypeError):
        raise sqlite3.DatabaseError("its settings cannot be read") from None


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

    def add(self, played: Played) -> None:
        """One chunk, in one transaction. Matches with an excluded entrant are left out."""
        database, excluded = self._database, played.conduct.exclusions.keys()
        kept = [
            i for i, sitting in enumerate(played.sittings) if excluded.isdisjoint(sitting.table)
        ]
        keys = [(self._tables[table], repetition) for table, repetition in played.sittings]
        members = np.array([[self._entrants[name] for name in s.table] for s in played.sittings])
        seat = np.arange(members.shape[1])
        rotation = seat[:, None]
        entrant = np.take_along_axis(members, played.order, 1)[:, (rotation + seat) % len(seat)]
        columns = np.broadcast_arrays(
            *np.array(keys).T[..., None, None],
            *(rotation, seat, entrant, played.score, played.raw_score, played.forfeited * 1),
        )
        with database:
            self._note(played.conduct, json.dumps(played.sittings[0][::-1]))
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

    def _enter(self, entrant: Entrant, verdict: Eligibility) -> int:
        database, identity = self._database, _identity(entrant)
        normalised = entrant.code.normalised_hash if isinstance(entrant.code, Submission) else None
        database.execute(f"INSERT OR IGNORE INTO entrants ({IDENTITY}) VALUES (?,?,?,?)", identity)
        (number,) = database.execute(f"SELECT id FROM entrants {BY_IDENTITY}", identity).fetchone()
        database.execute(
            "UPDATE entrants SET (current, use, likeness, limits, reason) = (1, ?, ?, ?, ?) "
            "WHERE id = ?",
            (printable(entrant.use), normalised, *verdict, number),
        )
        if not verdict.reason:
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

    def _note(self, conduct: Conduct, chunk: str) -> None:
        for name, exclusion in conduct.exclusions.items():
            self._database.execute(
                "UPDATE entrants SET reason = coalesce(reason, ?) WHERE id = ?",
                (exclusion.reason, self._entrants[name]),
            )
        for name, text in conduct.logs.items():
            self._log(name, "" if name in conduct.exclusions else chunk, text)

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
