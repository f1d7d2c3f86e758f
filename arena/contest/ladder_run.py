"""One run of a live contest's ladder. It reads the contest's records, and never writes them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from arena.config.load import Config, Lineup
from arena.contest.check_upload import read_version
from arena.contest.store import ContestStore, Participant, Version, in_order_of_play, plays_for
from arena.course.anonymiser import Anonymiser, Board, Own
from arena.course.audit.run import audit
from arena.course.fault_log import without_match_ids
from arena.errors import InputError
from arena.hosting.entrant import Submission
from arena.ratings.standings import rate
from arena.report import viewer
from arena.report.disk import write_whole
from arena.report.files import write_files, write_logs
from arena.store.course import stored_entries
from arena.store.database import FILE
from arena.store.folder import AUDIT, locked
from arena.store.read import open_stored
from arena.tournament.runner import Tournament, Unseatable
from arena.tournament.workers import Workers
from arena.uploads.class_list import entrant_names
from arena.uploads.given import with_given
from arena.uploads.person import Decision, Entry

SAMPLE_TABLES = 6  # how many of a student's tables they are shown a match from


@dataclass
class LadderResult:
    """The outcome of a run: a `board`, or a `problem` if no tournament could be played."""

    changes: int
    problem: str = ""
    board: Board | None = None
    aliases: dict[str, str] = field(default_factory=dict)
    """The aliases of the config's own entrants, by name."""
    exclusions: dict[int, str] = field(default_factory=dict)
    """What the author of each excluded version is told, by version id."""
    standings: dict[int, dict[str, Any]] = field(default_factory=dict)
    """The standing of each version that played, by version id."""
    own: dict[int, str] = field(default_factory=dict)
    """By student, the JSON of what they may see."""


class _LadderRun:
    """The students, each with the versions that may yet play for them."""

    def __init__(self, config: Path, store: ContestStore) -> None:
        self._config, self._store = Config(config), store
        self._terms = self._config.contest()  # the file may have been edited
        self._codes: dict[int, Submission] = {}
        with store.reading() as records:
            self.result = LadderResult(records.get("changes", 0))
            self._students, self._aliases = records.students(), records.get("aliases", {})
            self._uploads, self._decisions = records.versions_by_student(), records.decisions()
            teams, by_number = records.teams(), {each.number: each for each in self._students}
        self._teams = {n: [by_number[each] for each in teams.get(n, [n])] for n in by_number}
        self._players = {n: plays_for(self._teams[n], self._uploads[n]).number for n in by_number}
        """By student, the member under whose name their team plays."""
        self._left = {
            each.number: [] if each.withdrawn else in_order_of_play(self._uploads[each.number])
            for each in self._students
        }

    def play(self, folder: Path) -> None:
        """Play the tournament and publish its results.

        When a version is excluded, its student's last good version takes over and the run resumes.
        """
        config = self._config
        with locked(folder):
            names = self._names(stored_entries(folder / FILE))
            with Workers(None) as workers:
                while True:
                    entrants, options, course = lineup = self._lineup(names)
                    try:
                        tournament = Tournament(
                            config.rules, config.setup, entrants, options, course, quiet=True
                        )
                        tournament.play(folder, workers)
                    except Unseatable as error:
                        if not self._fall_back(lineup, error.excluded):
                            raise
                        continue
                    with open_stored(folder / FILE) as stored:
                        logs = {e.name: e.log or e.reason for e in stored.entrants if e.reason}
                    if not self._fall_back(lineup, logs):
                        break
            self._publish(folder, lineup)

    def _names(self, earlier: list[Entry]) -> dict[int, str]:
        """Name each student's entrant. A new namesake renames nobody whose matches are stored."""
        kept = {(each.person.id, each.person.name): each.name for each in earlier}
        named = zip(self._students, entrant_names(self._students), strict=True)
        return {each.number: kept.get((each.id, each.name), name) for each, name in named}

    def _lineup(self, names: Mapping[int, str]) -> Lineup:
        return self._config.live_lineup([self._entry(each, names) for each in self._students])

    def _entry(
        self, student: Participant, names: Mapping[int, str]
    ) -> tuple[Entry, Submission | None]:
        number, player = student.number, self._players[student.number]
        entry = Entry(names[number], student, decision=self._decisions.get(number, Decision()))
        if not self._left[number]:
            failed = "no upload passed the check" if self._uploads[number] else ""
            return entry._replace(note="withdrawn" if student.withdrawn else failed), None
        version = self._left[player][0]
        late = self._terms.is_late(version.time, version.extended)
        entry = entry._replace(file=version.file, late=late, note=f"version {version.number}")
        if player != number:
            return entry._replace(plays_as=names[player]), None
        if version.id not in self._codes:
            code = read_version(self._store, version, self._config.given)
            self._codes[version.id] = with_given(code, self._config.given)
        return entry, self._codes[version.id]

    def _fall_back(self, lineup: Lineup, logs: Mapping[str, str]) -> bool:
        """Record the exclusions, and say whether any of those students has another version.

        A picked version keeps its status, since the fault may lie in the class that was picked.
        """
        again = False
        for student, entry in zip(self._students, lineup.course.entries, strict=True):
            left = self._left[student.number]
            if entry.name in logs and left and not left[0].picked:
                self.result.exclusions[left[0].id] = without_match_ids(logs[entry.name])
                if len(left) > 1:
                    del left[0]
                    again = True
        return again

    def _publish(self, folder: Path, lineup: Lineup) -> None:
        result, entries = self.result, lineup.course.entries
        students = {entry.name: each for entry, each in zip(entries, self._students, strict=True)}
        with open_stored(folder / FILE) as stored:
            ratings = rate(stored)
            given = self._aliases | {name: each.alias for name, each in students.items()}
            anonymiser = Anonymiser(stored, ratings, given)
            write_logs(folder, stored)
            write_files(folder, stored, ratings, with_page=True)
            result.board = anonymiser.board()._replace(against={})
            result.aliases = {n: a for n, a in anonymiser.aliases.items() if n not in students}
            for entrant in stored.entrants:
                if student := students.get(entrant.name):
                    version = self._left[student.number][0]
                    own = anonymiser.own(entrant, SAMPLE_TABLES)
                    members = [s.number for s in self._teams[student.number] if not s.withdrawn]
                    result.own |= dict.fromkeys(members, _as_json(own, version))
                    if own.standing:
                        standing = own.standing._replace(agent=own.alias)._asdict()
                        result.standings[version.id] = standing | {"of": len(ratings.standings)}


def play_ladder(config: Path, store: Path, folder: Path) -> LadderResult:
    """Play one run into `folder`, which becomes an ordinary result with its own secret seed."""
    ladder = _LadderRun(config, ContestStore(store))
    try:
        ladder.play(folder)
    except InputError as error:
        ladder.result.problem = str(error)
    return ladder.result


def _as_json(own: Own, version: Version) -> str:
    matches = viewer.own_reel(own.matches)
    standing = own.standing and own.standing._asdict()
    more = {"matches": matches, "standing": standing, "version": version.number}
    return json.dumps(own._asdict() | more)


def audit_page(results: Path, page: Path) -> str:
    """Audit a run, copy audit.html to `page`, and return a one-line summary.

    The copy is needed because a run's folder does not last.
    """
    found = audit(results, quiet=True)
    write_whole(page, (results / AUDIT).read_text("utf-8"), private=True)
    return str(found).partition("\n")[0]
