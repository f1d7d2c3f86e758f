"""A grade for every student."""

from typing import Any, NamedTuple

from arena.errors import InputError
from arena.ratings.grading import Scale
from arena.ratings.standings import Ratings, Standing
from arena.store.read import Stored, StoredEntrant
from arena.text import count
from arena.uploads.person import Entry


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
