"""Gives each match of a submission its own `random` and `numpy.random`.

Many authors call `random.choice` and not `self.rng.choice`. With one generator for the process,
their matches would depend on which others share the batch. A generator that is made without a
seed gets one from its match too, so that a run can be repeated.
"""

import random
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import numpy as np

from arena.agent import Agent
from arena.engine.seeds import derive

_seed_generator = random.Random.seed
_system_bits = vars(np.random.bit_generator)["randbits"]


class MatchGenerators:
    """The generators of one submission's matches. While it is entered, the modules use them."""

    current: "MatchGenerators | None" = None

    def __init__(
        self,
        seeds: Sequence[int],
        current_row: Callable[[], int] = lambda: 0,
        make: Callable[[int], random.Random] = random.Random,
    ) -> None:
        """`make` gives a match its `random`. Rows with the same seed still each have their own."""
        self._seeds, self._current_row = seeds, current_row
        self._makers: dict[ModuleType, Callable[[int], Any]] = {
            random: make,
            np.random: lambda seed: np.random.RandomState([seed >> 32, seed % 2**32]),
        }
        self._generators: dict[tuple[ModuleType, int], Any] = {}
        self._seeds_given: Counter[tuple[int, str]] = Counter()

    def __enter__(self) -> None:
        self._outer, MatchGenerators.current = MatchGenerators.current, self

    def __exit__(self, *error: object) -> None:
        MatchGenerators.current = self._outer

    @property
    def used(self) -> bool:
        return bool(self._generators or self._seeds_given)

    def generator(self, module: ModuleType) -> Any:
        key = module, self._current_row()
        if key not in self._generators:
            seed = derive(module.__name__, self._seeds[key[1]])
            self._generators[key] = self._makers[module](seed)
        return self._generators[key]

    def new_seed(self) -> int | None:
        """Counted by the package that asks, since a library may ask once in a whole process."""
        frame = sys._getframe(1)
        while frame.f_back and frame.f_globals.get("__name__") in (__name__, "random"):
            frame = frame.f_back
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package in sys.stdlib_module_names:  # such as `tempfile`, for its names
            return None
        key = self._current_row(), package
        self._seeds_given[key] += 1
        return derive("unseeded", self._seeds[key[0]], package, self._seeds_given[key])


def _rerouted(module: ModuleType, name: str) -> Callable[..., Any]:
    original = getattr(module, name)

    def function(*args: Any, **kwargs: Any) -> Any:
        match = MatchGenerators.current
        return (getattr(match.generator(module), name) if match else original)(*args, **kwargs)

    # Named as the original, so that it can be pickled by name as the original could.
    function.__module__, function.__name__, function.__qualname__ = module.__name__, name, name
    return function


def _seed(self: random.Random, a: Any = None, version: int = 2) -> None:
    if a is None and MatchGenerators.current:
        a = MatchGenerators.current.new_seed()
    _seed_generator(self, a, version)


def _bits(size: int) -> Any:
    seed = MatchGenerators.current and MatchGenerators.current.new_seed()
    return seed or _system_bits(size)


# Made on import, so that the fork server does it once for all of its children.
_REPLACEMENTS: list[tuple[object, str, object]] = [
    *(
        (module, name, _rerouted(module, name))
        for module, cls in ((random, random.Random), (np.random, np.random.RandomState))
        for name in module.__all__
        if hasattr(cls, name)
    ),
    (random.Random, "seed", _seed),
    (np.random.bit_generator, "randbits", _bits),
    (Agent, "rng", random),  # for the instances that an agent builds itself
]


@contextmanager
def rerouted_generators() -> Iterator[None]:
    """Let the modules' functions ask `MatchGenerators`. Enter it before a submission's import."""
    originals = [(owner, name, getattr(owner, name)) for owner, name, _ in _REPLACEMENTS]
    try:
        for replacement in _REPLACEMENTS:
            setattr(*replacement)
        yield
    finally:
        for original in originals:
            setattr(*original)
