"""Parses a .py file or a notebook for comparison, without running it."""

import ast
import warnings
from contextlib import suppress
from typing import NamedTuple

from arena.errors import InputError
from arena.uploads.cells import Cell, decoded, read_cells
from arena.uploads.program import read_program
from arena.uploads.sources import runs_whole

MAX_BYTES = 300_000  # a larger file is not parsed, as it may be hostile
MOST_MENDS = 12
UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError, OSError, InputError)


class Passage(NamedTuple):
    """A top-level statement, with the lines of the file or cell that it is in."""

    file: str
    lines: list[str]
    node: ast.stmt
    syntax: str
    """The statement without its layout and comments."""

    @property
    def text(self) -> str:
        return "\n".join(self.lines[self.node.lineno - 1 : self.node.end_lineno])


def parse(file: str, data: bytes, whole: bool = False) -> list[Passage] | None:
    """Return a file's statements, or None if it cannot be read.

    Experiments, which never run in a tournament, are left out unless `whole` is set.
    """
    if len(data) > MAX_BYTES:
        return None
    with warnings.catch_warnings(action="ignore"):
        with suppress(*UNREADABLE):
            if not whole:
                return _passages(file, _running(file, data))
        with suppress(*UNREADABLE):
            found = [(cell, node) for cell in read_cells(file, data) for node in _mended(cell)]
            return _passages(file, found) or None
    return None


def _running(file: str, data: bytes) -> list[tuple[Cell, ast.stmt]]:
    if runs_whole(file, data):
        text = decoded(data)
        cell = Cell(None, text, text, [])
        return [(cell, node) for node in ast.parse(text).body if not _is_main_block(node)]
    program = read_program(file, data, named=True)
    return [
        (each.cell, each.node)
        for module in (program.main, *program.helpers.values())
        for each in module
        if not _is_main_block(each.node)
    ]


def _is_main_block(node: ast.stmt) -> bool:
    match node:
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()]), orelse=[]):
            return True
    return False


def _mended(cell: Cell) -> list[ast.stmt]:
    """Parse a cell without its broken lines, such as a blank that students are to fill in."""
    lines = cell.python.split("\n")
    for _ in range(MOST_MENDS):
        try:
            return ast.parse("\n".join(lines)).body
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
            code = lines[at].lstrip()
            if "expected an indented block" in error.msg:
                at = int(error.msg.rpartition(" ")[2]) - 1  # the line that opens the block
                lines[at] = lines[at].partition("#")[0] + " pass"
                continue
            opens = code.rstrip().endswith(":") or code.startswith(
                ("def ", "class ", "if ", "for ")
            )
            mend = "" if code in ("pass", "if 1:") else "if 1:" if opens else "pass"
            lines[at] = lines[at].removesuffix(code) + mend
    return []


def _passages(file: str, found: list[tuple[Cell, ast.stmt]]) -> list[Passage]:
    cells = {id(cell): cell for cell, _ in found}
    lines = {key: cell.typed.split("\n") for key, cell in cells.items()}
    return [
        Passage(cell.shown_as(file), lines[id(cell)], node, ast.dump(node))
        for cell, node in found
        if not _does_nothing(node)
    ]


def _does_nothing(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
    return False
