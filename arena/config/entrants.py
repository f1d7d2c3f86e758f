"""Cursor [[agents]] entries and `--agent` options into named entrants."""

import os
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from arena.agent import Agent, BatchAgent
from arena.config.origin import Origin
from arena.config.settings import MAX_ENTRANTS, AgentEntry
from arena.entrants import installed
from arena.entrants.entrant import Entrant, Submission
from arena.entrants.loading import require_act
from arena.entrants.options import checked_options
from arena.entrants.submissions import MAX_NAME, find_file, find_many
from arena.errors import InputError, suggest
from arena.text import canonical, printable, respell

BASES = (Agent, BatchAgent)


class _Request(NamedTuple):
    """An entry, with where it was asked for."""

    entry: AgentEntry
    origin: Origin
    keys: tuple[str | int, ...]  # empty for an agent that is not from the config
    one_author: bool = False

    def path(self) -> Path | None:
        """Where the code is, if it is given by path."""
        use = self.entry.use
        if isinstance(use, os.PathLike):
            use = os.fspath(use)
        elif not isinstance(use, str) or canonical(use) in installed.registry("arena.agents"):
            return None
        source, class_name = installed.split_use(use)
        path = self.origin.resolve(source)
        if not os.path.exists(path) and os.path.exists(f"{path}.py") and not class_name:  # noqa: PTH110
            raise InputError(f"cannot use {source}: no such file. Did you mean '{source}.py'?")
        looks_like = source.lower().endswith((".py", ".zip")) or "/" in source or "\\" in source
        return path if looks_like or (source and not class_name and os.path.exists(path)) else None  # noqa: PTH110


def build_entrants(
    entries: Sequence[AgentEntry],
    origin: Origin,
    extra: Sequence[Any] = (),
    trust: bool = False,
    one_author: bool = False,
) -> list[Entrant]:
    """All entrants, by name. `extra` holds paths, house names or classes."""
    requests = [_Request(entry, origin, ("agents", index)) for index, entry in enumerate(entries)]
    requests += [
        _Request(AgentEntry(use=use), Origin("added agent"), (), one_author) for use in extra
    ]
    rivals = set()
    for request in requests:
        with suppress(InputError):
            rivals.add(request.path())
    named: dict[str, Entrant] = {}
    renamable = []
    for request in requests:
        with request.origin.at(*request.keys, among=["use", "name", "copies"]):
            for entrant in _entrants(request, rivals - {None}, trust):  # type: ignore[arg-type]
                if request.keys and entrant.place:
                    _enter(entrant, named)
                else:
                    renamable.append(entrant)
                if len(named) + len(renamable) > MAX_ENTRANTS:
                    raise InputError(f"there are over {MAX_ENTRANTS:,} entrants. Enter fewer.")
    # Authors do not know each other's names, so a clash here must not stop the tournament.
    for entrant in sorted(renamable, key=lambda entrant: (entrant.name, entrant.use)):
        twin = named.get(entrant.name)
        if twin and (twin.use, twin.source_hash) != (entrant.use, entrant.source_hash):
            taken = named.keys() | {other.name for other in renamable}
            name = next(new for n in count(2) if (new := f"{entrant.name}-{n}") not in taken)
            entrant = replace(entrant, name=name)
        with origin.at():
            _enter(entrant, named)
    return [named[name] for name in sorted(named)]


def find_challengers(
    wanted: Sequence[str] | None, entrants: Sequence[Entrant], origin: Origin
) -> list[str] | None:
    if wanted is None:
        return None
    names = [entrant.name for entrant in entrants]
    found = {respell(name, names) for name in wanted}
    for name in sorted(found.difference(names)):
        message = f"challengers names {name!r}, which is not an entrant. {suggest(name, names)}"
        raise origin.error(message, "challengers")
    if not found:
        raise origin.error("challengers is empty. Name one, or remove it.", "challengers")
    return sorted(found)


def _enter(entrant: Entrant, named: dict[str, Entrant]) -> None:
    if entrant.name in named:
        raise InputError(
            f"duplicate name: two entrants are called {entrant.name!r}. "
            'Give one of them name = "...", or use copies = 2.'
        )
    named[entrant.name] = entrant


def _entrants(request: _Request, rivals: Collection[Path], trust: bool) -> Iterator[Entrant]:
    entry, place = request.entry, request.origin.place(*request.keys)
    if path := request.path():
        submissions = _submissions(path, request, rivals)
        found = [
            Entrant(code.name, code.label, entry.params, code, code.source_hash, not trust)
            for code in submissions
        ]
        if len(found) == 1:
            found = [replace(found[0], place=place)]
        elif entry.name:
            raise InputError(f"name is for one agent, but {path.name} holds several. Remove it.")
    else:
        found = [replace(_installed(entry), place=place)]
    for entrant in found:
        name = entrant.name if entry.name is None else _checked_name(entry.name)
        for copy in range(1, entry.copies + 1):
            yield replace(entrant, name=f"{name}-{copy}" if entry.copies > 1 else name)


def _submissions(path: Path, request: _Request, rivals: Collection[Path]) -> list[Submission]:
    source, class_name = installed.split_use(os.fspath(request.entry.use))
    try:
        if not path.exists():
            near = [other.name for other in path.parent.glob("*") if other.suffix == path.suffix]
            hint = suggest(path.name, near)
            hint = (
                hint if hint.startswith("Did") else "A path in a config is relative to the config."
            )
            raise InputError(f"cannot use {source}: no such file or folder. {hint}")
        if path.is_dir() or path.suffix.lower() == ".zip":
            return [
                replace(found, class_name=class_name)
                for found in find_many(path, request.one_author)
            ]
        if path.suffix.lower() != ".py":
            raise InputError(f"cannot use {source}. Give a .py file, a folder or a .zip.")
        return [find_file(path, class_name, rivals)]
    except OSError as error:
        raise InputError(f"cannot use {source}: {error.strerror}.") from None


def _installed(entry: AgentEntry) -> Entrant:
    use = entry.use
    if isinstance(use, type) and issubclass(use, BASES):
        cls, name, use = use, use.__name__, f"{use.__module__}:{use.__qualname__}"
    elif isinstance(use, str):
        cls = installed.find_class(use, "arena.agents", BASES)
        house = canonical(use) in installed.registry("arena.agents")
        name, use = (canonical(use),) * 2 if house else (cls.__name__, use)
    elif isinstance(use, BASES):
        raise InputError(f"give the class {type(use).__name__} itself, not an instance of it.")
    else:
        raise InputError(
            f"use must be a name or path in quotes, or a subclass of Agent, not {use!r}."
        )
    require_act(cls, name)
    params = checked_options(cls, entry.params, "param")
    return Entrant(name, use, params, cls, installed.source_hash(cls))


def _checked_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name.strip().replace("\u00a0", " "))
    if not 0 < len(name) <= MAX_NAME:
        raise InputError(f"name must have 1 to {MAX_NAME} characters.")
    return printable(name).replace("\n", "\\n")
