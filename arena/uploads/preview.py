"""Says what can be told of a submission without running it: what is left out, and what fails."""

import ast
import sys
import warnings
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from arena.errors import InputError
from arena.text import one_line
from arena.uploads.messages import no_agent, several_agents
from arena.uploads.program import read_program
from arena.uploads.sources import SourceText, is_agent_function
from arena.uploads.statements import Statement, imports, own_scope
from arena.uploads.submission import Submission

MAX_PARSED_KB = 500  # a stranger's code is parsed in our own process, at 500 bytes for each byte
MOST_LISTED = 40
NO_AGENTS_IN = {"numpy", "scipy", "pandas", "sklearn", "torch", *sys.stdlib_module_names}


class Preview(NamedTuple):
    """What reading a submission's main file shows."""

    left_out: list[str]
    problem: str = ""
    """Why it is sure to be excluded. The run finds that out for itself."""


def preview(code: Submission) -> Preview:
    if code.problem:
        return Preview([], code.problem)
    data, name = code.files[code.main], PurePosixPath(code.main).name
    if len(data) > MAX_PARSED_KB * 2**10:
        unread = f"{name} has over {MAX_PARSED_KB} KB of code, so what is left out is not listed"
        return Preview([unread] * SourceText.of(name, data).may_be_cut)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = read_program(name, data, bool(code.class_name))
    except SyntaxError as error:
        place = f"{error.filename or name} line {error.lineno or 1}"
        return Preview([], one_line(f"{place}: {type(error).__name__}: {error.msg}."))
    except InputError as error:
        return Preview([], str(error))
    lines = [str(each) for each in sorted(program.left_out)]
    if (more := len(lines) - MOST_LISTED) > 1:
        lines[MOST_LISTED:] = [f"{more:,} more"]
    return Preview(lines, "" if code.class_name else _problem(code, program.main))


def _problem(code: Submission, statements: Sequence[Statement]) -> str:
    """Return the message for code that plainly has no agent, or several. In doubt, return ""."""
    data, name = code.files[code.main], PurePosixPath(code.main).name
    nodes = [node for each in statements for node in own_scope(each.node)]
    imported = {k: v for k, v in imports(nodes).items() if v.partition(".")[0] not in NO_AGENTS_IN}
    agents: dict[str, ast.ClassDef] = {}
    for node in (each.node for each in statements):
        if isinstance(node, ast.ClassDef):
            bases = [_full_name(base, imported) for base in node.bases]
            if {"arena.Agent", "arena.BatchAgent", *agents}.intersection(bases):
                agents[node.name] = node
    whole = [key for key, node in agents.items() if _plays_by_itself(node)]
    removes = any(isinstance(node, ast.Delete) for node in nodes)
    if len(whole) > 1 and not removes:
        return several_agents(name, whole)
    source = SourceText.of(name, data)
    packages = {full.partition(".")[0] for full in imported.values()}
    might_be_agent = (
        source.has_kaggle_function
        or any(each.binds & {"act", "agent"} for each in statements)
        or ("*" in imported and len(code.files) > 1)
        or any(
            each.reads & {"exec", "globals", "type"} for each in statements if "arena" in packages
        )
        or any(_might_be_agent(node, imported) for node in nodes)
    )
    return "" if might_be_agent else no_agent(name)


def _full_name(base: ast.expr, imported: dict[str, str]) -> str:
    name, dot, rest = ast.unparse(base).partition(".")
    return imported.get(name, name) + dot + rest


def _plays_by_itself(node: ast.ClassDef) -> bool:
    methods = [each for each in node.body if isinstance(each, ast.FunctionDef)]
    is_plain = not node.name.startswith(("_", "Base")) and not node.keywords
    is_plain &= len(node.bases) == 1 and not any(each.decorator_list for each in methods)
    return is_plain and any(each.name == "act" for each in methods)


def _might_be_agent(node: ast.AST, imported: dict[str, str]) -> bool:
    if isinstance(node, ast.FunctionDef):
        return is_agent_function(node.name, [each.arg for each in node.args.args])
    return isinstance(node, ast.ClassDef) and bool(node.bases and imported)
