"""A grade for every student."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from arena.config.settings import read_settings
from arena.errors import InputError
from arena.ratings.grading import Scale
from arena.ratings.standings import Ratings, Standing
from arena.store.read import Stored, StoredEntrant
from arena.store.records import Course
from arena.text import count
from arena.tournament.result_folder import config_of
from arena.uploads.class_list import with_team_lateness
from arena.uploads.overrides import decisions_by_student, read_overrides
from arena.uploads.person import Decision, Entry


class Graded(NamedTuple):
    """One student's result. A missing student has no entrant, and an excluded one no standing."""

    entry: Entry
    entrant: StoredEntrant | None
    standing: Standing | None
    grade: float | None
    """The grade. It is None if the run has no scale, or if it is unclear whose upload is theirs."""
    earned: float | None = None
    """What the score alone is worth on the scale."""
    penalty: float = 0.0
    flag: str = ""
    """What the audit has to say of the code. Only the teacher may see it."""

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
            self.entry.team_note,
            self.entry.note,
            *self.changes,
            self.flag,
        ]
        return "; ".join(part.removesuffix(".") for part in parts if part)

    @property
    def changes(self) -> list[str]:
        """Phrases on how the grade differs from the score's worth, and the teacher's reason."""
        decision = self.entry.decision
        if decision.grade is not None:
            steps = ["the grade was set by the teacher"]
        else:
            steps = [f"{self.penalty:g} points off for being late"] * bool(self.penalty)
            steps += [f"the teacher gave {decision.add:+g} points"] * bool(decision.add)
        return [*steps, decision.reason] if decision.reason else steps

    def as_dict(self) -> dict[str, Any]:
        standing = self.standing
        return {
            "id": self.entry.person.id,
            "name": self.name,
            "grade": self.grade,
            "score": round(standing.score, 4) if standing else None,
            "rank": standing.rank if standing else None,
            "late": self.entry.is_late,
            "note": self.note,
        }


def scale_of(stored: Stored, ratings: Ratings) -> Scale | None:
    if not ratings.complete:
        raise InputError("this run is unfinished. Run its config again, and then grade it.")
    grades = stored.course.scale
    return Scale(grades, ratings.scale, stored.game["lowest"]) if grades else None


def grade_class(
    stored: Stored, ratings: Ratings, scale: Scale | None, flags: Mapping[str, str]
) -> list[Graded]:
    """Grade every student. `flags` has the audit's remarks by entrant."""
    entrants = {entrant.name: entrant for entrant in stored.entrants}
    standings, graded = {each.agent: each for each in ratings.standings}, []
    for entry in with_team_lateness(_students(stored)):
        entrant = None if entry.missing else entrants[entry.entrant]
        standing = standings.get(entry.entrant) if entrant else None
        if entrant and not entrant.reason and not standing:
            raise InputError(
                f"{entry.name} is not ranked, so has no grade. "
                'Set challengers = "submissions", and run the config again.'
            )
        earned = None
        if scale and not entry.in_doubt:
            earned = scale.grade(standing.score) if standing else 0.0
        penalty = stored.course.late_penalty if entry.is_late and standing else 0.0
        grade = entry.decision.grade
        if scale:
            _require_plausible(entry, scale.marks[-1].grade)
        if grade is None and earned is not None:
            grade = round(max(0.0, max(0.0, earned - penalty) + entry.decision.add), 2)
        flag = flags.get(entrant.name, "") if entrant else ""
        graded.append(Graded(entry, entrant, standing, grade, earned, penalty, flag))
    if not graded:
        raise InputError("this run has only house agents, so there is nobody to grade.")
    return graded


def _require_plausible(entry: Entry, top: float) -> None:
    """Refuse a slip such as 850, or the 0.85 that a workbook holds for a cell that shows 85%."""
    grade, add, given = entry.decision.grade, entry.decision.add, ""
    if grade and (grade > 2 * top or (grade < 1 and top >= 20)):
        given = f"the grade {grade:g}"
    elif 0 < abs(add) < 0.5 and top >= 50:
        given = f"{add:+g} points"
    if given:
        raise InputError(
            f"the overrides give {entry.name} {given}, on a scale up to {top:g}. "
            "Write it in points, and not as a percentage."
        )


def _students(stored: Stored) -> list[Entry]:
    """Return the entries to grade: the roster's, or else all ranked entrants but house agents."""
    course, challengers = stored.course, stored.config["challengers"]
    if course.has_roster:
        return [entry for entry in course.entries if entry.enrolled]
    entries = {entry.name: entry for entry in course.entries}
    names = [each.name for each in stored.entrants if not each.house]
    ranked = [entries.get(name, Entry(name)) for name in names if name in (challengers or [name])]
    return ranked + [entry for entry in course.entries if entry.plays_as]


def require_current_grading(course: Course, folder: Path) -> None:
    """Refuse to grade the result in `folder` by a [grades] table that has since been edited."""
    if course.grading is not None and (config := config_of(folder)):
        settings, _ = read_settings(config, {})
        if settings.grades.model_dump(mode="json") != course.grading:
            raise InputError(
                f"{config.name} has changed its [grades] since the run. "
                "Run the config again, which keeps the stored matches, and then grade it."
            )


def with_current_overrides(course: Course, folder: Path) -> Course:
    """Read the overrides of the result in `folder` again, so that no edit is missed.

    Raise `InputError` if they now ask for other code to play.
    """
    path = Path(os.path.normpath(folder.resolve() / course.overrides))
    if not (course.overrides and path.is_file()):
        return course
    places = [place for place, entry in enumerate(course.entries) if entry.enrolled]
    students = [course.entries[place].person for place in places]
    decisions, entries = decisions_by_student(read_overrides(path), students), [*course.entries]
    for number, place in enumerate(places):
        old, new = entries[place].decision, decisions.get(number, Decision())
        if (old.team, old.use) != (new.team, new.use):
            raise InputError(
                f"{path.name} has changed the team or use of {entries[place].name} since the run. "
                "Run the config again, or let its live server catch up, and then grade it."
            )
        entries[place] = entries[place]._replace(decision=new)
    return course._replace(entries=entries)
