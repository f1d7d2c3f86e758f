"""contest.sqlite: all that a live contest must not lose."""

import json
import secrets
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from arena.course.aliases import new_alias
from arena.errors import InputError
from arena.store import damage
from arena.store.database import DISK_ERRORS, format_of
from arena.store.read import with_rounds_from_1
from arena.text import one_line
from arena.uploads.person import Decision, Person

FORMAT = 1
APPLICATION_ID = 0x41524E43  # "ARNC"
WAITING, PASSED, FAILED, EXCLUDED = "waiting", "passed", "failed", "excluded"
SUMMED = ("students", "versions", "files", "verdicts", "runs")

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE students (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL, name TEXT NOT NULL, columns TEXT NOT NULL,
    token TEXT NOT NULL, alias TEXT NOT NULL UNIQUE, deadline REAL,
    withdrawn INTEGER NOT NULL DEFAULT 0, last_run TEXT);
CREATE TABLE versions (
    id INTEGER PRIMARY KEY, student INTEGER NOT NULL, number INTEGER NOT NULL, time REAL NOT NULL,
    file TEXT NOT NULL, main TEXT NOT NULL, size INTEGER NOT NULL, preference INTEGER NOT NULL,
    status TEXT NOT NULL, standing TEXT, UNIQUE (student, number));
