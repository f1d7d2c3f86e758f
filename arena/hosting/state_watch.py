"""Notices when matches that share one import of a submission change anything in it.

It starts at the agent's class, and follows the variables that its code mentions. So it covers
module variables, class attributes, default arguments, closures and cached values alike. Small
state is compared after every turn, since one match may change it and the next change it back.
"""

import copyreg
import gc
import sys
import types
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from arena.hosting.code_names import CodeNames
from arena.hosting.snapshot import ATOMS, QuickLook, Snapshot, Unreadable
from arena.hosting.state_scope import StateScope, StateShared

T = TypeVar("T")

QUICK_ITEMS = 512  # compared after every turn, smallest containers first
ITEMS_A_TURN = 32  # what comparing all other data may cost, on average
ITEMS_A_LOOK = 2000  # what any full look costs
# Python itself adds these to a module or a class when it first needs them.
_ADDED_LAZILY = {
    "__warningregistry__", "__slotnames__", "__annotations__", "__annotations_cache__",
    "__annotate__", "__annotate_func__", "_abc_impl",
}  # fmt: skip
_MISSING = object()


@dataclass
class _Namespace:
    """The variables of one of the author's modules, classes or functions."""

    prefix: str
    variables: dict[str, Any]
    is_module: bool
    before: dict[str, Any]
    followed: set[str] = field(default_factory=set)
    is_quick: bool = False

    def may_be_read(self, name: str, mentioned: bool) -> bool:
        """Say whether code may read a variable.

        Python's own records do not count, nor do a module's variables that no code mentions.
        """
        if name == "_value2member_map_":  # an enum's cache
            return False
        if str(name).startswith("__") and str(name).endswith("__"):
            return callable(self.before[name]) or isinstance(self.before[name], classmethod)
        return mentioned or not self.is_module

    def changed_name(self) -> str | None:
        now, before = self.variables, self.before
        for name in (*now, *before):
            differs = now.get(name, _MISSING) is not before.get(name, _MISSING)
            if differs and name not in _ADDED_LAZILY:
                return f"{self.prefix}{name}"
        return None


