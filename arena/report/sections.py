"""Shows a study's result as text, or as tables in a notebook."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.report import page, terminal
from arena.text import printable


class Section(NamedTuple):
    """A table, with what is said above and below it."""

    headline: str
    headers: Sequence[str]
    rows: Sequence[Sequence[object]]
    remarks: Sequence[str] = ()
    left: Sequence[int] = (0,)
    """The columns that hold words."""


class Shown:
    """Prints as text, and shows as tables in a notebook."""

    def _sections(self) -> list[Section]:
        raise NotImplementedError

    def __repr__(self) -> str:
        parts = []
        for headline, headers, rows, remarks, left in self._sections():
            parts += [
                headline,
                terminal.table(headers, rows, left) if rows else "",
                "\n".join(remarks),
            ]
        return printable("\n\n".join(filter(None, parts)))

    def _repr_html_(self) -> str:
        return "".join(page.render("notebook.html", **each._asdict()) for each in self._sections())
