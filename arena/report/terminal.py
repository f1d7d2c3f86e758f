"""Tables for the terminal. Every cell is plain text: never markup, never an escape code."""

import shutil
import sys
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from arena.text import printable

GAP = "  "


def table(
    headers: Sequence[str],
    rows: Iterable[Sequence[object]],
    left: Sequence[int] = (),
    fit: bool = True,
) -> str:
    """Lay out a table. The columns in `left` hold words, and wrap in a narrow terminal."""
    lines = [[_cell(value) for value in row] for row in (headers, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    too_wide = sum(widths) + len(GAP) * (len(widths) - 1) > shutil.get_terminal_size().columns
    if (fit and too_wide and sys.stdout.isatty()) or any("\n" in c for row in lines for c in row):
        return _folded(lines, left, narrow=fit and sys.stdout.isatty())

    def padded(column: int, text: str) -> str:
        spaces = " " * (widths[column] - cell_len(text))
        return text + spaces if column in left else spaces + text

    return "\n".join(GAP.join(map(padded, range(len(row)), row)).rstrip() for row in lines)


def _folded(lines: list[list[str]], left: Sequence[int], narrow: bool) -> str:
    """Lay out a table with wrapped cells, using rich.

    That takes a tenth of a second to import, and a second for a thousand rows.
    """
    from rich.console import Console as RichConsole
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False)
    for index, header in enumerate(lines[0]):
        justify = "left" if index in left else "right"
        grid.add_column(Text(header), justify=justify, overflow="fold", no_wrap=index not in left)  # type: ignore[arg-type]
    for row in lines[1:]:
        grid.add_row(*map(Text, row))
    console = RichConsole(width=None if narrow else 100_000, color_system=None, force_jupyter=False)
    with console.capture() as captured:
        console.print(grid)
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


def _cell(value: object) -> str:
    encoding = sys.stdout.encoding or "utf-8"  # spelt out here, so that the columns line up
    return printable(str(value)).encode(encoding, "backslashreplace").decode(encoding)