class StateWatch:
    """Compares what an agent's class can reach with what it was just after the import."""

    def __init__(self, agent: type, own_modules: Container[str]) -> None:
        self.names = CodeNames()
        self.cause = ""
        """What the submission has been seen to do that keeps its matches from sharing."""
        self._agent, self._own_modules = agent, own_modules
        self._seen: dict[int, Any] = {}
        self._namespaces: dict[int, _Namespace] = {}
        self._snapshots: dict[str, Snapshot] = {}
        self._quick, self._room = QuickLook(), QUICK_ITEMS
        self._small: list[tuple[int, Any]] = []
        self._has_caches = False
        self._size = self._turns = 0
        self.add(agent.__name__, agent)

    @property
    def sees_all_at_once(self) -> bool:
        """Whether all data is compared after every turn, so that no change in it goes unseen."""
        return not (self._has_caches or self._size)

    def add(self, label: str, value: Any) -> None:
        """Watch one more object from now on. `label` is what a message calls it."""
        known = len(self._namespaces), len(self.names.mentioned)
        self._record(label, value)
        if known != (len(self._namespaces), len(self.names.mentioned)):
            while unfollowed := [*self._unfollowed()]:
                for name, variable in unfollowed:
                    self._record(name, variable)
            self._choose_quick_namespaces()
        self._choose_quick_data()

    def add_library_variables(self, variables: Mapping[str, Any]) -> None:
        """Compare a library's variables after every turn, since the author has added to them."""
        self._quick.add(_real_dict(variables))

    def expect_cached_values(self) -> None:
        self._has_caches = True

    def after_each(self, turns: Iterable[T]) -> Iterable[T]:
        """Wrap `turns` to check the small state after each turn, and all state now and then."""
        return self._watching(turns) if self._quick or not self.sees_all_at_once else turns

    def look_quickly(self) -> None:
        """Compare only the small state. Raises `StateShared` if it has changed."""
        if self.cause or self._quick.changed():
            self.look()
            raise StateShared(StateScope.MODULES, "changes state outside self")

    def look(self) -> None:
        """Compare everything. Raises `StateShared` if anything has changed."""
        if not self.cause and (name := next(self._changed_names(), None)):
            self.cause = f"changes {name}"
        if self.cause:
            raise StateShared(StateScope.MODULES, self.cause)

    def _watching(self, turns: Iterable[T]) -> Iterator[T]:
        changed = self._quick.changed
        every = 0 if self.sees_all_at_once else (self._size + ITEMS_A_LOOK) // ITEMS_A_TURN | 1
        for turn in turns:
            yield turn
            if changed():
                self.look_quickly()
            self._turns += 1
            if every and self._turns >= every:
                self._turns = 0
                self.look()

    def _changed_names(self) -> Iterator[str]:
        for namespace in self._namespaces.values():
            if name := namespace.changed_name():
                yield name
        yield from (label for label, snapshot in self._snapshots.items() if snapshot.changed())

    def _record(self, label: str, value: Any) -> None:
        if type(value) in ATOMS:
            return
        if label not in self._snapshots:
            self._snapshots[label] = Snapshot(self._seen, self._follow_code, self._is_library)
        snapshot = self._snapshots[label]
        size = snapshot.size
        try:
            self._small += snapshot.add(value)
            self._size += snapshot.size - size
        except Unreadable as error:
            self.cause = self.cause or f"keeps a {error} in {label}, whose state cannot be read"

    def _unfollowed(self) -> Iterator[tuple[str, Any]]:
        """Yield the variables that the code can reach and that are not yet recorded."""
        mentioned, reads_any = self.names.mentioned, self.names.reads_any
        for each in self._namespaces.values():
            for name in [name for name in each.before if name not in each.followed]:
                if each.may_be_read(name, reads_any or name in mentioned):
                    each.followed.add(name)
                    yield f"{each.prefix}{name}", each.before[name]

    def _choose_quick_namespaces(self) -> None:
        """Add to the quick look each namespace with a variable that some code may assign to.

        No other variable can change and then change back.
        """
        names = self.names
        for each in self._namespaces.values():
            if not each.is_quick and (names.assigns_any or names.assigned & each.before.keys()):
                if each.is_module:
                    each.variables.setdefault("__warningregistry__", {})
                each.is_quick = True
                self._quick.add(each.variables)

    def _choose_quick_data(self) -> None:
        """Add the smallest new containers to the quick look, up to `QUICK_ITEMS` in all."""
        found, self._small = self._small, []
        for size, value in sorted(found, key=lambda item: item[0]):
            if size < self._room:
                self._room -= size + 1
                self._quick.add(value)
            else:
                self._size += size + 1

    def _follow_code(self, value: Any) -> list[Any]:
        """Note the variables of a function, class or module. Return any other data behind it."""
        if isinstance(value, types.FunctionType):
            return self._follow_function(value)
        if isinstance(value, types.BuiltinFunctionType):
            return [value.__self__]
        if self._is_library(value):
            return []
        if isinstance(value, types.ModuleType):
            self._note("", vars(value), is_module=True)
            return []
        if isinstance(value, type):
            with suppress(Exception):  # copying an instance would add this to the class
                copyreg._slotnames(value)  # type: ignore[attr-defined]
            self._note(f"{value.__name__}.", _real_dict(vars(value)), is_module=False)
            return [*value.__bases__, type(value)]
        return [vars(value)]  # a cached function, whose values are added as they are made

    def _follow_function(self, function: types.FunctionType) -> list[Any]:
        home = function.__globals__
        module = sys.modules.get(str(home.get("__name__")))
        if not (module and vars(module) is home and self._is_library(module)):
            self.names.add(function.__code__)
            self._note("", home, is_module=True)
            self._note(f"{function.__name__}.", vars(function), is_module=False)
        elif "<locals>" not in function.__code__.co_qualname or module.__name__.startswith(
            "arena."
        ):
            return []  # library code, unless a decorator made it around the author's
        cells = [
            cell
            for name, cell in zip(
                function.__code__.co_freevars, function.__closure__ or (), strict=True
            )
            if name not in ("__class__", "dispatch_cache")  # the latter is singledispatch's
        ]
        return [function.__defaults__, *(function.__kwdefaults__ or {}).values(), *cells]

    def _note(self, prefix: str, variables: dict[str, Any], is_module: bool) -> None:
        if id(variables) not in self._namespaces:
            self._seen[id(variables)] = variables
            self._namespaces[id(variables)] = _Namespace(
                prefix, variables, is_module, variables.copy()
            )

    def _is_library(self, value: Any) -> bool:
        """Say whether a module, class or cached function is a library's, shared by all imports."""
        if isinstance(value, types.ModuleType):
            name = vars(value).get("__name__")
            return sys.modules.get(str(name)) is value and name not in self._own_modules
        name = str(getattr(value, "__module__", ""))
        known = name.partition(".")[0] in sys.modules
        return value is not self._agent and known and name not in self._own_modules


def _real_dict(variables: Mapping[str, Any]) -> Any:
    """Return the dict behind the read-only view that a class or `os.environ` gives of it."""
    if isinstance(variables, types.MappingProxyType):
        return gc.get_referents(variables)[0]
    return getattr(variables, "_data", variables)