CREATE TABLE files (version INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE verdicts (version INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE runs (
    number INTEGER PRIMARY KEY, finished REAL NOT NULL, changes INTEGER NOT NULL,
    final INTEGER NOT NULL, standings TEXT NOT NULL);
"""


class CannotWrite(OSError):
    """The disk is full, or fails. Nothing of the transaction is stored."""


@dataclass(frozen=True, kw_only=True)
class Participant(Person):
    """A student who has a link to the contest."""

    number: int
    token: str
    alias: str
    deadline: float | None
    """The student's own deadline, if they have an extension."""
    withdrawn: bool


class Version(NamedTuple):
    """One upload. Of a team's versions that have passed, the most preferred one plays."""

    id: int
    student: int
    """Who uploaded it."""
    number: int
    """Its place among the uploads of that student's whole team, from 1."""
    time: float
    file: str
    main: str
    size: int
    preference: int
    status: str
    standing: dict[str, Any] | None
    """The version's standing in the last run that it played in."""
    picked: bool = False
    """Whether the overrides put it in play, whatever its status."""
    class_name: str = ""
    """The class that the overrides name."""
    extended: bool = False
    """Whether its team had an extension when it was uploaded."""


class Run(NamedTuple):
    """A finished run of the ladder."""

    number: int
    finished: float
    changes: int
    """The contest's count of changes when it began."""
    final: bool


class Records:
    """The queries and updates of the contest's store, all within one transaction."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._execute = database.execute

    def get(self, key: str, default: Any = None) -> Any:
        row = self._execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return json.loads(row[0]) if row else default

    def set(self, key: str, value: object) -> None:
        self._execute("REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))

    def check(self) -> None:
        """Read all that is JSON, so that damage shows at the start and not on some later page."""
        keys = self._execute("SELECT key FROM meta").fetchall()
        if board := {key: self.get(key) for (key,) in keys}.get("board"):
            damage.check_keys(
                board, "matches fair_share house standings excluded run finished final"
            )
        for student in self.students():
            self.last_run_of(student.number)
        self.decisions()
        for run in self.runs():
            self.standings(run.number)
        if {each.status for each in self.versions()} - {WAITING, PASSED, FAILED, EXCLUDED}:
            raise sqlite3.DatabaseError("an upload has an unknown status")

    def changed(self) -> None:
        """Note that the last run is out of date."""
        self.set("changes", self.get("changes", 0) + 1)

    def students(self, number: int | None = None) -> list[Participant]:
        rows = self._execute(
            "SELECT number, id, name, token, alias, deadline, withdrawn, columns FROM students "
            "WHERE ? IN (number, 0) ORDER BY number",
            (number or 0,),
        )
        return [
            Participant(
                name,
                id,
                columns=json.loads(columns),
                number=number,
                token=token,
                alias=alias,
                deadline=deadline,
                withdrawn=bool(withdrawn),
            )
            for number, id, name, token, alias, deadline, withdrawn, columns in rows
        ]

    def last_extension(self) -> float | None:
        """Return the latest deadline of their own that a student who is not withdrawn has."""
        ((latest,),) = self._execute("SELECT max(deadline) FROM students WHERE NOT withdrawn")
        return None if latest is None else float(latest)

    def add_student(self, id: str, name: str, columns: Mapping[str, str]) -> int:
        """Add a student with a new token and alias, and return the student's number."""
        taken = {alias for (alias,) in self._execute("SELECT alias FROM students")}
        alias = new_alias(taken | {*self.get("aliases", {}).values()})
        added = self._execute(
            "INSERT INTO students (id, name, columns, token, alias) VALUES (?, ?, ?, ?, ?)",
            (id, name, json.dumps(columns), new_token(), alias),
        )
        return added.lastrowid or 0

    def tokens(self) -> list[tuple[int, str]]:
        """Return each student's number and token."""
        return self._execute("SELECT number, token FROM students").fetchall()

    def update_student(self, number: int, **values: object) -> None:
        self._update("students", "number", number, values)

    def last_run_of(self, student: int) -> dict[str, Any] | None:
        """Return what the student may see of the last run, if they took part."""
        query = "SELECT coalesce(last_run, 'null') FROM students WHERE number = ?"
        own: dict[str, Any] | None = json.loads(self._execute(query, (student,)).fetchone()[0])
        return own and own | {k: with_rounds_from_1(own[k]) for k in ("log", "reason") if own[k]}

    def decisions(self) -> dict[int, Decision]:
        """Return what the overrides say, by student."""
        return {int(key): Decision(**each) for key, each in self.get("decisions", {}).items()}

    def teams(self) -> dict[int, list[int]]:
        """Return all members of the team of each student who has teammates."""
        return {member: team for team in self.get("teams", []) for member in team}

    def team_of(self, student: int) -> list[int]:
        """Return the student and any teammates, in the order of their numbers."""
        return self.teams().get(student, [student])

    def members(self, student: int) -> list[Participant]:
        return [each for number in self.team_of(student) for each in self.students(number)]

    def versions(self, student: int | None = None, status: str | None = None) -> list[Version]:
        """Return the versions, oldest first, optionally of one student's team or of one status."""
        where = f" AND student IN ({','.join(map(str, self.team_of(student)))})" if student else ""
        query = f"SELECT * FROM versions WHERE ? IN (status, ''){where} ORDER BY id"
        rows, picked = self._execute(query, (status or "",)).fetchall(), self.get("picked", {})
        numbers, extended = self._numbers_in_teams() if rows else {}, {*self.get("extended", [])}
        return [
            Version(id, author, numbers.get(id, number), *rest)._replace(
                standing=rest[-1] and json.loads(rest[-1]),
                extended=id in extended,
                picked=str(id) in picked,
                class_name=picked.get(str(id), ""),
            )
            for id, author, number, *rest in rows
        ]

    def versions_by_student(self) -> dict[int, list[Version]]:
        """Return the versions of each student's team, oldest first."""
        teams = self.teams()
        found: dict[int, list[Version]] = {number: [] for number, _ in self.tokens()}
        for version in self.versions():
            for member in teams.get(version.student, [version.student]):
                found[member].append(version)
        return found

    def _numbers_in_teams(self) -> dict[int, int]:
        """Number each team's versions, by id. Rows keep their author's count, as teams change."""
        counts, numbers = Counter[int](), {}
        if teams := self.teams():
            for id, student in self._execute("SELECT id, student FROM versions ORDER BY id"):
                if team := teams.get(student):
                    counts[team[0]] += 1
                    numbers[id] = counts[team[0]]
        return numbers

    def add_version(self, student: int, time: float, file: str, main: str, data: bytes) -> int:
        """Store an upload as a waiting version, and return its number among the team's."""
        earlier = self.versions(student)
        own = sum(each.student == student for each in earlier)
        added = self._execute(
            "INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
            (student, own + 1, time, file, main, len(data), self._next_preference(), WAITING),
        )
        self._execute("INSERT INTO files VALUES (?, ?)", (added.lastrowid, data))
        if any(each.deadline for each in self.members(student)):
            self.set("extended", [*self.get("extended", []), added.lastrowid])
        return len(earlier) + 1

    def prefer(self, version: Version) -> None:
        self.update_version(version.id, preference=self._next_preference())

    def _next_preference(self) -> int:
        """Return a preference above everyone's, so that it holds if students later team up."""
        query = "SELECT coalesce(max(preference), 0) + 1 FROM versions"
        return int(self._execute(query).fetchone()[0])

    def update_version(self, id: int, **values: object) -> None:
        self._update("versions", "id", id, values)

    def judge(self, id: int, status: str, verdict: str) -> None:
        self.update_version(id, status=status)
        text = verdict.encode(errors="backslashreplace").decode()
        self._execute("REPLACE INTO verdicts VALUES (?, ?)", (id, text))

    def verdict(self, id: int) -> str:
        row = self._execute("SELECT text FROM verdicts WHERE version = ?", (id,)).fetchone()
        return with_rounds_from_1(row[0]) if row else ""

    def data(self, id: int) -> bytes:
        return bytes(self._execute("SELECT data FROM files WHERE version = ?", (id,)).fetchone()[0])

    def runs(self) -> list[Run]:
        rows = self._execute("SELECT number, finished, changes, final FROM runs ORDER BY number")
        return [Run._make((*row[:3], bool(row[3]))) for row in rows]

    def last_run(self) -> int:
        """Return the last run's number, or 0 if there is none."""
        return int(self._execute("SELECT coalesce(max(number), 0) FROM runs").fetchone()[0])

    def is_final(self) -> bool:
        """Say whether the last run is the final one."""
        row = self._execute("SELECT final FROM runs ORDER BY number DESC LIMIT 1").fetchone()
        return bool(row and row[0])

    def add_run(self, run: Run, standings: list[list[Any]]) -> None:
        text = json.dumps(standings, separators=(",", ":"))
        self._execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?)", (*run, text))

    def standings(self, run: int) -> list[list[Any]]:
        """Return a run's standings as rows of rank, alias, score, low and high."""
        query = "SELECT standings FROM runs WHERE number = ?"
        return list(json.loads(self._execute(query, (run,)).fetchone()[0]))

    def _update(self, table: str, key: str, which: int, values: Mapping[str, object]) -> None:
        settings = ", ".join(f"{column} = ?" for column in values)
        self._execute(f"UPDATE {table} SET {settings} WHERE {key} = ?", (*values.values(), which))


class ContestStore:
    """The contest's SQLite file.

    Any process may read it. Only the server writes, and a write is on the disk at once.
    """

    def __init__(self, path: Path) -> None:
        self.path, self._writer = path, threading.Lock()

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        """Make or check the file. While it is open, it can be read even on a full disk."""
        self.path.touch(0o600)
        with ExitStack() as stack:
            try:
                database = sqlite3.connect(self.path, isolation_level=None)
                stack.callback(database.close)
                self._prepare(database)
            except sqlite3.DatabaseError as error:
                raise self._refusal(error) from None
            except (UnicodeDecodeError, json.JSONDecodeError, TypeError, AttributeError):
                raise self._refusal(sqlite3.DatabaseError("its records cannot be read")) from None
            stack.callback(damage.store_checksum, database, SUMMED)
            yield

    @contextmanager
    def reading(self) -> Iterator[Records]:
        with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as database:
            database.execute("BEGIN")
            yield Records(database)

    @contextmanager
    def writing(self) -> Iterator[Records]:
        try:
            with (
                self._writer,
                closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as database,
            ):
                database.execute("PRAGMA synchronous = FULL")
                database.execute("BEGIN IMMEDIATE")
                yield Records(database)
                database.execute("COMMIT")
        except sqlite3.OperationalError as error:
            with suppress(sqlite3.Error), closing(sqlite3.connect(self.path)) as database:
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # frees what was half written
            raise CannotWrite(f"cannot write {self.path.name} ({error})") from None

    def _prepare(self, database: sqlite3.Connection) -> None:
        if not database.execute("SELECT count(*) FROM sqlite_schema").fetchone()[0]:
            database.executescript(f"BEGIN; {SCHEMA} COMMIT;")
        if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise sqlite3.DatabaseError("it is not an Arena contest")
        if (found := format_of(database)) > FORMAT:
            raise InputError(
                f"{self.path} has format {found}, from a newer Arena; this one reads format "
                f"{FORMAT}. Upgrade Arena."
            )
        if found < 1:
            raise sqlite3.DatabaseError("it has no format")
        damage.check_structure(database, SCHEMA)
        damage.check_checksum(database, SUMMED)
        Records(database).check()
        # So that pages never wait for an upload. Where SQLite cannot, it says so only here.
        if database.execute("PRAGMA journal_mode = WAL").fetchone()[0] != "wal":
            raise self._no_shared_log()
        database.execute("SELECT count(*) FROM meta")  # which makes the files that readers share

    def _refusal(self, error: sqlite3.DatabaseError) -> InputError:
        name, cause = getattr(error, "sqlite_errorname", ""), one_line(str(error))
        if name in ("SQLITE_IOERR_SHMMAP", "SQLITE_IOERR_SHMLOCK", "SQLITE_IOERR_LOCK"):
            return self._no_shared_log()
        if name.startswith((*DISK_ERRORS, "SQLITE_BUSY")):
            return InputError(
                f"cannot open {self.path} ({cause}). Free some space, mend the permissions, "
                "or move the folder to a local disk."
            )
        return InputError(
            f"{self.path} is damaged ({cause}). Restore a copy, or choose another --out."
        )

    def _no_shared_log(self) -> InputError:
        return InputError(
            f"the file system of {self.path} cannot hold SQLite's write-ahead log, so uploads "
            "would not be safe there. Choose an --out on a local disk."
        )


def new_token() -> str:
    return secrets.token_urlsafe(32)


def in_order_of_play(versions: list[Version]) -> list[Version]:
    """Return the version that the overrides picked, or else the passed ones, most preferred first.

    If none has passed, return the most preferred excluded version, to be tried again.
    """
    ranked = sorted(versions, key=lambda version: (-version.preference, -version.id))
    picked = [version for version in ranked if version.picked]
    passed = [version for version in ranked if version.status == PASSED]
    return picked or passed or [version for version in ranked if version.status == EXCLUDED][:1]


def number_in_play(versions: list[Version]) -> int | None:
    """Return the number of a team's current version, or None if it has none."""
    playing = (each for each in in_order_of_play(versions) if each.picked or each.status == PASSED)
    return next((each.number for each in playing), None)


def plays_for(team: Sequence[Participant], versions: list[Version]) -> Participant:
    """Return the member under whose name and alias a team plays: the first who uploaded.

    A student who has played alone thus keeps their matches when another joins them.
    """
    present = {each.number: each for each in team if not each.withdrawn}
    authors = (present[each.student] for each in versions if each.student in present)
    return next(authors, next(iter(present.values()), team[0]))
