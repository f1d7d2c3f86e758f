"""Writes a result's grades and students' pages, and its public leaderboard."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.config.load import SAFE_SEED
from arena.course import handouts
from arena.course.anonymiser import Anonymiser
from arena.course.audit.flags import code_flags
from arena.course.gradebooks import FORMATS
from arena.course.grades import (
    Graded,
    grade_class,
    require_current_grading,
    scale_of,
    with_current_overrides,
)
from arena.errors import InputError, suggest
from arena.ratings.standings import rate
from arena.report.disk import csv_text, write_whole
from arena.report.results import Results
from arena.report.sections import Section, Shown
from arena.store.folder import FEEDBACK, GRADES, locked
from arena.store.read import find_store, open_stored
from arena.text import count
from arena.uploads.person import Entry


@dataclass(repr=False)
class Grades(Shown):
    """What `arena.grades` wrote."""

    folder: Path
    graded: list[Graded]
    warnings: list[str]
    without_row: list[Entry]
    """The uploads that fit no student."""

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A dict for each student, with the columns of grades.csv in its plain format."""
        return [each.as_dict() for each in self.graded]

    def _sections(self) -> list[Section]:
        rows = [
            [
                each.entry.name,
                "" if each.grade is None else f"{each.grade:.2f}",
                f"{each.standing.score:.4f}" if each.standing else "",
                "; ".join(filter(None, ["late" * each.entry.is_late, each.note])),
            ]
            for each in self.graded
        ]
        pages = count(len(self.graded), "private page")
        wrote = f"Wrote {self.folder / GRADES}, and {pages} in {self.folder / FEEDBACK}."
        return [
            Section("", ["name", "grade", "score", "note"], rows, [wrote], [0, 3]),
            *self._without_points(),
        ]

    def _without_points(self) -> Iterator[Section]:
        """Yield a section on everyone who got 0, a blank or no row, if there is any."""
        lines = []
        for each in self.graded:
            if each.grade == 0:
                lines.append(f"{each.entry.name} got 0: {each.note or 'the lowest score'}.")
            elif each.grade is None and each.entry.in_doubt:
                lines.append(
                    f"{each.entry.name} has no grade yet: {each.note}. In the overrides, "
                    "give them that upload under use, their team under team, or a grade, such as 0."
                )
        lines += [f"No row for an upload: {each.problem}" for each in self.without_row]
        if lines:
            yield Section("Check these before you hand the grades out:", [], [], lines)


def grades(results: Results | str | os.PathLike[str], format: str = "csv") -> Grades:
    """Write a result's grades.csv, and a private page for each student.

    `format` is "csv", "canvas" or "moodle".
    """
    if (form := format.lower()) not in FORMATS:
        raise InputError(f"unknown format {format!r}. {suggest(form, FORMATS)}")
    if (folder := results.folder if isinstance(results, Results) else Path(results)) is None:
        raise InputError("these results were not kept in a folder. Give arena.run an out folder.")
    path = find_store(folder)
    with locked(path.parent), open_stored(path) as stored:
        require_current_grading(stored.course, path.parent)
        stored.course = course = with_current_overrides(stored.course, path.parent)
        ratings, warnings = rate(stored), []
        if not (scale := scale_of(stored, ratings)):
            lack = "This run has no scale, so no grades. Add [grades] as in configs/graded.toml"
            if form != "csv":
                raise InputError(f"{lack}, and run the config again.")
            warnings.append(f"{lack}, or grade by the scores yourself.")
        graded = grade_class(stored, ratings, scale, code_flags(stored))
        write_whole(path.parent / GRADES, csv_text(FORMATS[form](graded, course)))
        handouts.write_feedback(path.parent, Anonymiser(stored, ratings), graded, scale)
        if course.late_penalty and not any(each.entry.is_late for each in graded):
            warnings.append(
                "late_penalty is set, but no entry is late. If the site marks none, add due under "
                "[grades], or say who is late in the overrides."
            )
        if abs(stored.meta["seed"]) < SAFE_SEED:
            warnings.append(
                "This run was given a seed that a student could guess, and so foresee the "
                "opponents' moves. Run it again with --fresh, and without --seed."
            )
    return Grades(path.parent, graded, warnings, [e for e in course.entries if not e.enrolled])


def write_public(results: Path) -> Path:
    """Write the public leaderboard, and return the result folder."""
    path = find_store(results)
    with locked(path.parent), open_stored(path) as stored:
        handouts.write_public(path.parent, Anonymiser(stored, rate(stored)))
    return path.parent
