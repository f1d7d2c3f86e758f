"""`arena grades` writes the grades, and a page for each student."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.text import count, printable


class Format(StrEnum):
    """Who reads grades.csv."""

    CSV = "csv"
    CANVAS = "canvas"
    MOODLE = "moodle"


def grades(
    results: Annotated[Path, Argument(help="A result folder.")],
    form: Annotated[
        Format, Option("--format", case_sensitive=False, help="The columns of grades.csv.")
    ] = Format.CSV,
) -> None:
    """Write the grades, and a private page for each student."""
    from arena.course.publish import write_grades
    from arena.report import terminal
    from arena.store.folder import FEEDBACK, GRADES

    folder, graded, warnings = write_grades(results, form)
    rows = [
        [
            each.entry.name,
            "" if each.grade is None else f"{each.grade:.2f}",
            f"{each.standing.score:.4f}" if each.standing else "",
            "; ".join(filter(None, ["late" * each.entry.late, each.note])),
        ]
        for each in graded
    ]
    print(terminal.table(["name", "grade", "score", "note"], rows, left=[0, 3]))
    pages = count(len(graded), "private page")
    print(printable(f"\nWrote {folder / GRADES}, and {pages} in {folder / FEEDBACK}."))
    for line in warnings:
        print(printable(f"Warning: {line}"), file=sys.stderr)
