"""`arena entries` shows whose file would play, before anything runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.cli import options


def entries(
    path: Annotated[
        Path, Argument(help="A course site's export, as a folder or zip; or a config.")
    ],
    roster: Annotated[
        Path | None, Option(metavar="CSV", help="A gradebook, or the columns id and name.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Show whose file would play, and who is missing."""
    from arena.course import entries

    found = entries.entries(path, roster)
    if as_json:
        return options.print_json(found)
    return print(found)
