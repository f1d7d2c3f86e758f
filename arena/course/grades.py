"""A grade for every student, and the files that gradebooks import."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from arena.errors import InputError
from arena.ratings.grading import Scale
from arena.ratings.standings import Ratings, Standing
from arena.store.read import Stored, StoredEntrant
from arena.store.records import Course
from arena.text import count, listing
from arena.uploads.person import Entry

Rows = Iterator[Sequence[object]]
# Canvas takes no assignment of such a name.
RESERVED = re.compile(
    r"^(Student|LastName|FirstName|ID|Section|SIS .*|Integration ID|Root Account)$"
    r"|(Current|Final|Override) (Score|Points|Grade|Status)"
)


class Graded(NamedTuple):
    """One student's result. A missing student has no entrant, and an excluded one no standing."""

    entry: Entry
    entrant: StoredEntrant | None
    standing: Standing | None
    grade: float | None
    """The grade, or None if the run has no scale."""

    @property
    def name(self) -> str:
        return self.entry.person.name if self.entry.person.id else self.entry.name

    @property
    def note(self) -> str:
        """The remarks on this student for the teacher, such as an exclusion or forfeits."""
        entrant, forfeits = self.entrant, self.standing.forfeits if self.standing else 0
        parts = [
            "" if entrant else "missing",
            f"excluded: {entrant.reason}" if entrant and entrant.reason else "",
            f"forfeited {count(forfeits, 'match')}" if forfeits else "",
            entrant.caveat if entrant else "",
            self.entry.note,
        ]
        return "; ".join(part.removesuffix(".") for part in parts if part)

    def as_dict(self) -> dict[str, Any]:
        standing = self.standing
        return {
            "id": self.entry.person.id,
            "name": self.name,
            "grade": self.grade,
            "score": standing.score if standing else None,
            "rank": standing.rank if standing else None,
            "late": self.entry.late,
            "note": self.note,
        }


def scale_of(stored: Stored, ratings: Ratings) -> Scale | None:
    if not ratings.complete:
        raise InputError("this run is unfinished. Run its config again, and then grade it.")
    grades = stored.course.scale
    return Scale(grades, ratings.scale, stored.game["lowest"]) if grades else None


def grade_class(stored: Stored, ratings: Ratings, scale: Scale | None) -> list[Graded]:
    entrants = {entrant.name: entrant for entrant in stored.entrants}
    standings, graded = {each.agent: each for each in ratings.standings}, []
    for entry in _students(stored):
        entrant = None if entry.missing else entrants[entry.name]
        standing = standings.get(entry.name) if entrant else None
        if entrant and not entrant.reason and not standing:
            raise InputError(
                f"{entry.name} is not ranked, so has no grade. "
                'Set challengers = "submissions", and run the config again.'
            )
        grade = None if not scale else scale.grade(standing.score) if standing else 0.0
        graded.append(Graded(entry, entrant, standing, grade))
    if not graded:
        raise InputError("this run has only house agents, so there is nobody to grade.")
    return graded


def _students(stored: Stored) -> list[Entry]:
    """Return the entries to grade: the roster's, or else all ranked entrants but house agents."""
    course, challengers = stored.course, stored.config["challengers"]
    if course.has_roster:
        return [entry for entry in course.entries if entry.enrolled]
    entries = {entry.name: entry for entry in course.entries}
    names = [each.name for each in stored.entrants if not each.house]
    return [entries.get(name, Entry(name)) for name in names if name in (challengers or [name])]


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
