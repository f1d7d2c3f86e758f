"""Records all that can be reached from some objects, to tell later whether any of it changed.

It follows the garbage collector's references, which runs none of the author's code. Arrays are
compared by a checksum. So are the pickles of other packages' objects, such as a fitted model.
"""

import collections
import functools
import gc
import io
import mmap
import operator
import pickle
import re
import sys
import threading
import types
import zlib
from array import array
from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

import numpy as np

# Instances of these types never change, and refer to nothing that does.
ATOMS: frozenset[type] = frozenset({str, bytes, int, bool, float, complex, range, types.NoneType})
SMALL = 256  # items
_BYTES_AN_ITEM, _ITEMS_AN_OBJECT = 32, 200  # which take about as long to compare
_SLICE = 10_000  # objects are explored so many at a time, which keeps the memory low

_IMMUTABLE = frozenset({tuple, frozenset})
_PLAIN = _IMMUTABLE | {dict, list, set}
_LOCKS = (type(threading.Lock()), type(threading.RLock()))
_CONSTANT: tuple[type, ...] = (
    *ATOMS, types.EllipsisType, re.Pattern, types.CodeType, types.GetSetDescriptorType,
    types.MemberDescriptorType, types.GenericAlias, types.UnionType, types.MethodDescriptorType,
    types.WrapperDescriptorType, np.generic, np.dtype, np.ufunc, operator.itemgetter,
    operator.attrgetter, *_LOCKS,
    type(vars(collections.namedtuple("Pair", "first second"))["first"]),
)  # fmt: skip
# Objects of these packages are plain values, or hold records that do not affect an agent's play.
_CONSTANT_PACKAGES = frozenset({
    "typing", "annotationlib", "logging", "pathlib", "_abc", "dataclasses", "_frozen_importlib",
    "_frozen_importlib_external", "inspect", "decimal", "datetime", "__future__",
})  # fmt: skip
# The garbage collector's references show the whole state of these types.
_TRANSPARENT = {
    *_PLAIN, object, property, staticmethod, classmethod, collections.deque,
    collections.defaultdict, collections.OrderedDict, functools.partial, types.MethodType,
    types.CellType, types.MappingProxyType, types.SimpleNamespace, types.MethodWrapperType,
}  # fmt: skip
# Reading these types changes their counters or caches, but never their answers. Each is listed with
# the attributes that hold its real state.
_SELF_COUNTING = {
    ("sklearn", "KDTree"): (), ("sklearn", "BallTree"): (), ("numpy", "NpzFile"): (),
    ("scipy", "rv_generic"): ("random_state",), ("scipy", "rv_frozen"): ("random_state",),
    ("pandas", "GroupBy"): ("obj",), ("arena", "MatchState"): (),
    ("mpmath", "MPContext"): ("prec",), ("mpmath", "_constant"): (),
}  # fmt: skip
_BUFFERS = (np.ndarray, bytearray, array, mmap.mmap)
_CACHE = type(functools.cache(len))
CODE = (types.FunctionType, types.BuiltinFunctionType, types.ModuleType, type, _CACHE)
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8  # from CPython's object.h
_SEPARATOR = (object(),)  # so that an item cannot move unseen from one container to the next


class Unreadable(Exception):
    """Raised when an object hides its state, as an open database does. The argument is its type."""


