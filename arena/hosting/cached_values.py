"""Reports the values that a submission's `functools.cache` and `lru_cache` take in.

A new entry is no change of state, but a later change to its value is. So each value has to be
recorded before the agent gets hold of it.
"""

import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from arena.hosting.global_random import Draws, MatchGenerators
from arena.hosting.snapshot import ATOMS
from arena.hosting.state_watch import StateWatch


class CachedValues:
    """Passes cached values to a `StateWatch`, keeping those made on import until there is one."""

    def __init__(self, is_authors: Callable[[FrameType], bool]) -> None:
        self._is_authors = is_authors
        self._early: list[tuple[str, Any]] = []
        self._watch: StateWatch | None = None
        self._any_cache = False

    @contextmanager
    def noticing_caches(self) -> Iterator[None]:
        """Make each cache that the author's code creates in this context report its values."""
        names = vars(functools)
        make_cache = names["_lru_cache_wrapper"]

        def make_reporting_cache(function: Any, maxsize: int | None, *rest: Any) -> Any:
            frame = sys._getframe(1)
            while frame.f_back and frame.f_globals is names:
                frame = frame.f_back
            if maxsize != 0 and self._is_authors(frame):
                self._any_cache, function = True, self._reporting(function)
            return make_cache(function, maxsize, *rest)

        names["_lru_cache_wrapper"] = make_reporting_cache
        try:
            yield
        finally:
            names["_lru_cache_wrapper"] = make_cache

    def hand_to(self, watch: StateWatch) -> None:
        """Give `watch` the values cached so far, and all later ones."""
        self._watch = watch
        if self._any_cache:
            watch.expect_cached_values()
        while self._early:
            watch.add(*self._early.pop())

    def _reporting(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Wrap a function to be cached, so that it reports its values and its random draws."""
        label = f"a value that {getattr(function, '__name__', 'a function')} has cached"

        def compute(*args: Any, **kwargs: Any) -> Any:
            watch, match = self._watch, MatchGenerators.current
            outermost = match and match.draws is None
            if match and outermost:
                match.draws = Draws()
            try:
                value = function(*args, **kwargs)
            finally:
                if match and match.draws and outermost:
                    if watch and match.draws.happened:
                        watch.cause = f"draws at random for {label}"
                    match.draws = None
            if type(value) not in ATOMS:
                if watch:
                    watch.add(label, value)
                else:
                    self._early.append((label, value))
            return value

        return compute
