"""Gives each match of a submission its own `random` and `numpy.random`.

Many authors call `random.choice` and not `self.rng.choice`. With one generator for the process,
their matches would depend on which others share the batch. A generator that is made without a
seed gets one from its match too, so that a run can be repeated.
"""

import functools
import os
import random
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from arena.agent import Agent
from arena.engine.seeds import derive

_seed_generator = random.Random.seed
_system_bits = vars(np.random.bit_generator)["randbits"]
_system_bytes = os.urandom
_numpy_module: Any = np.random.mtrand
_numpy_global = _numpy_module._rand


class MatchGenerators:
    """The generators of one submission's matches, which `random` and numpy use in this context."""

    current: "MatchGenerators | None" = None

    def __init__(
        self,
        seeds: Sequence[int],
        is_authors: Callable[[FrameType], bool],
        current_row: Callable[[], int] = lambda: 0,
        make: Callable[[int], random.Random] = random.Random,
    ) -> None:
        """Take a seed for each row. Rows with the same seed still get separate generators.

        `make` builds a match's stand-in for `random` from a seed.
        """
        self._seeds, self.is_authors, self._current_row = seeds, is_authors, current_row
        self._makers: dict[ModuleType, Callable[[int], Any]] = {
            random: make,
            np.random: lambda seed: np.random.RandomState([seed >> 32, seed % 2**32]),
            os: random.Random,
        }
        self._generators: dict[tuple[ModuleType, int], Any] = {}
        self._seeds_given: Counter[tuple[int, str]] = Counter()
        self.draws: Draws | None = None

    def __enter__(self) -> None:
        self._outer, MatchGenerators.current = MatchGenerators.current, self

    def __exit__(self, *error: object) -> None:
        MatchGenerators.current = self._outer

    def generator(self, module: ModuleType, seeding: bool = False) -> Any:
        """Return the current match's generator for a module, or None during a library's import."""
        if self.draws is not None:
            if self._in_library_import():
                return None
            self.draws.note(module, seeding)
        key = module, self._current_row()
        if key not in self._generators:
            seed = derive(module.__name__, self._seeds[key[1]])
            draws, self.draws = self.draws, None  # making it is no draw
            self._generators[key] = self._makers[module](seed)
            self.draws = draws
        return self._generators[key]

    def new_seed(self) -> int | None:
        """Return a seed for a generator that is made without one.

        Seeds are counted by the package that asks, since a library may ask once in a whole process.
        """
        frame = sys._getframe(1)
        while frame.f_back and frame.f_globals.get("__name__") in (__name__, "random"):
            frame = frame.f_back
        asker = str(frame.f_globals.get("__name__"))
        package = asker.partition(".")[0]
        if package in sys.stdlib_module_names:  # such as `tempfile`, for its names
            return None
        unpickling = asker == "numpy.random._pickle"  # the stored state then replaces the seed
        if self.draws is not None and not (unpickling or self._in_library_import()):
            self.draws.count += 1
        key = self._current_row(), package
        self._seeds_given[key] += 1
        return derive("unseeded", self._seeds[key[0]], package, self._seeds_given[key])

    def _in_library_import(self) -> bool:
        frame: FrameType | None = sys._getframe(1)
        while frame and not self.is_authors(frame):
            if frame.f_code.co_name == "<module>" and frame.f_globals.get("__spec__"):
                return True
            frame = frame.f_back
        return False


class Draws:
    """Notes whether code has drawn from its match's generators, and not from a seed of its own."""

    def __init__(self) -> None:
        self.count = 0
        self.twisters: list[Any] = []
        """The MT19937s made for a `RandomState`. One that is then given a seed is no draw."""
        self._seeded: set[ModuleType] = set()

    def note(self, module: ModuleType, seeding: bool) -> None:
        if seeding:
            self._seeded.add(module)
        self.count += module not in self._seeded

    @property
    def happened(self) -> bool:
        return self.count > sum(twister.seed_seq is None for twister in self.twisters)


def _rerouted(module: ModuleType, name: str, original: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a module's random function so that it uses the current match's generator, if any."""

    def function(*args: Any, **kwargs: Any) -> Any:
        match = MatchGenerators.current
        seeding = name == "seed" and any(each is not None for each in (*args, *kwargs.values()))
        generator = match and match.generator(module, seeding)
        return (getattr(generator, name) if generator else original)(*args, **kwargs)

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


class _TwisterMaker(type):
    """Takes the place of the class `MT19937` inside `RandomState`, and tells `Draws` of each."""

    def __call__(cls) -> Any:
        draws = MatchGenerators.current and MatchGenerators.current.draws
        before, twister = draws and draws.count, np.random.MT19937()
        if draws and draws.count != before:
            draws.twisters.append(twister)
        return twister

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, np.random.MT19937)


def _global_random_state() -> np.random.RandomState:
    """Make a stand-in for the generator that scipy and scikit-learn use when given no seed."""
    methods = {
        name: staticmethod(_rerouted(np.random, name, getattr(_numpy_global, name)))
        for name in np.random.__all__
        if hasattr(np.random.RandomState, name)
    }
    stand_in: np.random.RandomState = type("MatchState", (np.random.RandomState,), methods)(0)
    return stand_in


# Made on import, so that the fork server does it once for all of its children.
_REPLACEMENTS: list[tuple[object, str, object]] = [
    *(
        (module, name, _rerouted(module, name, getattr(hidden, name)))
        for module, hidden in ((random, vars(random)["_inst"]), (np.random, _numpy_global))
        for name in module.__all__
        if hasattr(hidden, name)
    ),
    (random.Random, "seed", _seed),
    (np.random.bit_generator, "randbits", _bits),
    (_numpy_module, "_rand", _global_random_state()),
    (_numpy_module, "_MT19937", _TwisterMaker("MT19937", (), {})),
    (Agent, "rng", random),  # for the instances that an agent builds itself
]


@contextmanager
def rerouted_generators() -> Iterator[None]:
    """Route `random` and `numpy.random` to `MatchGenerators`.

    Enter this before a submission's import.
    """
    originals = [(owner, name, getattr(owner, name)) for owner, name, _ in _REPLACEMENTS]
    try:
        for replacement in _REPLACEMENTS:
            setattr(*replacement)
        yield
    finally:
        for original in originals:
            setattr(*original)


def reroute_system_randomness() -> None:
    """Serve the author's `os.urandom`, `secrets` and `uuid4` from the match's seed, for good.

    This is only for a process that holds a submission and nothing else.
    """

    @functools.wraps(_system_bytes)
    def urandom(size: int, /) -> bytes:
        frame, match = sys._getframe(1), MatchGenerators.current
        while frame.f_back and frame.f_globals.get("__name__") in ("random", "secrets", "uuid"):
            frame = frame.f_back
        generator = match and match.is_authors(frame) and match.generator(os)
        return bytes(generator.randbytes(size)) if generator else _system_bytes(size)

    os.urandom = vars(random)["_urandom"] = urandom
