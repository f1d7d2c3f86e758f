"""Trusted classes: entry points, `module:Class`, and classes handed over in Python."""

import hashlib
import importlib
import inspect
import pickletools
import re
import secrets
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

import cloudpickle

from arena.agent import Agent
from arena.engine.players.player import explain
from arena.errors import InputError, suggest
from arena.hosting.axelrod_agent import player_base
from arena.hosting.code_pickler import pickle_with_code
from arena.hosting.function_agent import FunctionAgent
from arena.hosting.loading import pick_class
from arena.text import canonical
from arena.uploads.sources import imported_names

HOUSE = "arena_agents"
HOUSE_HASH_LENGTH = 40  # in a store, a longer one is of all house agents together
# Parsing all of the house agents would add a twentieth to a short run.
_RELATIVE_IMPORT = re.compile(r"^ *from (\.[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


@cache
def registry(group: str) -> dict[str, EntryPoint]:
    """Return the entry points of `arena.agents` or `arena.games`, by name."""
    points = sorted(entry_points(group=group), key=lambda point: point.name)
    return {canonical(point.name): point for point in points}


def house_code(name: str) -> list[bytes]:
    """Return the source files of a house agent's module or package."""
    path = Path(inspect.getfile(registry("arena.agents")[name].load()))
    files = sorted(path.parent.glob("*.py")) if path.name == "__init__.py" else [path]
    return [file.read_bytes() for file in files]


def split_use(use: str) -> tuple[str, str | None]:
    """Split 'bot.py:Class' into its two parts. The colon of a Windows drive is not a separator."""
    source, colon, name = use.strip().rpartition(":")
    return (source, name) if colon and source and name.isidentifier() else (use.strip(), None)


def find_class(use: str, group: str, bases: tuple[type, ...]) -> Any:
    """Import and return the installed class that `use` names."""
    point = registry(group).get(canonical(use))
    module, name = (point.module, point.attr) if point else split_use(use)
    if not point and not name:
        kind = bases[0].__name__.lower()
        raise InputError(
            f"unknown {kind} {use!r}. {suggest(canonical(use), registry(group))} "
            "Your own code is given as 'file.py' or 'module:Class'."
        )
    try:
        loaded = importlib.import_module(module)
        players = player_base() if Agent in bases else ()
        if players and (module == "axelrod" or _is_a(getattr(loaded, name or "", None), players)):
            return pick_class(loaded, players, name, module)
        return pick_class(loaded, bases, name, module)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(
            f"cannot import {module!r}: {explain(error)[0]}. Install it, or give its file's path."
        ) from None


def _is_a(value: object, bases: tuple[type, ...]) -> bool:
    return isinstance(value, type) and issubclass(value, bases)


def importable(module: str) -> bool:
    """Say whether a new process could import this module by its name."""
    top = module.partition(".")[0]
    return top != "__main__" and any(finder.find_spec(top, None) for finder in sys.meta_path)


def source_hash(cls: type) -> str:
    """Return a hash that changes with the code of a class, or of its package."""
    digest = hashlib.sha256(f"{cls.__module__}:{cls.__qualname__}".encode())
    made_here = "<locals>" in cls.__qualname__ or issubclass(cls, FunctionAgent)
    if made_here or not importable(cls.__module__):
        return value_hash(cls)
    for name in sorted({base.__module__.partition(".")[0] for base in cls.__mro__}):
        if name == "arena" or name in sys.stdlib_module_names:
            continue
        digest.update(_house_code(cls) if name == HOUSE else _package_code(name))
    if cls.__module__.startswith(f"{HOUSE}."):  # house agents import nothing of the user's
        return digest.hexdigest()[:HOUSE_HASH_LENGTH]
    digest.update(_local_code([cls.__module__]))
    return digest.hexdigest()


def _package_code(name: str) -> bytes:
    top = sys.modules[name]
    files = [file for root in getattr(top, "__path__", []) for file in Path(root).rglob("*.py")]
    files = sorted(files) or [Path(top.__file__ or "")]
    return b"".join(file.read_bytes() for file in files if file.is_file())


def _house_code(cls: type) -> bytes:
    """Return the source of the house modules that the class uses.

    Other modules are left out, so that an edit to one agent does not change the others' hashes.
    """
    waiting = [base.__module__ for base in cls.__mro__ if base.__module__.startswith(f"{HOUSE}.")]
    sources: dict[str, bytes] = {}
    while waiting:
        if (name := waiting.pop()) not in sources:
            sources[name], imported = _house_module(name)
            waiting += imported
    return b"".join(source for _, source in sorted(sources.items()))


def house_imports_of(names: Iterable[str]) -> set[str]:
    """Return the modules that the named house modules import, outside their own packages.

    Only modules that a house agent loads are looked at, so the names may be untrusted.
    """
    for point in registry("arena.agents").values():
        if point.module.startswith(f"{HOUSE}."):
            point.load()
    return {
        imported
        for name in names
        if name.startswith(f"{HOUSE}.") and name in sys.modules
        for imported in _house_module(name)[1]
        if imported.split(".")[:2] != name.split(".")[:2]
    }


@cache
def _house_module(name: str) -> tuple[bytes, list[str]]:
    """Return a house module's source, and the house modules that it imports (always relatively)."""
    module = importlib.import_module(name)
    source, imported = Path(module.__file__ or "").read_bytes().replace(b"\r\n", b"\n"), []
    for relative, names in _RELATIVE_IMPORT.findall(source.decode()):
        parent = resolve_name(relative, module.__package__)
        imported += [parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))]
    return source, [each for each in imported if each in sys.modules]


def value_hash(value: object) -> str:
    """Hash an object made in this program, with all that it refers to."""
    try:
        pickled = dumps(value, modules_of([value]))
    except Exception:
        return secrets.token_hex(32)  # it cannot be compared, so its matches are never reused
    # cloudpickle gives each class a random id, which says nothing about its code.
    stable = re.sub(rb"\x8c\x20[0-9a-f]{32}", b"", pickled)
    named = [arg for _, arg, _ in pickletools.genops(pickled) if isinstance(arg, str)]
    return hashlib.sha256(stable + _local_code(named)).hexdigest()


def _local_code(names: list[str]) -> bytes:
    """Return the source of the user's own modules among `names`, and of those that they import."""
    sources: dict[str, bytes] = {}
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        file = getattr(sys.modules.get(name), "__file__", None) or ""
        ours = name.partition(".")[0] in ("__main__", "arena", *sys.stdlib_module_names)
        if file.endswith(".py") and "-packages" not in file and not ours and name not in sources:
            sources[name] = Path(file).read_bytes() if Path(file).is_file() else b""
            waiting += imported_names(sources[name])
    return b"".join(source for _, source in sorted(sources.items()))


def modules_of(values: Iterable[object]) -> set[str]:
    """Return the names of the modules that define the classes among `values`, and their bases."""
    return {base.__module__ for cls in values if isinstance(cls, type) for base in cls.__mro__}


def dumps(value: object, names: Iterable[str]) -> bytes:
    """Pickle `value`, with the code of those named modules that no other process could import."""
    modules = [sys.modules[name] for name in sys.modules.keys() & names if not importable(name)]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return pickle_with_code(value)
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
