"""The rows of grades.csv, in each of the formats that gradebooks import."""

import re
from collections.abc import Callable, Iterator, Sequence

from arena.course.grades import Graded
from arena.errors import InputError
from arena.store.records import Course
from arena.text import listing

Rows = Iterator[Sequence[object]]
# Canvas takes no assignment of such a name.
RESERVED = re.compile(
    r"^(Student|LastName|FirstName|ID|Section|SIS .*|Integration ID|Root Account)$"
    r"|(Current|Final|Override) (Score|Points|Grade|Status)"
)


def _plain(graded: Sequence[Graded], course: Course) -> Rows:
    yield [*graded[0].as_dict()]
    for each in graded:
        yield [*(each.as_dict() | {"late": "true" if each.entry.late else "false"}).values()]


def _canvas(graded: Sequence[Graded], course: Course) -> Rows:
    """Yield the rows of a Canvas import, whose columns go by position.

    Only Canvas's own number goes under ID, since any other could be a stranger's.
    """
    title = course.title if course.title and not RESERVED.search(course.title) else "Arena"
    its_own = not course.has_roster or any(
        "section" in columns or columns.get("site id") == columns.get("id", "")
        for columns in (each.entry.person.columns for each in graded)
    )
    yield "Student", "ID", "SIS User ID", "SIS Login ID", "Section", title
    yield "Points Possible", "", "", "", "", max(course.scale.values())
    for each in graded:
        number, columns = each.entry.person.id, each.entry.person.columns
        user = columns.get("sis user id", "" if its_own else number)
        login, section = columns.get("sis login id", ""), columns.get("section", "")
        yield each.name, number if its_own else "", user, login, section, each.grade


def _moodle(graded: Sequence[Graded], course: Course) -> Rows:
    """Yield the rows of a Moodle import.

    One blank in a column that identifies users spoils the import, so only full columns go in.
    """
    known = [dict(each.entry.person.columns) for each in graded]
    for columns in known:
        if "section" not in columns:  # in Canvas's gradebook, ID is its own counter
            columns.setdefault("id number", columns.get("id", ""))
    headings = {"id number": "ID number", "email": "Email address", "username": "Username"}
    full = [key for key in headings if all(columns.get(key) for columns in known)]
    if not full:
        unknown = [
            g.name for g, columns in zip(graded, known, strict=True) if not columns.get("email")
        ]
        raise InputError(
            "Moodle needs everyone's ID number, email address or username, but there is no email "
            f"for {listing(unknown)}. Give Moodle's gradebook export as roster, and run again."
        )
    yield *(headings[key] for key in full), "Full name", "Grade", "Feedback"
    for each, columns in zip(graded, known, strict=True):
        lack = f"Excluded: {each.entrant.reason}" if each.entrant else "No entry was found."
        score = f"Score {each.standing.score:.4f}." if each.standing else lack
        yield *(columns[key] for key in full), each.name, each.grade, score


FORMATS: dict[str, Callable[[Sequence[Graded], Course], Rows]] = {
    "csv": _plain,
    "canvas": _canvas,
    "moodle": _moodle,
}
