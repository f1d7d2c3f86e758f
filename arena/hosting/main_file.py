"""Runs a user's source file or notebook as a module."""

import __future__

import ast
import linecache
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import groupby
from types import CodeType, ModuleType
from typing import TYPE_CHECKING

from arena.hosting.stand_ins import show_nothing
from arena.uploads.cells import decoded
from arena.uploads.sources import runs_whole

if TYPE_CHECKING:
    from arena.uploads.statements import Statement


def run_source(name: str, filename: str, source: bytes) -> ModuleType:
    """Run all of `source` as module `name`."""
    return run_module(name, filename, [_compile_whole(filename, source)])


def run_module(name: str, filename: str, codes: Sequence[CodeType]) -> ModuleType:
    """Run code as a new module. Under a name of our own, a `random.py` shadows nothing."""
    module = sys.modules[name] = ModuleType(name)
    module.__file__, module.__package__ = filename, name.rpartition(".")[0]
    vars(module)["display"] = show_nothing  # a notebook has it without an import
    for code in codes:
        exec(code, vars(module))
    return module


@lru_cache(maxsize=1)  # for a submission that is imported once for each match
def compile_main_file(
    filename: str, source: bytes, named: bool
) -> tuple[list[CodeType], dict[str, list[CodeType]]]:
    """Compile an agent's file without its shell lines and experiments.

    Also return the helper modules that its cells write. `named` says whether the user has named
    the agent among those that the file defines.
    """
    if runs_whole(filename, source):
        with suppress(SyntaxError):  # it may be a magic, of a kind that was not looked for
            return [_compile_whole(filename, source)], {}
    from arena.uploads.program import read_program  # most files are spared the import

    program = read_program(filename, source, named)
    helpers = {name: _compile_cells(filename, each) for name, each in program.helpers.items()}
    return _compile_cells(filename, program.main), helpers


def _compile_whole(filename: str, source: bytes) -> CodeType:
    linecache.checkcache(filename)
    utf16 = source.startswith((b"\xff\xfe", b"\xfe\xff"))
    return compile(decoded(source) if utf16 else source, filename, "exec", dont_inherit=True)


def _compile_cells(filename: str, statements: Sequence["Statement"]) -> list[CodeType]:
    """Compile each cell under its own name, so that a traceback shows its number and its lines."""
    linecache.checkcache(filename)
    codes, flags = [], 0
    for cell, own in groupby(statements, lambda statement: statement.cell):
        shown = cell.shown_as(filename)
        if cell.number:
            linecache.cache[shown] = (0, None, cell.typed.splitlines(keepends=True), shown)
        tree = ast.Module([statement.node for statement in own], [])
        codes.append(compile(tree, shown, "exec", flags, dont_inherit=True))
        flags |= codes[-1].co_flags & __future__.annotations.compiler_flag
    return codes
