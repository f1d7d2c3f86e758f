"""Runs a user's source file and picks the class in it."""

import codecs
import inspect
import linecache
import sys
from collections.abc import Mapping
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from arena.agent import Agent, BatchAgent
from arena.engine.players.player import END, EXPECTS, Excluded, cannot
from arena.engine.players.signatures import signature
from arena.errors import InputError, suggest
from arena.hosting.function_agent import class_of_functions

PACKAGE = "_submission"
MAIN = f"{PACKAGE}._main"


class BadParams(Excluded):
    """Raised when the params do not fit the agent, which may be the organiser's mistake."""


def run_source(name: str, filename: str, source: bytes) -> ModuleType:
    """Run `source` as module `name`. A name of our own means that `random.py` shadows nothing."""
    module = sys.modules[name] = ModuleType(name)
    module.__file__, module.__package__ = filename, name.rpartition(".")[0]
    exec(_compile(filename, source), vars(module))
    return module


@lru_cache(maxsize=1)  # for a submission that is imported once for each match
def _compile(filename: str, source: bytes) -> CodeType:
    utf16 = source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    linecache.checkcache(filename)
    return compile(
        source.decode("utf-16") if utf16 else source, filename, "exec", dont_inherit=True
    )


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
    # A class that another one extends is a helper, unless it could play by itself.
    final = [
        cls
        for cls in own
        if not any(other is not cls and issubclass(other, cls) for other in own)
        or (
            _acts(cls)
            and not inspect.isabstract(cls)
            and not cls.__name__.startswith(("_", "Base"))
        )
    ]
    if len(final) > 1:
        final = [cls for cls in final if not cls.__name__.startswith("_")] or final
    if not final:
        raise InputError(
            f"{label} defines no subclass of {kind}. "
            f"Write 'from arena import {kind}' and 'class My{kind}({kind}):'"
            + (", or just 'def act(view):'." if module.__name__ == MAIN else ".")
        )
    if len(final) > 1:
        names = [cls.__name__ for cls in final]
        raise InputError(
            f"{label} defines {' and '.join(names)}. "
            f"Pick one, as in '{label}:{names[-1]}'. In a file that you hand in, keep only one, "
            f"or start the other names with an underscore, as in '_{names[0]}'."
        )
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
            line = act.__code__.co_firstlineno
            raise InputError(f"{label} line {line}: write 'def act(self, view):'.") from None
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


def _class_of_module(module: ModuleType, label: str) -> type[Agent] | None:
    """Build an agent class from the module's `act` and other functions, if it has no such class."""
    names = vars(module)
    classes = [
        value
        for value in names.values()
        if isinstance(value, type) and issubclass(value, Agent | BatchAgent)
        if value.__module__ == module.__name__ and not value.__name__.startswith("_")
    ]
    if classes or not callable(names.get("act")):
        return None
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
    try:
        module = run_source(MAIN, str(path), path.read_bytes())
    except BaseException as error:
        raise cannot("on import", error) from None
    try:
        cls = None if class_name else _class_of_module(module, path.name)
        if not cls:
            cls = pick_class(module, (Agent, BatchAgent), class_name, path.name)
            require_act(cls, path.name)
    except InputError as error:
        raise Excluded(str(error)) from None
    try:
        require_keywords(cls, params, "param")
    except InputError as error:
        raise (BadParams if params else Excluded)(f"{path.name}: {error}") from None
    return cls
