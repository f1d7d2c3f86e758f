"""Reads the students out of a gradebook, as course sites export it and spreadsheets save it."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from arena.errors import InputError
from arena.uploads.person import IDS, Person
from arena.uploads.table import bare, read_table

COLUMNS = IDS | {
    "name": ("name", "student", "fullname", "studentname"),
    "first name": ("firstname", "givenname"),
    "last name": ("lastname", "surname", "familyname"),
    "section": ("section",),
    "file": ("file", "filename"),
    "group": ("group", "team", "groupname", "teamname"),
}
NOT_STUDENTS = {"pointspossible", "studenttest", "teststudent", "date", "points"}  # sites add these
SUMMARIES = {"total", "totals", "sum", "average", "classaverage"}


def read_roster(path: Path) -> list[Person]:
    """Read the students from a gradebook. Each gets the first of their ids that is unique."""
    rows: dict[tuple[str, ...], tuple[int, Person]] = {}
    for line, row in read_table(path, COLUMNS):
        first, last = row.get("first name", "").strip("_"), row.get("last name", "").strip("_")
        student = Person(row.get("name") or f"{first} {last}".strip(), columns=row)
        if _is_student(student):
            earlier, _ = rows.setdefault((student.name, *student.ids), (line, student))
            if earlier != line and not student.ids:
                raise InputError(f"{path} lines {earlier} and {line} have the same name. Add ids.")
        elif row.get("file") and not (student.name or student.ids):
            raise InputError(f"{path} line {line}: this file has no student. Add a name.")
    lines = defaultdict(list)
    for line, student in rows.values():
        for each in {*student.ids}:
            lines[each].append(line)
    students = []
    for line, student in rows.values():
        own = [each for each in student.ids if len(lines[each]) == 1] or [""]
        if rounded := [each for each in student.ids if re.fullmatch(r"\d[.,]\d+[Ee]\+\d+", each)]:
            raise InputError(
                f"{path} line {line}: a spreadsheet has rounded the id to {rounded[0]}. "
                "Use the file as the site exported it."
            )
        if student.ids and not own[0]:
            one, other, *_ = lines[student.ids[0]]
            raise InputError(
                f"{path} lines {one} and {other} both have {student.ids[0]!r}. "
                "Remove one, or give each an id of its own."
            )
        students.append(replace(student, name=student.name or student.ids[0], id=own[0]))
    if not students:
        raise InputError(f"{path} lists no student below its headings. Check the file.")
    return students


def _is_student(row: Person) -> bool:
    added = bare(row.name) in NOT_STUDENTS and ("section" in row.columns or not row.ids)
    summary = bare(next(iter(row.columns.values()))) in SUMMARIES
    return bool(row.name or row.ids) and not added and not summary
