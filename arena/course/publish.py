"""Writes a result's grades and students' pages, and its public leaderboard."""

from pathlib import Path
from typing import NamedTuple

from arena.config.load import SAFE_SEED
from arena.course import grades, handouts
from arena.course.anonymiser import Anonymiser
from arena.errors import InputError
from arena.ratings.standings import rate
from arena.report.disk import csv_text, write_whole
from arena.store.folder import GRADES, locked
from arena.store.read import find_store, open_stored
from arena.text import listing


class Grading(NamedTuple):
    """What `write_grades` did."""

    folder: Path
    graded: list[grades.Graded]
    warnings: list[str]


def write_grades(results: Path, form: str) -> Grading:
    path = find_store(results)
    with locked(path.parent), open_stored(path) as stored:
        ratings, course, warnings = rate(stored), stored.course, []
        if not (scale := grades.scale_of(stored, ratings)):
            lack = "This run has no scale, so no grades. Add [grades] as in configs/graded.toml"
            if form != "csv":
                raise InputError(f"{lack}, and run the config again.")
            warnings.append(f"{lack}, or grade by the scores yourself.")
        graded = grades.grade_class(stored, ratings, scale)
        write_whole(path.parent / GRADES, csv_text(grades.FORMATS[form](graded, course)))
        handouts.write_feedback(path.parent, Anonymiser(stored, ratings), graded, scale)
        if abs(stored.meta["seed"]) < SAFE_SEED:
            warnings.append(
                "This run was given a seed that a student could guess, and so foresee the "
                "opponents' moves. Run it again with --fresh, and without --seed."
            )
    if strays := [entry.file for entry in course.entries if not entry.enrolled]:
        warnings.append(
            f"No student is known for {listing(strays, 20)}, so whoever handed those in counts as "
            "missing. arena entries says how to mend that."
        )
    return Grading(path.parent, graded, warnings)


def write_public(results: Path) -> Path:
    """Write the public leaderboard, and return the result folder."""
    path = find_store(results)
    with locked(path.parent), open_stored(path) as stored:
        handouts.write_public(path.parent, Anonymiser(stored, rate(stored)))
    return path.parent
