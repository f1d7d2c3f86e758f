"""Gives each match its own `random` and `numpy.random`, inside a submission's process.

Many authors call `random.choice` and not `self.rng.choice`. With one generator for the process,
their matches would depend on which others share the batch.
"""

import random
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from arena.engine.seeds import derive

_MAKERS: dict[ModuleType, Callable[[int], Any]] = {
    random: random.Random,
    np.random: lambda seed: np.random.RandomState([seed >> 32, seed % 2**32]),
}
# Listed on import, so that the fork server does it once for all of its children.
_FUNCTIONS = [
    (module, name)
    for module, cls in ((random, random.Random), (np.random, np.random.RandomState))
    for name in module.__all__
    if hasattr(cls, name)
]


class GlobalGenerators:
    """Building one reroutes the modules' functions, so do that before the submission's import."""

    def __init__(self, seed: int) -> None:
        self.current_seed: Callable[[], int] = lambda: seed
        self.used: set[str] = set()
        self._generators: dict[tuple[ModuleType, int], Any] = {}
        for module, name in _FUNCTIONS:
            setattr(module, name, self._rerouted(module, name))

    def _rerouted(self, module: ModuleType, name: str) -> Callable[..., Any]:
        def function(*args: Any, **kwargs: Any) -> Any:
            key = module, self.current_seed()
            if key not in self._generators:
                self._generators[key] = _MAKERS[module](derive(module.__name__, key[1]))
                self.used.add(module.__name__)
            return getattr(self._generators[key], name)(*args, **kwargs)

        # Named as the original, so that it can be pickled by name as the original could.
        function.__module__, function.__name__, function.__qualname__ = module.__name__, name, name
        return function
