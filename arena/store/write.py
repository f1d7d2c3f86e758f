"""Writes a tournament's entrants, tables and matches into a store."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from arena.arrays import Bools
from arena.engine.seeds import Match, twin_of
from arena.hosting.entrant import Entrant, Submission
from arena.hosting.installed import value_hash
from arena.sandbox.import_guard import ImportRules
from arena.store.code import keep_files, keep_submission
from arena.store.database import END_CHUNK, FRESH_IMPORTS, checksums
from arena.store.records import Admission, ChunkResult, Eligibility, Table, Wave
from arena.text import printable

IDENTITY = "name, source_hash, params, isolated"
BY_IDENTITY = f"WHERE ({IDENTITY}) = (?, ?, ?, ?)"
LOGS_KEPT = 3
MAX_LOG = 20_000  # characters


def read_eligibility(
    database: sqlite3.Connection, entrants: Sequence[Entrant]
) -> dict[str, Eligibility]:
    query = f"SELECT limits, reason FROM entrants {BY_IDENTITY} AND apart = {FRESH_IMPORTS}"
    return {
        entrant.name: Eligibility(*row)
        for entrant in entrants
        for row in database.execute(query, _identity(entrant))
    }


def stored_class(database: sqlite3.Connection) -> dict[str, str]:
    """Return, by name, the source hashes of those who came in a class's folder or zip."""
    query = "SELECT name, source_hash FROM entrants WHERE current AND use LIKE '%#%'"
    return dict(database.execute(query))


