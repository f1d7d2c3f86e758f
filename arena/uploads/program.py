"""Decides which parts of an agent's main file run. Playing and listing both read a file here."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from arena.errors import InputError
from arena.text import listing, one_line
from arena.uploads.cells import Cell, read_cells
from arena.uploads.experiments import agent_names, find_experiments
from arena.uploads.messages import several_agents
from arena.uploads.notebook import is_notebook
from arena.uploads.sources import SourceText
from arena.uploads.statements import Statement
from arena.uploads.submission import normalised_code

MAGIC = "a shell line or magic"
MAIN_FILES = ("agent.py", "submission.py", "main.py")


class Omission(NamedTuple):
    """A part of a file that does not run."""

    order: tuple[int, int]
    place: str
    text: str
    why: str

    def __str__(self) -> str:
        return f"{self.place}, {one_line(self.text.strip(), 50)!r} ({self.why})"


class Program(NamedTuple):
    """The statements that run when a file is loaded."""

    main: list[Statement]
    helpers: dict[str, list[Statement]]
    """The modules that `%%writefile` cells make and the agent imports, by name."""
    left_out: list[Omission]


def read_program(file: str, data: bytes, named: bool = False) -> Program:
    """Read a notebook or a .py file without running it.

    Code that is not Python raises `SyntaxError`, and a file whose agent is unclear `InputError`.
    `named` says whether the user has named the agent.
    """
    cells, name = read_cells(file, data), PurePath(file).name
    modules: dict[str, list[Cell]] = {}  # by the file that they write; "" for those that run
    for cell in cells:
        earlier = modules.get(cell.writes, []) if cell.appends or not cell.writes else []
        earlier.append(cell)
        modules[cell.writes] = earlier
    sources = {key: _source(own) for key, own in modules.items()}
    main = _main_module(name, sources)
    used = [main]
    for key in used:  # it grows, so helpers of helpers are found too
        loads = sources[key].may_import if key in sources else ()
        used += sorted({f"{stem}.py" for stem in loads}.intersection(modules).difference(used))
    running = {id(cell) for key in used for cell in modules.get(key, ())}
    left_out = [each for cell in cells for each in _omissions(cell, id(cell) in running, main)]
    kept = {}
    for key in used:
        statements = [each for cell in modules.get(key, ()) for each in _parse(file, cell)]
        try:
            experiments = find_experiments(statements)
        except InputError as error:
            raise InputError(f"{name} {error}") from None
        kept[key] = [each for each in statements if each not in experiments]
        left_out += _listed(experiments)
        if key == main and not named:
            _require_called_act(name, statements, experiments)
    if is_notebook(name) and not (main or named):
        _require_one_form(name, kept[main])
    return Program(kept.pop(main), {k.removesuffix(".py"): v for k, v in kept.items()}, left_out)


def _source(cells: Sequence[Cell]) -> SourceText:
    code = "\n".join(cell.python for cell in cells).encode(errors="replace")
    return SourceText(normalised_code(code))


def _main_module(name: str, sources: dict[str, SourceText]) -> str:
    """Return "" if the agent is in the cells that run, or else the written file that holds it."""
    agents = [key for key, source in sources.items() if source.has_agent]
    imported = {f"{stem}.py" for key in agents for stem in sources[key].loads}
    called_main, unused = {*agents} & {*MAIN_FILES}, {*agents} - imported
    if "" in agents:
        if not called_main and unused == {""}:
            return ""
        raise InputError(
            f"{name} defines an agent in its cells, and writes another to "
            f"{listing([*filter(None, agents)])}. Keep only one."
        )
    for likely in (called_main, unused):
        if len(likely) == 1:
            return likely.pop()
    if not agents:
        return ""
    raise InputError(
        f"{name} writes several files that could be the agent ({listing(agents)}). "
        "Call one of them agent.py."
    )


def _require_one_form(name: str, statements: Sequence[Statement]) -> None:
    """Refuse a notebook in which an agent function stands beside another agent, both unused."""
    used = {read for each in statements for read in each.reads - each.binds}
    last = {key: each.node for each in statements if each.is_definition for key in each.binds}
    optional = {"call", "cast", "expects", "match_over"}
    agents = agent_names(statements) - used - optional
    unused = [key for key in last if key in agents and not key.startswith("_")]
    if len(unused) > 1 and any(isinstance(last[key], ast.FunctionDef) for key in unused):
        raise InputError(several_agents(name, unused))


def _require_called_act(
    name: str, statements: Sequence[Statement], experiments: Iterable[Statement]
) -> None:
    """Refuse a file whose author's agent is a function that has another name than `act`."""
    functions = [
        node.name
        for each in statements
        if isinstance(node := each.node, ast.FunctionDef) and not node.name.startswith("_")
        if [argument.arg for argument in node.args.args[:1]] == ["view"]
    ]
    agents = {each for each in agent_names(statements) if not each.startswith("_")}
    checked = [
        ast.unparse(node.args[0])
        for each in experiments
        for node in ast.walk(each.node)
        if isinstance(node, ast.Call) and node.args
        if ast.unparse(node.func).rpartition(".")[2] in ("check", "exploit")
    ]
    tried = {read for each in experiments for read in each.reads}
    for meant in checked[-1:] if agents else [each for each in functions if each in tried]:
        if meant in functions and meant not in agents:
            raise InputError(
                f"{name} tries out {meant}, but a function plays only if it is called act. "
                "Rename it, and keep no other agent."
            )


def _parse(file: str, cell: Cell) -> list[Statement]:
    shown = cell.shown_as(file)
    try:
        nodes = ast.parse(cell.python, shown).body
    except (MemoryError, RecursionError, ValueError):
        raise SyntaxError("it is too deeply nested, or not text", (shown, 1, 1, "")) from None
    return [Statement(cell, node) for node in nodes if not isinstance(node, ast.Pass)]


def _omissions(cell: Cell, runs: bool, main: str) -> Iterator[Omission]:
    """Yield a cell's shell lines and magics, or the whole cell if it does not run."""
    number, lines = cell.number or 0, cell.typed.split("\n")
    if not runs or (number and not cell.python.strip()):
        why = f"the agent is in {main}" if main else "the agent does not use it"
        text, why = cell.typed.strip().partition("\n")[0], why if cell.python.strip() else MAGIC
        line = cell.magic_lines[0] if cell.magic_lines else 1
        place = f"all of cell {number}" if number else cell.place(line)
        text = lines[line - 1] if cell.magic_lines and not number else text
        yield Omission((number, line), place, text, why)
    elif not cell.writes:
        for line in cell.magic_lines:
            yield Omission((number, line), cell.place(line), lines[line - 1], MAGIC)


def _listed(experiments: dict[Statement, str]) -> Iterator[Omission]:
    lines: dict[int, list[str]] = {}
    for each, why in experiments.items():
        cell, line = each.cell, each.node.lineno
        if id(cell) not in lines:
            lines[id(cell)] = cell.typed.split("\n")
        yield Omission((cell.number or 0, line), each.place, lines[id(cell)][line - 1], why)
