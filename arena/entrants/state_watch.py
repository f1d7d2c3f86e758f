"""Notices when anything that a submission's modules can reach has changed.

It follows the garbage collector's references, so it sees module variables, class attributes,
default arguments and closures alike, and runs none of the author's code. It may raise a false
alarm, which costs only a closer look.
"""

import builtins
import collections
import functools
import gc
import math
import operator
import os
import re
import sys
import time
import types
import zlib
from array import array
from collections.abc import Mapping
from typing import Any

import numpy as np

from arena.agent import Agent

MAX_REFERENCES = 50_000  # more take too long to follow, so they count as changed
LOOK_SHARE = 0.03  # of the time, at most

# All state of these is in their references. Any other native type, such as an iterator, a random
# generator or an open file, could change unseen.
_TRANSPARENT = {
    *(object, type, dict, list, tuple, set, frozenset, property, staticmethod, classmethod),
    *(collections.deque, collections.defaultdict, collections.OrderedDict, functools.partial),
    *(types.FunctionType, types.BuiltinFunctionType, types.MethodType, types.CellType),
    *(types.ModuleType, types.MappingProxyType, types.SimpleNamespace, types.MethodWrapperType),
    type(functools.cache(len)),
}
_CONSTANT = (
    *(str, bytes, int, float, complex, range, types.NoneType, types.EllipsisType, re.Pattern),
    *(types.CodeType, types.GetSetDescriptorType, types.MemberDescriptorType, types.GenericAlias),
    *(types.UnionType, types.MethodDescriptorType, types.WrapperDescriptorType, np.generic),
    *(np.dtype, np.ufunc, operator.itemgetter, operator.attrgetter),
    type(vars(collections.namedtuple("Pair", "first second"))["first"]),
)
# Objects of these packages keep books that no agent plays by.
_BOOKKEEPING = ("typing", "logging", "pathlib", "_abc", "dataclasses", "_frozen_importlib")
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8  # from CPython's object.h
_SEPARATOR = (object(),)  # so that an item cannot move unseen from one container to the next
# Where authors put state outside their own modules, each with the names that it had before them.
_COMMON = [
    (names, set(names))
    for names in (
        vars(builtins),
        vars(sys),
        vars(os.environ)["_data"],
        *gc.get_referents(vars(Agent)),
    )
]


class StateWatch:
    """Compares the state of `modules`, by name, with what it was when the watch was made."""

    def __init__(self, modules: Mapping[str, types.ModuleType]) -> None:
        self.changed = False
        self._own = set(modules)
        self._containers: list[object] = []
        self._buffers: list[Any] = []
        added = [
            value
            for names, ours in _COMMON
            for name, value in list(names.items())
            if name not in ours
        ]
        self._containers += [part for names, _ in _COMMON for part in (names, _SEPARATOR)]
        self._explore([*modules.values(), *added])
        self._references = gc.get_referents(*self._containers)
        self._checksums = [_checksum(buffer) for buffer in self._buffers]
        self._next_look, self._cost = 0.0, math.inf

    @property
    def due(self) -> bool:
        return not self.changed and time.perf_counter() >= self._next_look

    def look(self) -> None:
        """State may change and change back, so look often, and between two matches' turns."""
        start, references = time.perf_counter(), gc.get_referents(*self._containers)
        self.changed = (
            self.changed
            or len(references) != len(self._references)
            or not all(map(operator.is_, references, self._references))
            or [_checksum(buffer) for buffer in self._buffers] != self._checksums
        )
        # A look that was interrupted by another process must not put off the next for long.
        self._cost = min(time.perf_counter() - start, self._cost)
        self._next_look = start + self._cost / LOOK_SHARE

    def _explore(self, waiting: list[Any]) -> None:
        seen, room = set(), MAX_REFERENCES
        while waiting and not self.changed:
            value = waiting.pop()
            kind = type(value)
            if issubclass(kind, _CONSTANT) or id(value) in seen or self._is_foreign(value):
                continue
            seen.add(id(value))
            if issubclass(kind, np.ndarray | bytearray | array):
                self._buffers.append(value)
                self.changed = issubclass(kind, np.ndarray) and value.dtype.hasobject
                continue
            found = gc.get_referents(value)
            room -= len(found)
            self.changed = room < 0 or _native_base(kind) not in _TRANSPARENT
            self._containers += (value, _SEPARATOR)
            waiting += found
        if self.changed:
            self._containers, self._buffers = [], []

    def _is_foreign(self, value: Any) -> bool:
        """Whether it is part of a library, which stays one for the whole process."""
        kind: Any = type(value)
        is_module = issubclass(kind, types.ModuleType)
        if is_module or kind is dict:
            names = object.__getattribute__(value, "__dict__") if is_module else value
            name = names.get("__name__")
            return self._is_library(name) and vars(sys.modules[name]) is names
        if issubclass(kind, type | types.FunctionType | types.BuiltinFunctionType):
            return self._is_library(value.__module__)
        return self._is_library(kind.__module__) and kind.__module__.startswith(_BOOKKEEPING)

    def _is_library(self, name: object) -> bool:
        return type(name) is str and name in sys.modules and name not in self._own


def _native_base(kind: type) -> type:
    """The nearest of its bases that is not written in Python."""
    return next(
        base
        for base in kind.__mro__
        if base.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) != _HEAP_TYPE
        or isinstance(vars(base).get("__new__"), types.BuiltinFunctionType)
    )


def _checksum(buffer: Any) -> int:
    if isinstance(buffer, np.ndarray):
        buffer = np.asarray(buffer).ravel("K").view(np.uint8)
    return zlib.crc32(buffer)
