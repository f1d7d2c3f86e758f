"""Tables for the terminal. Every cell is plain text: never markup, never an escape code."""

import sys
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from arena.text import printable


def table(
    headers: Sequence[str],
    rows: Iterable[Sequence[object]],
    left: Sequence[int] = (),
    fit: bool = True,
) -> str:
    """The columns in `left` hold words, and give way when the terminal is narrow."""
    grid = Table(box=None, pad_edge=False)
    for index, header in enumerate(headers):
        justify = "left" if index in left else "right"
        grid.add_column(_cell(header), justify=justify, overflow="fold", no_wrap=index not in left)  # type: ignore[arg-type]
    for row in rows:
        grid.add_row(*map(_cell, row))
    narrow = fit and sys.stdout.isatty()
    console = Console(width=None if narrow else 100_000, color_system=None, force_jupyter=False)
    with console.capture() as captured:
        console.print(grid)
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


def _cell(value: object) -> Text:
    text = printable(str(value))
    encoding = sys.stdout.encoding or "utf-8"  # spelt out here, so that the columns line up
    return Text(text.encode(encoding, "backslashreplace").decode(encoding))
