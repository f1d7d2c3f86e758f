"""`arena replay` prints a stored match."""

from pathlib import Path
from typing import Annotated

from typer import Argument


def replay(
    results: Annotated[Path, Argument(help="A result folder.")],
    agents: Annotated[list[str], Argument(metavar="AGENT...", help="Who must be at the table.")],
) -> None:
    """Print one stored match, round by round."""
    from arena.report.replay import as_text, find
    from arena.store.read import find_store, open_stored

    with open_stored(find_store(results)) as stored:
        print(as_text(stored, find(stored, agents)))
