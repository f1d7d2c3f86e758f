"""`arena grades` writes the grades, and a page for each student."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.text import printable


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
    from arena.course import publish

    grading = publish.grades(results, form)
    for line in grading.warnings:
        print(printable(f"Warning: {line}"), file=sys.stderr)
    print(grading)
