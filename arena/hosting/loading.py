"""Loads a submission, and finds the agent in it."""

import inspect
import sys
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.agent import Agent, BatchAgent
from arena.engine.players.player import END, EXPECTS, Excluded, cannot
from arena.engine.players.signatures import signature
from arena.errors import InputError, suggest
from arena.hosting.axelrod_agent import class_of_player, player_base
from arena.hosting.function_agent import class_of_functions, place_of
from arena.hosting.kaggle_agent import (
    class_of_kaggle,
    find_kaggle_function,
    takes_observation,
)
from arena.hosting.main_file import compile_main_file, run_module
from arena.hosting.stand_ins import offer_stand_ins
from arena.uploads.messages import no_agent, several_agents

PACKAGE = "_submission"
MAIN = f"{PACKAGE}._main"


class BadParams(Excluded):
    """Raised when the params do not fit the agent, which may be the organiser's mistake."""


def pick_class(module: ModuleType, bases: tuple[type, ...], name: str | None, label: str) -> Any:
    """Return the class called `name`, or else the module's one subclass of `bases`."""
    kind = bases[0].__name__
    found = {
        key: value
        for key, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, bases) and value not in bases
    }
    if name:
        if name not in found:
            hint = suggest(name, found) if found else f"Write class {name}(arena.{kind})."
            raise InputError(f"{label} has no subclass of {kind} called {name!r}. {hint}")
        return found[name]
    own = list(dict.fromkeys(c for c in found.values() if c.__module__ == module.__name__))
    # The last definition of a name counts, even if an earlier one lives on as `Old = Bot`.
    latest = {cls.__qualname__ for cls in own if found.get(cls.__qualname__) is cls}
    own = [c for c in own if c.__qualname__ not in latest or found[c.__qualname__] is c]
    # A class that another one extends is a helper, unless it could play by itself.
    final = [
        cls
        for cls in own
        if not any(other is not cls and issubclass(other, cls) for other in own)
        or (
            (_acts(cls) or "strategy" in vars(cls))
            and not inspect.isabstract(cls)
            and not cls.__name__.startswith(("_", "Base"))
        )
    ]
    if len(final) > 1:
        final = [cls for cls in final if not cls.__name__.startswith("_")] or final
    if not final and module.__name__ == MAIN:
        raise InputError(no_agent(label))
    if not final:
        raise InputError(
            f"{label} defines no subclass of {kind}. "
            f"Write 'from arena import {kind}' and 'class My{kind}({kind}):'."
        )
    if len(final) > 1:
        raise InputError(several_agents(label, [cls.__name__ for cls in final]))
    return final[0]


def _acts(cls: type) -> bool:
    return getattr(cls, "act", Agent.act) not in (Agent.act, BatchAgent.act)


def require_act(cls: type, label: str) -> None:
    """Raise `InputError` unless the class has an `act` method that takes a view."""
    if _acts(cls):
        act = inspect.getattr_static(cls, "act")
        try:
            if inspect.isfunction(act):
                signature(act, follow_wrapped=False).bind("self", "view")
        except TypeError:
            raise InputError(f"{place_of(act, label)}: write 'def act(self, view):'.") from None
        return
    methods = {name.lower(): name for name, value in vars(cls).items() if callable(value)}
    others = [name for name in methods if name not in ("call", "cast") and name[0] != "_"]
    guess = get_close_matches("act", others, n=1, cutoff=0.5) or others[:1]
    mend = f"Rename {methods[guess[0]]!r} to 'act'." if guess else "Add 'def act(self, view):'."
    raise InputError(f"{label}: class {cls.__name__} has no method 'act'. {mend}")


def parameters(cls: type) -> dict[str, inspect.Parameter]:
    """Return the keyword arguments of a class. A `**kwargs` is listed as '**'."""
    init = inspect.getattr_static(cls, "__init__")
    if init is object.__init__:
        return {}
    return {
        "**" if parameter.kind is parameter.VAR_KEYWORD else parameter.name: parameter
        for parameter in list(signature(init).parameters.values())[1:]
        if parameter.kind is not parameter.VAR_POSITIONAL
    }


