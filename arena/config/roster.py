"""Reads the students out of a gradebook, as course sites export it and spreadsheets save it."""

import csv
import io
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from arena.errors import InputError
from arena.text import one_line, unicode_encoding

MAX_BYTES = 20_000_000
MAX_TITLE_ROWS = 20
# By our word for a column, the headings that it may have, without case, spaces or signs.
# A student's id is the first of these that is filled in.
IDS = {
    "id": ("id",),
    "id number": ("idnumber",),
    "org id": ("orgdefinedid",),
    "sid": ("sid",),
    "username": ("username", "login", "userid"),
    "student id": ("studentid", "studentnumber"),
    "sis user id": ("sisuserid",),
    "sis login id": ("sisloginid",),
    "email": ("email", "emailaddress"),
    "identifier": ("identifier", "rosteridentifier"),
    "github": ("githubusername", "github"),
}
COLUMNS = IDS | {
    "name": ("name", "student", "fullname", "studentname"),
    "first name": ("firstname", "givenname"),
    "last name": ("lastname", "surname", "familyname"),
    "section": ("section",),
    "file": ("file", "filename"),
}
MEANINGS = {heading: column for column, headings in COLUMNS.items() for heading in headings}
NOT_STUDENTS = {"pointspossible", "studenttest", "teststudent", "date", "points"}  # sites add these
SUMMARIES = {"total", "totals", "sum", "average", "classaverage"}


class Student(NamedTuple):
    """One row of a roster."""

    name: str
    id: str
    columns: Mapping[str, str]
    """By our words for them."""

    @property
    def ids(self) -> list[str]:
        return [self.columns[key] for key in IDS if self.columns.get(key)]


def read_roster(path: Path) -> list[Student]:
    """A student's id is the first of theirs that nobody else has."""
    rows: dict[tuple[str, ...], tuple[int, Student]] = {}
    for line, row in _rows(path):
        first, last = row.get("first name", "").strip("_"), row.get("last name", "").strip("_")
        student = Student(row.get("name") or f"{first} {last}".strip(), "", row)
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
        if rounded := [each for each in student.ids if re.fullmatch(r"\d[.,]\d+E\+\d+", each)]:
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
        students.append(student._replace(name=student.name or student.ids[0], id=own[0]))
    if not students:
        raise InputError(f"{path} lists no student below its headings. Check the file.")
    return students


def _is_student(row: Student) -> bool:
    added = _bare(row.name) in NOT_STUDENTS and ("section" in row.columns or not row.ids)
    summary = _bare(next(iter(row.columns.values()))) in SUMMARIES
    return bool(row.name or row.ids) and not added and not summary


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each with its line, and its cells by our words for the columns."""
    text = _text(path)
    if text.count('"') % 2:
        raise InputError(f"{path} has a quote that is never closed. Remove it, or add its partner.")
    readings = [[*_cells(text, separator, path)] for separator in ",;\t|"]
    known, place, rows = max(
        (
            (len({*map(_bare, cells)} & MEANINGS.keys()), -place, rows)
            for rows in readings
            for place, (_, cells) in enumerate(rows[:MAX_TITLE_ROWS])
        ),
        key=lambda found: found[:2],
        default=(0, 0, []),
    )
    if not known:
        raise InputError(
            f"{path} has no column that names the students. Export the gradebook as CSV, or "
            "start the file with the line: id,name"
        )
    (top, headings), *below = rows[-place:]
    columns = [MEANINGS.get(_bare(heading)) for heading in headings]
    for column, times in Counter(columns).items():
        if column and times > 1:
            raise InputError(f"{path} line {top}: two columns give the {column}. Remove one.")
    for line, cells in below:
        if any(cells[len(headings) :]):
            raise InputError(
                f"{path} line {line} has more cells than there are headings. "
                "Put quotes around a name that holds the separator."
            )
        if [*map(_bare, cells)] != [*map(_bare, headings)]:
            cells += [""] * len(headings)
            row = {key: cell for key, cell in zip(columns, cells, strict=False) if key}
            yield line, {key: _id(cell) if key in IDS else cell for key, cell in row.items()}


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > MAX_BYTES or data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path} is a workbook, or too large for a roster. Save it as CSV.")
    try:
        return data.decode(unicode_encoding(data)).lstrip("\ufeff")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")  # as Excel saves "CSV" in the West


def _cells(text: str, separator: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            tidy = [one_line(unicodedata.normalize("NFC", cell)) for cell in cells]
            if _bare("".join(tidy)):
                yield reader.line_num, tidy
    except csv.Error as error:
        raise InputError(f"{path} line {reader.line_num}: {error}. Save it as CSV.") from None


def _bare(words: str) -> str:
    return re.sub(r"[\W_]", "", words.casefold())


def _id(cell: str) -> str:
    """Without what Brightspace, Moodle and spreadsheets put around it."""
    return re.sub(r'^(#|\'|Participant |=")|"$|(?<=\d)\.0$', "", cell)