class Snapshot:
    """The state of some objects at the moment when each was added."""

    def __init__(
        self,
        seen: dict[int, Any],
        follow_code: Callable[[Any], Iterable[Any]],
        is_library: Callable[[Any], bool],
    ) -> None:
        """Start an empty snapshot. `seen` holds, by id, what any snapshot covers already.

        `follow_code` is given each function, class and module, and returns the data behind it.
        """
        self._seen, self._follow_code, self._is_library = seen, follow_code, is_library
        self._containers: list[Any] = []
        self._references: list[Any] = []
        self._sized: list[Any] = []
        self._sizes: list[int] = []
        self._dicts: list[Any] = []
        self._keys: list[Any] = []
        self._summed: list[tuple[Callable[[Any], int], Any, int]] = []
        self._small: list[tuple[int, Any]] = []
        self.size = 0
        """Roughly how many items a comparison takes, besides those that `add` has returned."""

    def add(self, root: Any) -> list[tuple[int, Any]]:
        """Record `root` and all that it refers to. Raises `Unreadable`.

        Return the containers and arrays in it that are cheap to compare, each after its size.
        """
        waiting, self._small = [([root], True)], []
        while waiting:
            values, in_small = waiting.pop()
            if len(values) > _SLICE:
                waiting += [(values[n : n + _SLICE], False) for n in range(0, len(values), _SLICE)]
            elif in_small:
                for value in values:
                    found = self._add_one(value, in_small=True)
                    waiting.append((_without_atoms(found), len(found) <= SMALL))
            elif values:
                found = self._add_plain([value for value in values if type(value) in _PLAIN])
                for value in values:
                    if type(value) not in _PLAIN:
                        found += self._add_one(value, in_small=False)
                waiting.append((_without_atoms(found), False))
        return self._small

    def changed(self) -> bool:
        references = gc.get_referents(*self._containers)
        keys = [*chain.from_iterable(map(dict.keys, self._dicts))]
        try:
            return (
                not _identical(references, self._references)
                or not _identical(keys, self._keys)
                or [*map(len, self._sized)] != self._sizes
                or any(checksum(value) != before for checksum, value, before in self._summed)
            )
        except (Unreadable, ValueError):  # it could be read before
            return True

    def _add_plain(self, values: list[Any]) -> list[Any]:
        """Record many built-in containers at once. Return what they refer to."""
        found = gc.get_referents(*values)
        if not ATOMS.issuperset(map(type, found)):  # only then can they form a cycle
            new = {id(value): value for value in values if id(value) not in self._seen}
            self._seen.update(new)
            values = [*new.values()]
            found = gc.get_referents(*values)
        mutable = [value for value in values if type(value) not in _IMMUTABLE]
        self._keep(mutable, [value for value in mutable if type(value) is dict])
        self._sized += mutable
        self._sizes += map(len, mutable)
        self.size += len(found) + len(mutable) if mutable else 0
        return found

    def _add_one(self, value: Any, in_small: bool) -> list[Any]:
        """Record one object. Return what it refers to."""
        kind = type(value)
        if _is_constant(kind) or id(value) in self._seen:
            return []
        self._seen[id(value)] = value
        if issubclass(kind, CODE):
            return [*self._follow_code(value)]
        if issubclass(kind, io.IOBase):
            self.size += 1
            return self._sum(_position, value)
        if issubclass(kind, _BUFFERS) and not (
            isinstance(value, np.ndarray) and value.dtype.hasobject
        ):
            if in_small and isinstance(value, np.ndarray) and value.size <= SMALL:
                self._small.append((value.size, value))
            else:
                self.size += memoryview(_as_bytes(value)).nbytes // _BYTES_AN_ITEM + 1
            return self._sum(_checksum, value)
        if issubclass(kind, threading.local):
            return [vars(value)]
        if (parts := _real_state(value)) is not None:
            return parts
        transparent = _native_base(kind) in _TRANSPARENT
        of_a_package = self._is_library(kind) and _package(kind) not in sys.stdlib_module_names
        if of_a_package or not transparent:
            try:
                return self._add_pickled(value)
            except Unreadable:
                if not transparent:
                    raise
        return self._add_container(value, in_small) + [kind] * (kind not in _PLAIN)

    def _add_container(self, value: Any, in_small: bool) -> list[Any]:
        own = _attributes(value)  # Python makes this dict on first use, which is no change
        found = gc.get_referents(value) + [own] * (own is not None)
        if type(value) not in _IMMUTABLE:
            self._keep([value, _SEPARATOR], [value] * isinstance(value, dict))
            if in_small and len(found) <= SMALL:
                self._small.append((len(found), value))
            else:
                self.size += len(found) + 1
        return found

    def _add_pickled(self, value: Any) -> list[Any]:
        pickler = _SummingPickler(value)
        self._summed.append((lambda each: _SummingPickler(each).checksum, value, pickler.checksum))
        self.size += pickler.size
        return pickler.code

    def _sum(self, checksum: Callable[[Any], int], value: Any) -> list[Any]:
        self._summed.append((checksum, value, checksum(value)))
        return []

    def _keep(self, containers: list[Any], dicts: list[Any]) -> None:
        self._containers += containers
        self._references += gc.get_referents(*containers)
        self._dicts += dicts  # the collector skips keys that are strings
        self._keys += chain.from_iterable(map(dict.keys, dicts))