def changed_entrants(database: sqlite3.Connection, entrants: Sequence[Entrant]) -> set[str]:
    """Return the entrants whose code or params differ from the last run's under that name."""
    query = "SELECT name, source_hash, params FROM entrants WHERE current"
    last = {name: rest for name, *rest in database.execute(query)}
    changed = set()
    for entrant in entrants:
        name, source_hash, params, _ = _identity(entrant)
        if name in last:
            new_code = source_hash != last[name][0] and not entrant.house
            changed |= {name} if new_code or params != last[name][1] else set()
    return changed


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
        rules_files: Mapping[str, bytes],
        first: Wave,
    ) -> None:
        self.database = database
        self.eligibility = dict(admission.eligibility)
        """Each entrant's eligibility. It is updated as chunks are added, and so is `excluded`."""
        self.excluded = {name for name, known in self.eligibility.items() if known.reason}
        self.added = False
        with database:
            self._set_meta({**meta, "rules_files": keep_files(database, rules_files)})
            database.execute("UPDATE entrants SET current = 0")
            self._entrants = {e.name: self._enter(e, admission) for e in entrants}
            for name, text in admission.logs.items():
                self._log(name, "", text)
            self.schedule(first)

    def keep_solutions(self, files: Mapping[str, bytes]) -> None:
        """Store the files of the solver's slow solutions, if there are any."""
        if files:
            with self.database:
                self._set_meta({"solutions": keep_files(self.database, files)})

    def schedule(self, wave: Wave) -> None:
        """Make the wave's tables the current ones, each with its repetitions."""
        self._repetitions = tables = wave.repetitions
        self._settling = wave.settling or {}
        members = [json.dumps([self._entrants[name] for name in table]) for table in tables]
        own = tables.values() if wave.settling else [None] * len(tables)
        with self.database as database:
            self._set_meta({"draw": wave.draw, "settling": wave.settling})
            database.execute("UPDATE tables SET current = 0")
            database.executemany(
                "INSERT INTO tables VALUES (NULL, ?, 1, ?) ON CONFLICT (entrants) "
                "DO UPDATE SET (current, repetitions) = (1, excluded.repetitions)",
                zip(members, own, strict=True),
            )
            numbers = dict(database.execute("SELECT entrants, id FROM tables WHERE current"))
        self._tables: dict[Table, int] = dict(
            zip(tables, map(numbers.__getitem__, members), strict=True)
        )

    def conclude(self, settled: bool) -> None:
        """Note how the last wave of a run that settles came out."""
        with self.database:
            self._set_meta({"settling": {**self._settling, "settled": settled}})

    def stored(self) -> dict[Table, Bools]:
        """Return, by table, which of its repetitions have been played."""
        query = "SELECT repetition FROM sittings WHERE table_id = ? AND repetition < ?"
        played = {}
        for table, number in self._tables.items():
            played[table] = np.zeros(self._repetitions[table], bool)
            found = self.database.execute(query, (number, len(played[table])))
            played[table][np.fromiter((row[0] for row in found), np.int64)] = True
        return played

    def add(self, played: ChunkResult) -> None:
        """Store a chunk in one transaction, but for the matches of an excluded entrant."""
        database, self.added = self.database, True
        void = {*played.exclusions}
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
            self._note(played)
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
            database.executemany(
                "INSERT INTO highlights VALUES (?, ?, ?, ?)",
                (
                    (*keys[i], turn, rounds)
                    for (i, turn), rounds in played.highlights.items()
                    if void.isdisjoint(played.sittings[i][0])
                ),
            )

    def drop_beaten_highlights(self) -> None:
        """Delete all highlights but each entrant's overall best, worst and first forfeit.

        At a table for two, the return of the first match stays too.
        """
        names = {number: name for name, number in self._entrants.items()}
        counted = {
            number: self._repetitions[table]
            for table, number in self._tables.items()
            if self.excluded.isdisjoint(table)
        }
        rows = self.database.execute(
            "SELECT table_id, repetition, rotation, entrant, score, forfeit FROM highlights "
            "CROSS JOIN scores USING (table_id, repetition, rotation) ORDER BY 1, 2, 3, seat"
        )
        contests: dict[tuple[int, str], list[Any]] = defaultdict(list)
        for row, group in groupby(rows, itemgetter(0, 1, 2)):
            if row[1] < counted.get(row[0], 0):
                seats = [seat[3:] for seat in group]
                seating = tuple(names[seat[0]] for seat in seats)
                key = Match(seating, row[1], twin=twin_of(seating, row[2])).key
                for entrant, score, forfeit in seats:
                    contests[entrant, "worst"].append((score, key, row))
                    contests[entrant, "best"].append((-score, key, row))
                    contests[entrant, "forfeit"] += [(0, key, row)] * forfeit
        beaten = {row for contest in contests.values() for *_, row in contest}
        beaten -= {min(contest)[-1] for contest in contests.values() if contest}
        beaten -= {(number, 0, 1) for table, number in self._tables.items() if len(table) == 2}
        with self.database as database:
            delete = "DELETE FROM highlights WHERE (table_id, repetition, rotation) = (?, ?, ?)"
            database.executemany(delete, sorted(beaten))

    def _set_meta(self, meta: Mapping[str, Any]) -> None:
        rows = [(key, json.dumps(value)) for key, value in meta.items()]
        self.database.executemany("REPLACE INTO meta VALUES (?, ?)", rows)

    def _enter(self, entrant: Entrant, admission: Admission) -> int:
        database, identity = self.database, _identity(entrant)
        limits, reason = admission.eligibility[entrant.name]
        normalised = entrant.code.normalised_hash if isinstance(entrant.code, Submission) else None
        query = f"SELECT id, apart, limits, code FROM entrants {BY_IDENTITY}"
        if stored := database.execute(query, identity).fetchone():
            number, apart, earlier_limits, _ = stored
            if apart != FRESH_IMPORTS and isinstance(entrant.code, Submission):
                self._forget(number)  # its matches may have affected each other
            elif entrant.isolated and _import_rules(earlier_limits) != _import_rules(limits):
                self._forget(number)  # it may catch a refused import, and play otherwise
        else:
            insert = f"INSERT INTO entrants ({IDENTITY}) VALUES (?, ?, ?, ?)"
            number = database.execute(insert, identity).lastrowid
        database.execute(
            "UPDATE entrants SET (current, use, likeness, limits, reason, apart, caveat) = "
            "(1, ?, ?, ?, ?, ?, '') WHERE id = ?",
            (printable(entrant.use), normalised, limits, reason, FRESH_IMPORTS, number),
        )
        if (
            isinstance(entrant.code, Submission)
            and entrant.code.files
            and not (stored and stored[-1])
        ):
            code = keep_submission(database, entrant.code)
            database.execute("UPDATE entrants SET code = ? WHERE id = ?", (code, number))
        if not reason:
            database.execute("DELETE FROM logs WHERE entrant = ? AND chunk = ''", (number,))
        return int(number)

    def _forget(self, entrant: int) -> None:
        """Delete the entrant's sittings, so that they are played again."""
        database = self.database
        query = "SELECT DISTINCT table_id, repetition FROM scores WHERE entrant = ?"
        wrong = database.execute(query, (entrant,)).fetchall()
        for table in ("scores", "sittings", "highlights"):
            database.executemany(
                f"DELETE FROM {table} WHERE (table_id, repetition) = (?, ?)", wrong
            )
        database.executemany("DELETE FROM replays WHERE table_id = ? AND ? = 0", wrong)
        database.execute("DELETE FROM logs WHERE entrant = ?", (entrant,))

    def _note(self, played: ChunkResult) -> None:
        database, chunk = self.database, json.dumps(played.sittings[0][::-1])
        for name in played.exclusions.keys() - self.excluded:
            reason = played.exclusions[name]
            self.excluded.add(name)
            self.eligibility[name] = self.eligibility[name]._replace(reason=reason)
            update = "UPDATE entrants SET reason = ? WHERE id = ?"
            database.execute(update, (reason, self._entrants[name]))
        for name, text in played.logs.items():
            self._log(name, "" if name in played.exclusions else chunk, text)
        for name, text in played.end_faults.items():
            self._log(name, END_CHUNK + chunk, text)

    def _log(self, name: str, chunk: str, text: str) -> None:
        """Store a log, keeping the same few for each entrant in whatever order chunks finish."""
        number = self._entrants[name]
        self.database.execute(
            "REPLACE INTO logs VALUES (?, ?, ?)", (number, chunk, printable(text)[:MAX_LOG])
        )
        self.database.execute(
            "DELETE FROM logs WHERE entrant = :n AND chunk NOT IN "
            "(SELECT chunk FROM logs WHERE entrant = :n ORDER BY chunk LIMIT :kept)",
            {"n": number, "kept": LOGS_KEPT},
        )


def _import_rules(limits: str | None) -> list[object]:
    """Return the rules on imports that are among an entrant's stored limits."""
    return [json.loads(limits or "{}").get(key) for key in ImportRules._fields]


def _identity(entrant: Entrant) -> tuple[str, str, str, bool]:
    """Return the key of an entrant's stored matches: all that decides how it plays."""
    return entrant.name, entrant.source_hash, _params_text(entrant.params), entrant.isolated


def _params_text(params: Mapping[str, Any]) -> str:
    """Params as JSON. Other Python objects stand in by a hash of their contents."""
    try:
        return json.dumps(params, sort_keys=True, default=value_hash)
    except (TypeError, ValueError):  # keys that JSON cannot hold
        return json.dumps({key: value_hash(value) for key, value in sorted(params.items())})
