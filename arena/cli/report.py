"""`arena report` rebuilds a result's files from its store."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import arena
from arena.text import printable


def report(
    results: Annotated[Path, Argument(help="A result folder.")],
    public: Annotated[
        bool, Option("--public", help="Write public/, which has aliases and is safe to post.")
    ] = False,
) -> None:
    """Rebuild the leaderboard files and the page from the store."""

    if public:
        from arena.course.publish import write_public
        from arena.store.folder import ALIASES, PUBLIC

        folder = write_public(results)
        line = f"Wrote {folder / PUBLIC}, which is safe to post. Keep {folder / ALIASES} private."
        return print(printable(line))
    rebuilt = arena.load(results, rebuild=True)
    print(rebuilt)
    return print(printable(f"\nResults are in {rebuilt.folder}."))
