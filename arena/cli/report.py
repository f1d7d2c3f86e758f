"""`arena report` rebuilds a result's files from its store."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import arena
from arena.text import printable


def report(results: Annotated[Path, Argument(help="A result folder.")]) -> None:
    """Rebuild the leaderboard files and the page from the store."""

    rebuilt = arena.load(results, rebuild=True)
    print(rebuilt)
    print(printable(f"\nResults are in {rebuilt.folder}."))
