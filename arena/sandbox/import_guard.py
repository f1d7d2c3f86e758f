"""What a submission may import, and the guard that its process sets up for that."""

import builtins
import importlib
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from arena.engine.players.player import Refused
from arena.hosting.loading import PACKAGE

HOUSE = "arena_agents"
ALWAYS = frozenset({"arena", "numpy", "scipy", "__main__", PACKAGE, *sys.stdlib_module_names})


class ImportRules(NamedTuple):
    """A config's `house_imports` and `packages`."""

    house_imports: bool = True
    packages: tuple[str, ...] | None = None

    @property
    def in_use(self) -> dict[str, Any]:
        """The rules that forbid something, as keys of a config."""
        house = {} if self.house_imports else {"house_imports": False}
        return house | ({} if self.packages is None else {"packages": [*self.packages]})


class ImportNotAllowed(Refused, ModuleNotFoundError):
    """Raised for a forbidden import. An agent that can do without the module may catch it."""

    __module__ = "arena"  # as the author's traceback shows it


def house_folders() -> list[str]:
    """Return the house agents' folders, without importing them."""
    spec = find_spec(HOUSE)
    return [*((spec and spec.submodule_search_locations) or ())]


def guard_imports(house_imports: bool, modules: frozenset[str] | None, scratch: Path) -> None:
    """Refuse forbidden imports from now on. `modules` are those of the course's packages.

    This gives the author a clear message. It is `confine` that hides the house agents' files.
    """
    if not house_imports:
        sys.meta_path.insert(0, _NoHouseAgents())
    if modules is not None:
        _allow_only({*ALWAYS, *modules, HOUSE}, str(scratch))


class _NoHouseAgents:
    """A finder of modules that refuses the house agents, whoever asks for them."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name.partition(".")[0] == HOUSE:
            raise ImportNotAllowed(
                f"this course does not let an agent use {HOUSE}, the house agents "
                "(house_imports = false). Write your own. solver_mix still works",
                name=name,
            )


def _allow_only(allowed: set[str], scratch: str) -> None:
    """Check each import that the author's own code makes. A package's imports are its own affair.

    A finder would not do, since it is not asked for a module that is already loaded.
    """
    plain_import: Callable[..., Any] = builtins.__import__
    plain_import_module = importlib.import_module

    def require(name: str) -> None:
        top = name.partition(".")[0]
        if not top or top in allowed or not sys._getframe(2).f_code.co_filename.startswith(scratch):
            return
        if not _is_own(top, scratch):
            raise ImportNotAllowed(
                f"the course lacks the package {top!r}, and the submission has no module of that "
                "name. Remove the import, or ask the teacher to add it to packages",
                name=top,
            )
        allowed.add(top)

    def checked_import(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        # Compiled code, such as pickle's, gives an empty list, and has no frame of its own.
        if not (level or (fromlist == [] and name in sys.modules)):
            require(name)
        return plain_import(name, globals, locals, fromlist, level)

    def import_module(name: str, package: str | None = None) -> Any:
        require(name)
        return plain_import_module(name, package)

    vars(builtins)["__import__"], importlib.import_module = checked_import, import_module


def _is_own(name: str, scratch: str) -> bool:
    """Say whether a top-level module is among the submission's files, or was made in memory."""
    if name in sys.modules:
        names = getattr(sys.modules[name], "__dict__", {})
        places = [names.get("__file__"), *names.get("__path__", ())]
    elif spec := find_spec(name):
        places = [spec.origin, *(spec.submodule_search_locations or ())]
    else:
        return False
    return all(Path(place).absolute().is_relative_to(scratch) for place in places if place)
