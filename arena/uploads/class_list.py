"""Says whose each upload is, and lists the class: who plays, who cannot, and who is missing."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from arena.text import listing
from arena.uploads.authors import tidy_name
from arena.uploads.person import Entry, Person
from arena.uploads.roster_index import RosterIndex
from arena.uploads.submission import Submission
from arena.uploads.submissions import IsStudent
from arena.uploads.upload import Upload


class Listed(NamedTuple):
    """An entry of the class, and the submission that stands for it unless it is missing."""

    entry: Entry
    code: Submission | None
    place: int | None
    """The index of `code` among the submissions that were given."""


def list_class(codes: Sequence[Submission], roster: Sequence[Person] | None) -> list[Listed]:
    """Match the submissions to the roster, if there is one, and list the whole class.

    Each submission is then named for its student. A submission without a student cannot play.
    """
    if roster is None:
        return [Listed(_entry(code), code, place) for place, code in enumerate(codes)]
    finder = RosterIndex(roster, [code.handed_in for code in codes])
    handed, doubtful, strays = defaultdict(list), defaultdict(list), []
    for place, code in enumerate(codes):
        fits, sure = finder.students(code)
        if sure:
            handed[fits[0]].append(place)
            continue
        for index in fits:
            doubtful[index].append(code.handed_in.file)
        stray = replace(code, problem=_whose(code.handed_in, [roster[index] for index in fits]))
        strays.append(Listed(_entry(stray)._replace(enrolled=False), stray, place))
    listed = []
    for index, (student, name) in enumerate(zip(roster, entrant_names(roster), strict=True)):
        if not handed[index]:
            note = f"{listing(doubtful[index])} may be theirs" if doubtful[index] else ""
            if not note and (file := student.columns.get("file")):
                note = f"the roster names {file}, which is not there"
            listed.append(Listed(_of(student, Entry(name, note=note, missing=True)), None, None))
            continue
        first, *more = handed[index]
        code = replace(codes[first], name=name)
        if more:
            files = listing([codes[place].handed_in.file for place in handed[index]])
            problem = f"several uploads are theirs ({files}), with no dates. Keep only one."
            code = replace(code, problem=problem)
        listed.append(Listed(_of(student, _entry(code)), code, first))
    return listed + strays


def student_test(roster: Sequence[Person]) -> IsStudent:
    """Make a test of whether a file or folder is named for someone on the roster."""
    finder = RosterIndex(roster, ())

    def is_student(file: str) -> bool:
        name = re.sub(r"(?i)\.(py|zip)$", "", file)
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


def _entry(code: Submission) -> Entry:
    author, file, late, notes, *_ = code.handed_in
    return Entry(
        code.name, Person(author.name, author.id), file, late, "; ".join(notes), code.problem
    )


def _of(student: Person, entry: Entry) -> Entry:
    """Return the entry with the roster's student as its person, keeping the course site's id."""
    site_id = {"site id": entry.person.id} if entry.person.id else {}
    return entry._replace(person=replace(student, columns={**student.columns, **site_id}))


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
