"""Reads the students out of a gradebook, as course sites export it and spreadsheets save it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from arena.errors import InputError
from arena.uploads.person import IDS, Person
from arena.uploads.table import bare, read_table
from arena.uploads.worksheet import WORKSHEETS

# English headings, and then Moodle's in German, French, Spanish, Italian, Portuguese and Dutch.
COLUMNS: dict[str, Sequence[str]] = IDS | {
    "name": (
        *("name", "student", "fullname", "studentname", "vollstandigername", "nom", "nomcomplet"),
        *("nombre", "nombrecompleto", "nome", "nomecompleto", "naam", "volledigenaam"),
    ),
    "first name": ("firstname", "givenname", "forename", "vorname", "prenom", "voornaam"),
    "last name": (
        *("lastname", "surname", "familyname", "nachname", "nomdefamille"),
        *("apellido", "apellidos", "cognome", "sobrenome", "achternaam"),
    ),
    "section": ("section",),
    "status": ("status",),
    "file": ("file", "filename"),
    "team": ("team", "teamname"),
    "group": (
        "group",
        "groupname",
        "gruppe",
        "groupe",
        "grupo",
        "gruppo",
        "groep",
    ),
}
NOT_STUDENTS = {"pointspossible", "studenttest", "teststudent", "date", "points"}  # sites add these
SUMMARY = re.compile(
    r"(?:class|grand|overall|sub)?(?:totals?|average|avg|mean|median|mode|count|minimum|maximum|"
    r"highest|lowest|(?:std?|standard)dev(?:iation)?|summe|gesamt|mittelwert|durchschnitt|moyenne|"
    r"promedio)(?:score|grade|mark|students)?"
)
SUMMARY_OR_NAME = {"sum", "min", "max"}


def read_roster(path: Path) -> list[Person]:
    """Read the students from a gradebook. Each gets the first of their ids that is unique."""
    rows: dict[tuple[str, ...], tuple[int, Person]] = {}
    people = _people(path)
    usual = {_identified_by(each) for _, each in people if _is_student(each, set())}
    for line, student in people:
        if _is_student(student, usual):
            earlier, _ = rows.setdefault((student.name, *student.ids), (line, student))
            if earlier != line and not student.ids:
                raise InputError(f"{path} lines {earlier} and {line} have the same name. Add ids.")
        elif student.columns.get("file") and not (student.name or student.ids):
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


def full_name(row: Mapping[str, str]) -> str:
    """Join a row's name columns. Beside a first or last name alone, "Name" may be the other one."""
    name = row.get("name", "")
    first, last = (row.get(key, "").strip("_") for key in ("first name", "last name"))
    words = {*re.findall(r"\w+", name.casefold())}
    if name and ((first and last) or words > {*re.findall(r"\w+", (first or last).casefold())}):
        return name
    return " ".join(filter(None, [first, name, last]))


def _people(path: Path) -> list[tuple[int, Person]]:
    """Read every row as a person, with what a gradebook needs to know of the roster's site."""
    others: set[str] = set()
    rows = [*read_table(path, COLUMNS, others.add)]
    language = next((key for key, words in WORKSHEETS.items() if bare(words.grade) in others), "en")
    if any("participant" in row for _, row in rows):
        words = WORKSHEETS[language]
        grades = {"old grade": [bare(words.grade)], "maximum grade": [bare(words.maximum)]}
        rows = [*read_table(path, COLUMNS | grades)]
    from_canvas = any(bare(row.get("name", "")) == "pointspossible" for _, row in rows)
    people = []
    for line, row in rows:
        name, identifier = full_name(row), row.get("identifier", "")
        if "participant" in row:
            row["worksheet"], name = language, name or row["participant"]
        if from_canvas and not row.keys() & {"sis user id", "sis login id"}:
            row["sis login id"] = ""  # Canvas leaves it out for a teacher who may not see it
        # GitHub Classroom's name is from the student's profile, and its identifier the teacher's.
        if "github" in row and identifier and not re.fullmatch(r"\S*[\d@]\S*", identifier):
            name = identifier
        people.append((line, Person(name, columns=row)))
    return people


def _is_student(row: Person, usual: set[tuple[bool, bool]]) -> bool:
    """Tell a student from a row that a site or a teacher has added, such as the class's mean."""
    added = bare(row.name) in NOT_STUDENTS and ("section" in row.columns or not row.ids)
    label = _label(row)
    summary = label and not (label in SUMMARY_OR_NAME and _identified_by(row) in usual)
    return bool(row.name or row.ids) and not added and not summary


def _label(row: Person) -> str:
    """Return the word for a summary, if the row has nothing else but numbers."""
    words = [bare(cell.partition(":")[0]) for cell in (row.name, *row.ids)]
    word, *more = [each for each in words if each and not each.isdigit()] or [""]
    return word if not more and (word in SUMMARY_OR_NAME or SUMMARY.fullmatch(word)) else ""


def _identified_by(row: Person) -> tuple[bool, bool]:
    """Say whether the row has a name, and whether it has an id."""
    return any(map(str.isalpha, row.name)), bool(row.ids)
