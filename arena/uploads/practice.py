"""Finds a loop of practice matches, in which an agent learns by playing.

In a notebook, what such an agent keeps outside `self` lasts from match to match. The loop is left
out, so it would play without all that.
"""

import ast
from collections.abc import Collection, Iterator, Set

from arena.errors import InputError
from arena.uploads.statements import Statement, root_name


def require_no_practice(
    left_out: Collection[Statement], played: Collection[Statement], agents: Set[str]
) -> None:
    """Refuse a loop that plays the agent only for what it learns. `played` has the agent's code."""
    used = {name for each in left_out for name in each.reads - each.binds}
    places = (
        each.cell.place(call.lineno)
        for each in left_out
        if each.binds & used or not each.is_definition
        for call in _unread_matches(each.node)
        if agents & {node.id for node in ast.walk(call) if isinstance(node, ast.Name)}
    )
    if place := next(places, None):
        for name in (name for each in played for name in _learnt_into(each)):
            raise InputError(
                f"{place}: these matches train {name}, but they do not run when the agent plays, "
                f"so it would start untrained. Remove the loop, and write the trained {name} into "
                "the code, or load it from a file that you hand in with it."
            )


def _unread_matches(statement: ast.AST) -> Iterator[ast.expr]:
    """Yield the calls of `match` or `run` that a counting loop repeats for no result."""
    for loop in ast.walk(statement):
        if isinstance(loop, ast.For) and _called(loop.iter).endswith(("range", "tqdm")):
            calls = (line.value for line in loop.body if isinstance(line, ast.Expr))
            yield from (call for call in calls if _called(call) in ("match", "run"))


def _called(call: ast.AST) -> str:
    """Return the last part of the name that a call uses, or "" if the node is no call."""
    function = getattr(call, "func", None)
    return str(getattr(function, "attr", "") or getattr(function, "id", ""))


def _learnt_into(definition: Statement) -> Iterator[str]:
    """Yield the globals and class attributes whose items or value the definition's code changes."""
    nodes = [*ast.walk(definition.node)]
    stored = [n for n in nodes if isinstance(getattr(n, "ctx", None), ast.Store)]
    own = {ast.unparse(node) for node in stored if isinstance(node, ast.Attribute)}
    body = definition.node.body if isinstance(definition.node, ast.ClassDef) else []
    of_class = {root_name(t) for line in body if isinstance(line, ast.Assign) for t in line.targets}
    for node in stored:
        if isinstance(node, ast.Subscript | ast.Attribute):
            path = ast.unparse(node).partition("[")[0]
            if root_name(node) in definition.reads:
                yield path
            elif path not in own and path.removeprefix("self.") in of_class and "." in path:
                yield path.removeprefix("self.")
    yield from (node.names[0] for node in nodes if isinstance(node, ast.Global))
