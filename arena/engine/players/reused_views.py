"""Hands plain agents the same view again, for as long as nobody could tell.

Making a view takes longer than a simple agent's whole decision, and in most games only its `round`
changes. A reused view reads that from a clock. If an agent keeps one, which its reference count
shows, the clock stops there, and all later views are new ones.
"""

import operator
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import repeat
from types import SimpleNamespace
from typing import Any

from arena.engine.players.plain_views import History, Question

_new_tuple: Any = tuple.__new__
# What a view can do as a tuple. These would show the round in which a reused one was made.
_AS_TUPLE = (
    *("__iter__", "__getitem__", "__contains__", "__repr__", "__reduce__", "__getnewargs__"),
    *("__eq__", "__ne__", "_asdict", "_replace", "count", "index"),
)


class ViewReuser:
    """The views of one player's rows."""

    def __init__(self) -> None:
        self._question: Question | None = None
        self._views: list[Any] = []
        self._kept, self._unkept = False, 0

    def views(self, question: Question, round: int, histories: Sequence[History]) -> Iterable[Any]:
        """One for each row that is asked. `histories` are those rows' own."""
        self._kept = self._kept or (bool(self._views) and self._references() != self._unkept)
        if self._kept or question is not self._question:
            self._question, self._views = question, []
            return _make(question.cls, question, round, histories)
        if not self._views:
            self._clock = SimpleNamespace()
            self._views = [
                *_make(_with_clock(question.cls, self._clock), question, round, histories)
            ]
            self._unkept = self._references()
        self._clock.round = round
        return self._views

    def _references(self) -> int:
        return sum(map(sys.getrefcount, self._views))


def _make(cls: type, question: Question, round: int, histories: Sequence[History]) -> Iterable[Any]:
    contents = map(operator.add, question.fields, zip(repeat(round), histories))
    return map(_new_tuple, repeat(cls), contents)


def _with_clock(cls: type, clock: SimpleNamespace) -> type:
    """A subclass of a view's class, whose `round` is the clock's."""

    def ordinary(view: tuple[Any, ...]) -> Any:
        if view.__class__ is not reused:
            return view
        *fields, _, history = tuple.__iter__(view)
        return _new_tuple(cls, (*fields, clock.round, history))

    def as_ordinary(name: str) -> Callable[..., Any]:
        return lambda *views, **options: getattr(cls, name)(*map(ordinary, views), **options)

    members: dict[str, Any] = {name: as_ordinary(name) for name in _AS_TUPLE}
    # The view goes in as getattr's unused default, which makes a getter with no Python in it.
    members |= {"round": property(partial(getattr, clock, "round")), "__slots__": ()}
    reused: type = type(cls.__name__, (cls,), members)
    return reused
