"""What a teacher's commands do: list the entries, grade, and publish."""

from pathlib import Path
from typing import NamedTuple

from arena.config.entrants import enter_all
from arena.config.load import SAFE_SEED, Config
from arena.config.origin import Origin
from arena.course import grades, handouts
from arena.course.anonymiser import Disguise
from arena.errors import InputError
from arena.ratings.standings import rate
from arena.report.disk import csv_text, write_whole
from arena.store.folder import GRADES, locked
from arena.store.read import find_store, open_stored
from arena.store.records import Entry
from arena.text import listing
from arena.uploads.roster import read_roster


class Grading(NamedTuple):
    """What `write_grades` did."""

    folder: Path
    graded: list[grades.Graded]
    warnings: list[str]


def list_entries(path: Path, roster: Path | None) -> list[Entry]:
    """Of a folder or zip, or of a config. No code runs."""
    if path.suffix.lower() == ".toml":
        return [*Config(path, roster=roster and str(roster.absolute())).lineup().course.entries]
    return enter_all([], Origin(), [path], False, read_roster(roster) if roster else None).entries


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
        handouts.write_feedback(path.parent, Disguise(stored, ratings), graded, scale)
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
    """Returns the result folder."""
    path = find_store(results)
    with locked(path.parent), open_stored(path) as stored:
        handouts.write_public(path.parent, Disguise(stored, rate(stored)))
    return path.parent
