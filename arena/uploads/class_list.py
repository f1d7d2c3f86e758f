"""Says whose each upload is, and lists the class: who plays, who cannot, and who is missing."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from arena.errors import InputError
from arena.text import listing
from arena.uploads.attempts import (
    as_one_upload,
    chosen_by,
    latest_that_works,
    marked_late,
    unknown_use,
)
from arena.uploads.authors import tidy_name
from arena.uploads.overrides import Override, decisions_by_student
from arena.uploads.person import Decision, Entry, Person
from arena.uploads.roster_index import RosterIndex, path_and_folders, path_key
from arena.uploads.submission import Submission
from arena.uploads.submissions import IsStudent
from arena.uploads.teams import Authors, Team, find_authors, find_teams
from arena.uploads.upload import Upload
from arena.uploads.worksheet import points_in

SEVERAL = "several uploads are theirs"


class Listed(NamedTuple):
    """An entry of the class, and its submission unless it is missing or a teammate's plays."""

    entry: Entry
    code: Submission | None
    place: int | None
    """The index, among the submissions that were given, of the one that `code` came from."""


def list_class(
    codes: Sequence[Submission],
    roster: Sequence[Person] | None,
    overrides: Sequence[Override] = (),
    due: str = "",
) -> list[Listed]:
    """Match the submissions to the roster, if there is one, and list the whole class.

    Each submission is then named for its student. A submission without a student cannot play.
    """
    return _ClassList([marked_late(code, due) for code in codes], roster, overrides).listed()


class _ClassList:
    """The students and uploads of one class. Without a roster, each upload is a student."""

    def __init__(
        self,
        codes: Sequence[Submission],
        roster: Sequence[Person] | None,
        overrides: Sequence[Override],
    ) -> None:
        self._codes, self._has_roster = codes, roster is not None
        if roster is None:
            self._students = [*map(_author, codes)]
            self._names = [code.name for code in codes]
        else:
            self._students, self._names = [*roster], entrant_names(roster)
        self._decisions = decisions_by_student(overrides, self._students)
        if roster is None:
            self._authors = [Authors([place], True) for place in range(len(codes))]
        else:
            self._authors = find_authors(codes, roster, self._decisions)
        self._claim_strays()

    def listed(self) -> list[Listed]:
        teams = find_teams(self._codes, self._authors, len(self._students), self._decisions)
        listed = [each for team in teams for each in self._of_team(team)]
        for place, (fits, sure, *_) in enumerate(self._authors):
            if not sure:
                code = self._codes[place]
                problem = _whose(code.handed_in, [self._students[number] for number in fits])
                stray = replace(code, problem=problem, earlier=())
                entry = Entry(code.name, _author(code), enrolled=False)
                listed.append(Listed(showing(entry, stray), stray, place))
        return listed

    def _claim_strays(self) -> None:
        """Give an upload that has no certain author to the students whose `use` names it."""
        for place, authors in enumerate(self._authors):
            if not authors.sure:
                paths = path_and_folders(self._codes[place].handed_in.file)
                # Every author may have an agent.py, so only its name in the export will do.
                named = [
                    number
                    for number, decision in self._decisions.items()
                    if decision.use and path_key(decision.use.partition(":")[0]) in paths
                ]
                self._authors[place] = Authors(named, True) if named else authors

    def _of_team(self, team: Team) -> Iterator[Listed]:
        if not team.uploads:
            if use := self._use_of(team):
                raise unknown_use(use, self._names[team.members[0]], [])
            yield from (Listed(self._missing(number), None, None) for number in team.members)
            return
        place, code = self._choose(team)
        authors = self._authors[place]
        player = authors.students[0]
        code = replace(code, name=self._names[player], other_files=())
        if authors.unknown_group:
            note = (
                f"handed in as {authors.unknown_group!r}, which is not their name. If that is a "
                "team, give each member that team in the overrides"
            )
            upload = code.handed_in
            code = replace(code, upload=upload._replace(notes=(*upload.notes, note)))
        yield Listed(showing(self._entry(player, place), code), code, place)
        for number in team.members:
            if number != player:
                entry = self._entry(number, None)._replace(plays_as=code.name)
                yield Listed(showing(entry, code), None, None)

    def _choose(self, team: Team) -> tuple[int, Submission]:
        """Return the code that plays for a team, after the place of the upload that it is from."""
        codes = {place: self._codes[place] for place in team.uploads}
        use = self._use_of(team)
        if wanted := use or self._students[team.members[0]].columns.get("file", ""):
            # A name such as agent.py means the upload of the member on whose line it stands.
            asking = {n for n in team.members if self._decisions.get(n, Decision()).use}
            for place in sorted(codes, key=lambda n: asking.isdisjoint(self._authors[n].students)):
                chosen = chosen_by(wanted, code := codes[place])
                # The roster's file only says whose an upload is, unless it is an earlier attempt.
                if chosen and (use or chosen.handed_in.file != code.handed_in.file):
                    return place, chosen
            if use:
                raise unknown_use(use, self._names[team.members[0]], [*codes.values()])
        with_code = {place: code for place, code in codes.items() if code.files or code.earlier}
        return self._choose_unasked(with_code or codes, team)

    @staticmethod
    def _choose_unasked(codes: dict[int, Submission], team: Team) -> tuple[int, Submission]:
        """Choose among a team's uploads, by place, where the teacher has named none."""
        first = next(iter(codes))
        times = [code.handed_in.time for code in codes.values()]
        if len({code.normalised_hash for code in codes.values()}) == 1 and len(team.members) > 1:
            first = min(codes, key=lambda place: codes[place].handed_in.late)
        elif len(codes) > 1 and not (all(times) and len({*times}) == len(times)):
            files = listing([code.handed_in.file for code in codes.values()])
            problem = (
                f"{SEVERAL} ({files}), with no dates to choose by. "
                "Keep only one, or name it under use in the overrides."
            )
            return first, replace(codes[first], problem=problem, earlier=())
        elif len(codes) > 1:
            first = max(codes, key=lambda place: codes[place].handed_in.time)
            codes[first] = as_one_upload(codes.values())
        return first, latest_that_works(codes[first], lambda attempt: attempt.problem)

    def _use_of(self, team: Team) -> str:
        uses = {self._decisions[n].use for n in team.members if n in self._decisions} - {""}
        if len(uses) > 1:
            members = listing([self._names[number] for number in team.members])
            raise InputError(f"the overrides give one team ({members}) several uses. Keep one.")
        return uses.pop() if uses else ""

    def _entry(self, number: int, place: int | None) -> Entry:
        """Start a student's entry. It keeps the site's id if the upload at `place` is their own."""
        student = self._students[number]
        site_id = self._codes[place].handed_in.author.id if place is not None else ""
        if site_id and self._has_roster:
            student = replace(student, columns={**student.columns, "site id": site_id})
        return Entry(self._names[number], student, decision=self._decisions.get(number, Decision()))

    def _missing(self, number: int) -> Entry:
        """Return the entry of a student with no upload, and any reason not to give them 0."""
        doubtful = [file for file, fits in self._unclear if number in fits]
        doubtful = doubtful or [file for file, fits in self._unclear if not fits]
        note = f"{listing(doubtful)} may be theirs" if doubtful else ""
        if file := self._students[number].columns.get("file"):
            note = note or f"the roster names {file}, which is not there"
        if points := points_in(self._students[number].columns.get("old grade", "")):
            note = note or f"the worksheet already gives them {points:g}"
        return self._entry(number, None)._replace(note=note, missing=True, in_doubt=bool(note))

    @cached_property
    def _unclear(self) -> list[tuple[str, list[int]]]:
        """The files whose authors are not all known, each with who it may be: empty for anyone."""
        return [
            (code.handed_in.file, [] if authors.sure else authors.students)
            for code, authors in zip(self._codes, self._authors, strict=True)
            if authors.unknown_group or not (authors.sure or authors.stranger)
        ]


