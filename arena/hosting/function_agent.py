"""Makes an agent class of plain functions, such as `def act(view)`."""

import inspect
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from arena.agent import Agent
from arena.engine.players.signatures import signature
from arena.errors import InputError


class FunctionAgent(Agent):
    """The base of agent classes made of functions. Each function gets the params that it names."""


def _takes_view(function: Any) -> bool:
    """Say whether this is a function whose first argument can be the view."""
    if not inspect.isfunction(function):
        return False
    arguments = signature(function, follow_wrapped=False).parameters.values()
    first = next(iter(arguments), None)
    later = [argument.name for argument in arguments][1:]
    positional = first and first.kind not in (first.KEYWORD_ONLY, first.VAR_KEYWORD)
    return bool(positional) and "view" not in later


def place_of(function: Callable[..., Any], label: str) -> str:
    """Say where a function starts, as in 'bot.ipynb cell 2 line 5'. `label` names its file."""
    code = function.__code__
    cell = re.search(r" cell \d+$", code.co_filename)
    return f"{label}{cell[0] if cell else ''} line {code.co_firstlineno}"


def class_of_functions(
    name: str, functions: Mapping[str, Callable[..., Any]], label: str
) -> type[Agent]:
    """Build an agent class from functions keyed by method name. `label` names their source."""
    keywords: dict[str, dict[str, inspect.Parameter]] = {}
    for method, function in functions.items():
        if inspect.isfunction(function):
            if not _takes_view(function):
                raise InputError(f"{place_of(function, label)}: write 'def {method}(view):'.")
            keywords[method] = _keywords(function)
    wanted = {method: tuple(names) for method, names in keywords.items()}

    def build(self: Agent, /, **params: Any) -> None:
        for method, names in wanted.items():
            if own := {key: params[key] for key in names if key in params}:
                setattr(self, method, partial(functions[method], **own))

    merged = {key: each for names in keywords.values() for key, each in names.items()}
    own = inspect.Parameter("_self", inspect.Parameter.POSITIONAL_ONLY)
    vars(build)["__signature__"] = inspect.Signature([own, *merged.values()])
    members = {method: staticmethod(function) for method, function in functions.items()}
    module = getattr(functions["act"], "__module__", None) or __name__
    return type(name, (FunctionAgent,), {**members, "__init__": build, "__module__": module})


def _keywords(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """Return a function's arguments after the view, as keyword-only parameters."""
    _, *rest = signature(function, follow_wrapped=False).parameters.values()
    return {
        each.name: each.replace(kind=each.KEYWORD_ONLY, annotation=each.empty)
        for each in rest
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
    }
