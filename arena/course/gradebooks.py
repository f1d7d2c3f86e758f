"""The rows of grades.csv, in each of the formats that gradebooks import."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

from arena.course.grades import Graded
from arena.errors import InputError
from arena.store.records import Course
from arena.text import listing
from arena.uploads.worksheet import WORKSHEETS, points_in

Rows = Iterator[Sequence[object]]
# Canvas takes no assignment of such a name.
RESERVED = re.compile(
    r"^(Student|LastName|FirstName|ID|Section|SIS .*|Integration ID|Root Account)$"
    r"|(Current|Final|Override) (Score|Points|Grade|Status)"
)
# Moodle's user fields, and the roster's columns that may hold each.
MOODLE = {
    "ID number": ("id number", "student id", "sid", "org id", "sis user id"),
    "Email address": ("email",),
    "Username": ("username", "sis login id"),
}


def _plain(graded: Sequence[Graded], course: Course) -> Rows:
    yield [*graded[0].as_dict()]
    for each in graded:
        yield [*(each.as_dict() | {"late": "true" if each.entry.is_late else "false"}).values()]


def _canvas(graded: Sequence[Graded], course: Course) -> Rows:
    """Yield the rows of a Canvas import, whose columns go by position.

    Only Canvas's own number goes under ID, since any other could be a stranger's.
    """
    title = course.title if course.title and not RESERVED.search(course.title) else "Arena"
    # If the roster's ids are those in the export's names, they are Canvas's.
    its_own = any(
        re.search(rf"_{number}_(?:\d+_|text\.html|link\.html)", each.entry.file.partition("/")[0])
        for each in graded
        if (number := each.entry.person.id).isdecimal()
    )
    yield "Student", "ID", "SIS User ID", "SIS Login ID", "Section", title
    yield "Points Possible", "", "", "", "", max(course.scale.values())
    for each in graded:
        person, columns = each.entry.person, each.entry.person.columns
        ids = {key: columns.get(key, "") for key in ("sis user id", "sis login id")}
        if _is_from_canvas(columns):
            number = columns.get("id", "")
        elif not (number := person.id if its_own and person.id.isdecimal() else ""):
            is_login = "@" in person.id or person.id == columns.get("username")
            ids["sis login id" if is_login else "sis user id"] = person.id
        yield each.name, number, *ids.values(), columns.get("section", ""), each.grade


def _is_from_canvas(columns: Mapping[str, str]) -> bool:
    """Say whether a row is from Canvas's gradebook, in which ID is Canvas's own number."""
    sis = [columns[key] for key in ("sis user id", "sis login id") if key in columns]
    return any(sis) or bool(sis and columns.get("section"))  # a student added by hand has neither


def _moodle(graded: Sequence[Graded], course: Course) -> Rows:
    """Yield a Moodle import's rows. They also fill in a roster that is a grading worksheet.

    One blank in the column that identifies users stops an import, so the fullest comes first.
    """
    rows = [each.entry.person.columns for each in graded]
    known = [*map(_moodle_ids, rows)]
    filled = Counter(heading for ids in known for heading in ids if ids[heading])
    full = [heading for heading, times in filled.most_common() if times == len(graded)]
    headings = full or [heading for heading, _ in filled.most_common()]
    words = next((WORKSHEETS[row["worksheet"]] for row in rows if "worksheet" in row), None)
    if not (headings or words):
        raise InputError(
            "Moodle needs an ID number, email address or username, but there is none for "
            f"{listing([each.name for each in graded])}. Give Moodle's gradebook export or grading "
            "worksheet as roster, and run again."
        )
    _require_room(rows, max(course.scale.values()))
    # Moodle takes no worksheet without a column for the time of the last grade.
    own = [words.grade, words.feedback, words.identifier, words.modified] if words else []
    yield *headings, "Full name", *(own or ["Grade", "Feedback"])
    for each, ids, row in zip(graded, known, rows, strict=True):
        more = [row.get("participant", ""), ""] if words else []
        yield *map(ids.get, headings), each.name, each.grade, _feedback(each), *more


def _require_room(rows: Sequence[Mapping[str, str]], top: float) -> None:
    """Refuse a scale that is not meant for the worksheet's maximum, such as 100 points for 20."""
    for row in rows:
        if (most := points_in(row.get("maximum grade", ""))) and not most / 2 < top <= most:
            raise InputError(
                f"the roster's assignment is out of {most:g}, but the scale goes up to {top:g}. "
                f"Make the scale under [grades] end at {most:g}, or change the maximum in Moodle "
                "and download the worksheet again. Then run the config again."
            )


def _moodle_ids(row: Mapping[str, str]) -> dict[str, str]:
    """Return a student's ids under Moodle's headings."""
    ids = {heading: next(filter(None, map(row.get, keys)), "") for heading, keys in MOODLE.items()}
    if (plain := row.get("id")) and not _is_from_canvas(row):
        heading = "Email address" if "@" in plain else "ID number"
        ids[heading] = ids[heading] or plain
    return ids


def _feedback(graded: Graded) -> str:
    """Return what Moodle shows a student beside their grade."""
    if graded.standing:
        result = f"Score {graded.standing.score:.4f}."
    elif graded.grade is None:
        result = ""
    else:
        result = f"Excluded: {graded.entrant.reason}" if graded.entrant else "No entry was found."
    changes = [each[0].upper() + each[1:].removesuffix(".") + "." for each in graded.changes]
    return " ".join([result, *changes]).strip()


FORMATS: dict[str, Callable[[Sequence[Graded], Course], Rows]] = {
    "csv": _plain,
    "canvas": _canvas,
    "moodle": _moodle,
}