class QuickLook:
    """Compares a few small containers and arrays, quickly enough to do so after every turn."""

    def __init__(self) -> None:
        self._containers: list[Any] = []
        self._references: list[Any] = []
        self._arrays: list[Any] = []
        self._contents: list[bytes] = []

    def __bool__(self) -> bool:
        return bool(self._containers or self._arrays)

    def add(self, value: Any) -> None:
        if isinstance(value, np.ndarray):
            self._arrays.append(value)
            self._contents.append(np.ndarray.tobytes(value))
        else:
            self._containers += (value, _SEPARATOR)
            self._references += gc.get_referents(value, _SEPARATOR)

    def changed(self) -> bool:
        try:
            if gc.get_referents(*self._containers) != self._references:
                return True
        except Exception:  # two items were not the same object, and cannot be compared
            return True
        return bool(self._arrays) and [*map(np.ndarray.tobytes, self._arrays)] != self._contents


class _SummingPickler(pickle.Pickler):
    """Checksums a pickle without keeping it. Code, locks and files count as a name or a number."""

    def __init__(self, value: Any) -> None:
        super().__init__(self, protocol=5)
        self.checksum = self.size = 0
        self.code: list[Any] = []
        """The functions and classes that the value refers to."""
        try:
            self.dump(value)
        except Exception:
            raise Unreadable(type(value).__name__) from None

    def write(self, data: Any) -> None:
        whole = data.raw() if isinstance(data, pickle.PickleBuffer) else data
        self.checksum = zlib.crc32(whole, self.checksum)
        self.size += len(whole) // _BYTES_AN_ITEM

    def reducer_override(self, value: Any) -> Any:
        self.size += _ITEMS_AN_OBJECT
        if isinstance(value, io.IOBase):
            return str, (_position(value),)
        if isinstance(value, CODE) and value is not str:
            self.code.append(value)
            return str, (str(getattr(value, "__name__", "")),)
        if isinstance(value, _LOCKS):
            return str, ()
        if (parts := _real_state(value)) is not None:
            return str, tuple(parts)
        return NotImplemented


def _real_state(value: Any) -> list[Any] | None:
    """For an object that keeps counters or caches as it is read, return the rest of its state."""
    for base in type(value).__mro__:
        if (names := _SELF_COUNTING.get((_package(base), base.__name__))) is not None:
            return [getattr(value, name) for name in names]
    return None


def _as_bytes(buffer: Any) -> Any:
    return (
        np.asarray(buffer).ravel("K").view(np.uint8) if isinstance(buffer, np.ndarray) else buffer
    )


def _checksum(buffer: Any) -> int:
    return zlib.crc32(_as_bytes(buffer))


def _position(file: Any) -> int:
    """Return how far a file has been read or written. A closed file or a terminal gives -1."""
    if file.closed or not file.seekable():
        return -1
    try:
        return int(file.tell())
    except OSError:  # a loop is reading its lines
        raise Unreadable("open file") from None


def _without_atoms(values: list[Any]) -> list[Any]:
    if ATOMS.issuperset(map(type, values)):
        return []
    return [value for value in values if type(value) not in ATOMS]


def _identical(first: list[Any], second: list[Any]) -> bool:
    return len(first) == len(second) and all(map(operator.is_, first, second))


def _attributes(value: Any) -> Any:
    try:
        return None if type(value) in _PLAIN else object.__getattribute__(value, "__dict__")
    except AttributeError:
        return None


def _package(kind: type) -> str:
    return str(kind.__module__).partition(".")[0]


def _is_constant(kind: type) -> bool:
    return issubclass(kind, _CONSTANT) or _package(kind) in _CONSTANT_PACKAGES


def _native_base(kind: type) -> type:
    """Return the nearest of its bases that is not written in Python."""
    return next(
        base
        for base in kind.__mro__
        if base.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) != _HEAP_TYPE
        or isinstance(vars(base).get("__new__"), types.BuiltinFunctionType)
    )
