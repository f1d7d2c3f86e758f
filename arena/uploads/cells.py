"""Turns a notebook's cells, or a .py file, into plain Python by taking out IPython's own lines."""

import codecs
import io
import re
import textwrap
import tokenize
from contextlib import suppress
from importlib.util import decode_source
from typing import NamedTuple

from arena.uploads.notebook import cell_texts, is_notebook

MOST_WRITTEN_FILES = 50
# `!ls`, `%cd`, `x = !ls`, `?len`, `len?`, `pip install x`, and nbconvert's form of these.
_MAGIC = re.compile(
    r"[!%?]|[\w, \t]{1,200}=[ \t]*[!%]|[\w.]{1,200}\?\??\s*$|(?:ls|pwd)\s*$"
    r"|(?:cd|ls|cat|cp|mv|rm|mkdir)[ \t]+[\w./~'\"-][^=(]*$"
    r"|(?:pip3?|conda)[ \t]+(?:-q[ \t]+)?(?:install|list|show)\b|get_ipython\(\)\.\w+\(.*\)\s*$"
)
_TIMED = re.compile(r"^([\w, \t]{1,200}=[ \t]*)?%time[ \t]+(?=\S)")
_ASSIGNED = re.compile(r"\w{1,200}[ \t]*=")
_RUN = re.compile(r"%run[ \t]+(?:-i[ \t]+)?(?:\./)?(\w+)(?:\.py)?[ \t]*$")
_CELL_MAGIC = re.compile(r"(?:[ \t]*+(?:#.*+)?\n)*+[ \t]*%%(\w+)(.*)")
_RUNS_ITS_CELL = ("time", "capture", "prun")
# Colab's export turns a whole cell into comments if it starts with a cell magic.
_COMMENTED_OUT = re.compile(
    r"(?m)^# Commented out IPython magic[^\n]*\n(?=# %%\w)((?:#[^\n]*(?:\n|\Z))++)"
)


class Cell(NamedTuple):
    """A notebook's cell, or all of a .py file."""

    number: int | None
    """Its place in the notebook, from 1 and counting cells of text. None for a .py file."""
    typed: str
    """The text as its author wrote it."""
    python: str
    """The text without IPython's lines. Every other line keeps its number."""
    magic_lines: list[int]
    writes: str = ""
    """The file that `%%writefile` saves this cell to. Such a cell does not run by itself."""
    appends: bool = False

    def shown_as(self, file: str) -> str:
        """Return the name under which its lines appear in a traceback."""
        return f"{file} cell {self.number}" if self.number else file

    def place(self, line: int) -> str:
        return f"cell {self.number} line {line}" if self.number else f"line {line}"


def decoded(source: bytes) -> str:
    """Decode a .py file as Python does, or as UTF-16, which PowerShell and Notepad can save."""
    if source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return io.TextIOWrapper(io.BytesIO(source), "utf-16", "replace").read()
    with suppress(UnicodeError, SyntaxError):
        return decode_source(source)
    return io.TextIOWrapper(io.BytesIO(source), "utf-8-sig", "replace").read()  # as in a comment


def read_cells(name: str, data: bytes) -> list[Cell]:
    """Return the cells of code in a notebook or a .py file."""
    if not is_notebook(name):
        return _of_script(decoded(data))
    texts = enumerate(cell_texts(data, name), 1)
    return [_cell(number, text) for number, text in texts if text.strip()]


def _cell(number: int | None, typed: str) -> Cell:
    magic = _CELL_MAGIC.match(typed)
    if not magic:
        indented = re.match(r"\n*[ \t]+[^#\s]", typed)  # IPython takes such a cell too
        return Cell(number, typed, *_without_magics(textwrap.dedent(typed) if indented else typed))
    line, (kind, arguments) = magic[0].count("\n") + 1, magic.groups()
    python, lines = _without_magics("\n" * (line - 1) + typed[magic.end() :])
    if kind in _RUNS_ITS_CELL:
        return Cell(number, typed, python, [line, *lines])
    *options, file = arguments.split() or [""]
    if kind in ("writefile", "file") and (file := file.strip("'\"")).endswith(".py"):
        appends = bool({"-a", "--append"} & {*options})
        return Cell(number, typed, python, [line], file.rpartition("/")[2], appends)
    return Cell(number, typed, "", [line])


def _of_script(text: str) -> list[Cell]:
    """Return a .py file as one cell, and then each `%%writefile` cell that Colab commented out."""
    written: list[Cell] = []

    def restore(block: re.Match[str]) -> str:
        body = re.sub(r"(?m)^# ?", "", block[1])
        if body[2:].split()[0] in _RUNS_ITS_CELL:
            return f"\n{body}"
        if len(written) < MOST_WRITTEN_FILES:
            above = "\n" * text.count("\n", 0, block.start(1))
            written.append(_cell(None, above + body))
        return block[0]

    whole = _COMMENTED_OUT.sub(restore, text)
    return [Cell(None, whole, *_without_magics(whole)), *written]


def _without_magics(text: str) -> tuple[str, list[int]]:
    """Replace each shell line and magic by `pass`. Also return the numbers of those lines.

    Only a line that starts a statement counts, so strings and `% 3` in a long sum are safe.
    """
    lines, magic = io.StringIO(text).readlines(), []
    read, depth, starts_statement = 0, 0, True

    def next_line() -> str:
        nonlocal read, starts_statement
        if read == len(lines):
            return ""
        at, read = read, read + 1
        code = lines[at].lstrip()
        indent = lines[at].removesuffix(code)
        if starts_statement and _MAGIC.match(code):
            magic.append(read)
            if _TIMED.match(code):
                lines[at] = indent + _TIMED.sub(r"\1", code)
            elif script := _RUN.match(code):
                lines[at] = f"{indent}from {script[1]} import *\n"
                magic.pop()
            else:
                last = at
                while lines[last].endswith("\\\n") and last + 1 < len(lines):
                    last += 1
                instead = f"{name[0]} []" if (name := _ASSIGNED.match(code)) else "pass"
                lines[at : last + 1] = [f"{indent}{instead}\n", *["\n"] * (last - at)]
        starts_statement = False
        return lines[at]

    with suppress(tokenize.TokenError, SyntaxError, ValueError):  # the parser will say what it is
        for token in tokenize.generate_tokens(next_line):
            if token.type == tokenize.OP:
                depth += (token.string in ("(", "[", "{")) - (token.string in (")", "]", "}"))
            ends_line = token.type in (tokenize.NEWLINE, tokenize.NL)
            starts_statement = ends_line and depth <= 0
    return "".join(lines), magic