def require_keywords(cls: type, given: Mapping[str, Any], noun: str) -> None:
    """Refuse keyword arguments that `cls` does not take, and ask for those that it needs."""
    known = parameters(cls)
    for key in given:
        if key not in known and "**" not in known:
            raise InputError(f"unknown {noun} {key!r}. {suggest(key, known)}")
    for key, parameter in known.items():
        if key != "**" and parameter.default is parameter.empty and key not in given:
            mend = (
                "Add it to the config, or give it a default in __init__"
                if noun == "param"
                else "Add it"
            )
            raise InputError(f"the {noun} {key!r} is missing. {mend}.")


def _agent_of(module: ModuleType, name: str | None, label: str, source: bytes) -> Any:
    """Return the module's agent as a class of Arena's, whatever form it is written in."""
    names, bases = vars(module), (Agent, BatchAgent)
    if name:
        return adapted(name, names.get(name)) or pick_class(module, bases, name, label)
    if _defines(module, bases):
        return pick_class(module, bases, None, label)
    if callable(act := names.get("act")) and not takes_observation("act", act):
        return _class_of_module(module, label)
    if function := find_kaggle_function(module, source, label):
        return class_of_kaggle(function, names[function])
    if _defines(module, player_base()):
        return class_of_player(pick_class(module, player_base(), None, label))
    return pick_class(module, bases, None, label)


def adapted(name: str, value: Any) -> type[Agent] | None:
    """Make an agent class of an Axelrod player or a function. Return None for anything else."""
    if isinstance(value, type):
        return class_of_player(value) if issubclass(value, player_base()) else None
    if takes_observation(name, value):
        return class_of_kaggle(name, value)
    return class_of_functions(name, {"act": value}, name) if inspect.isfunction(value) else None


def _defines(module: ModuleType, bases: tuple[type, ...]) -> bool:
    """Say whether the module has its own subclass of `bases` whose name starts with no '_'."""
    return any(
        isinstance(value, type)
        and issubclass(value, bases)
        and value.__module__ == module.__name__
        and not value.__name__.startswith("_")
        for value in vars(module).values()
    )


def _class_of_module(module: ModuleType, label: str) -> type[Agent]:
    """Build an agent class from the module's `act` and other functions."""
    names = vars(module)
    functions = {
        name: function
        for name in ("act", "call", "cast", END, EXPECTS)
        if callable(function := names.get(name))
        # Skip `from typing import cast` and `from subprocess import call`.
        if name == "act" or _package_of(function) not in ("numpy", *sys.stdlib_module_names)
    }
    return class_of_functions(Path(label).stem, functions, label)


def _package_of(function: object) -> str:
    return str(getattr(function, "__module__", "")).partition(".")[0].lstrip("_")


def find_in_main(name: str) -> Any:
    """Look a name up in the submission's main module, as `__main__.__getattr__`.

    This finds the classes of a model that was pickled by `python agent.py`.
    """
    if name.startswith("__") or not hasattr(sys.modules.get(MAIN), name):
        raise AttributeError(f"module '__main__' has no attribute {name!r}")
    return getattr(sys.modules[MAIN], name)


def load_agent(path: Path, class_name: str | None, params: Mapping[str, Any]) -> Any:
    """Import a submission and return its agent class. Any failure raises `Excluded`."""
    package = sys.modules[PACKAGE] = ModuleType(PACKAGE)  # for `from . import helper`
    package.__path__ = [str(path.parent)]
    source = path.read_bytes()
    offer_stand_ins(source, path.parent)
    try:
        main, helpers = compile_main_file(str(path), source, bool(class_name))
    except InputError as error:
        raise Excluded(str(error)) from None
    except BaseException as error:
        raise cannot("on import", error) from None
    try:
        for name, codes in reversed(helpers.items()):
            run_module(name, str(path.with_name(f"{name}.py")), codes)
        module = run_module(MAIN, str(path), main)
    except BaseException as error:
        raise cannot("on import", error) from None
    try:
        cls = _agent_of(module, class_name, path.name, source)
        require_act(cls, path.name)
    except InputError as error:
        raise Excluded(str(error)) from None
    try:
        require_keywords(cls, params, "param")
    except InputError as error:
        raise (BadParams if params else Excluded)(f"{path.name}: {error}") from None
    return cls
