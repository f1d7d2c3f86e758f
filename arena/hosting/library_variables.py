"""The variables that a submission adds outside its own modules, as in `builtins.seen = []`."""

import builtins
import os
import sys
from collections import ChainMap
from collections.abc import Iterator, Mapping
from itertools import islice
from types import ModuleType
from typing import Any, ClassVar, NamedTuple

from arena.agent import Agent
from arena.hosting.agent_copy import HOME_VARIABLES, modules_after
from arena.hosting.snapshot import CODE


class _Owner(NamedTuple):
    """A library's module, the class `Agent` or the environment, with the names that it had."""

    label: str
    target: Any
    variables: Mapping[str, Any]
    original: set[str]


class AddedVariable(NamedTuple):
    """A variable that the submission has added to a library, to `Agent` or to the environment."""

    owner: _Owner
    name: str
    value: Any

    @property
    def label(self) -> str:
        return f"{self.owner.label}.{self.name}"


class LibraryVariables:
    """Finds the variables that a submission adds. Make it before the import, and `narrow` after."""

    _known: ClassVar[tuple[int, dict[int, int]]] = 0, {}  # a count of modules, and their sizes

    @classmethod
    def prepare(cls) -> None:
        """Measure the libraries once, for all the processes that will be forked from this one."""
        cls._known = len(sys.modules), _sizes_after(0)

    def __init__(self) -> None:
        count, sizes = self._known
        self._sizes = ChainMap(_sizes_after(count), sizes)
        self._environment = {*os.environ, *HOME_VARIABLES}
        self._owners: list[_Owner] = []
        self._mentioned: set[str] = set()

    def narrow(self, mentioned: set[str], modules: list[ModuleType]) -> None:
        """Look only for `mentioned` names, and only in the libraries that the author uses."""
        self._mentioned = mentioned
        named = [sys.modules[name] for name in mentioned & sys.modules.keys()]
        used = [module for module in (builtins, *named, *modules) if type(module) is ModuleType]
        targets: list[Any] = [*dict.fromkeys(used), Agent]
        for target in targets:
            variables = vars(target)
            original = {*islice(variables, self._sizes.get(id(target)))}  # a dict keeps its order
            self._owners.append(_Owner(target.__name__, target, variables, original))
        if "environ" in mentioned:
            self._owners.append(_Owner("os.environ", os.environ, os.environ, self._environment))

    def added(self) -> Iterator[AddedVariable]:
        for owner in self._owners:
            if owner.target is os.environ or len(owner.variables) != len(owner.original):
                for name in sorted((owner.variables.keys() - owner.original) & self._mentioned):
                    # A library may add its own modules and functions on first use.
                    if not isinstance(value := owner.variables[name], CODE):
                        yield AddedVariable(owner, name, value)


def _sizes_after(count: int) -> dict[int, int]:
    """Return by id how many variables `Agent` has, and each module after the first `count`."""
    modules = [module for _, module in modules_after(count) if type(module) is ModuleType]
    return {id(target): len(vars(target)) for target in (*modules, Agent)}


class OwnVariables:
    """A context in which the libraries hold the variables that one import has added to them."""

    def __init__(self, finder: LibraryVariables) -> None:
        self._finder = finder
        self._taken: list[AddedVariable] = []

    def __enter__(self) -> None:
        for owner, name, value in self._taken:
            if owner.target is os.environ:
                os.environ[name] = value
            else:
                setattr(owner.target, name, value)

    def __exit__(self, *error: object) -> None:
        self._taken = [*self._finder.added()]
        for owner, name, _ in self._taken:
            if owner.target is os.environ:
                del os.environ[name]
            else:
                delattr(owner.target, name)