def showing(entry: Entry, code: Submission) -> Entry:
    """Return the entry with the file, lateness, notes and problem of the code that plays for it."""
    upload = code.handed_in
    # Moodle's export has no dates, but its grading worksheet says "Submitted - 2 hours late".
    late = upload.late or bool(re.search(r" - \d.* late$", entry.person.columns.get("status", "")))
    return entry._replace(
        file=upload.file,
        late=late,
        note="; ".join(upload.notes),
        problem=code.problem,
        in_doubt=code.problem.startswith(SEVERAL),
    )


def with_team_lateness(entries: Sequence[Entry]) -> list[Entry]:
    """Let the teacher's `late` for one member hold for teammates who have none of their own."""
    decided = {e.entrant: e.decision.late for e in entries if e.decision.late is not None}
    return [
        each._replace(decision=each.decision._replace(late=decided.get(each.entrant)))
        if each.decision.late is None
        else each
        for each in entries
    ]


def student_test(roster: Sequence[Person]) -> IsStudent:
    """Make a test of whether a file or folder is named for someone on the roster."""
    finder = RosterIndex(roster, ())

    def is_student(file: str) -> bool:
        name = re.sub(r"(?i)\.(py|ipynb|zip)$", "", file)
        return bool(finder.students(Submission(name, file))[0])

    return is_student


def entrant_names(roster: Sequence[Person]) -> list[str]:
    """Return each student's entrant name. Namesakes get their ids after their names."""
    names = [tidy_name(student.name) for student in roster]
    namesakes = Counter(names)
    return [
        name + f" ({tidy_name(student.id)[:17]})" * (namesakes[name] > 1)
        for student, name in zip(roster, names, strict=True)
    ]


def _author(code: Submission) -> Person:
    return Person(code.handed_in.author.name, code.handed_in.author.id)


def _whose(upload: Upload, fits: Sequence[Person]) -> str:
    """Return the message for an upload that fits no student, or several."""
    people = listing([f"{each.name} ({each.id})" if each.id else each.name for each in fits])
    if len(fits) > 1:
        return f"{upload.file} fits several students: {people}. Put it in the roster's file column."
    near = f" {people} comes close, but has another id or file." if fits else ""
    return (
        f"{upload.file} fits nobody on the roster.{near} "
        "Add its author, or put it in the roster's file column."
    )
