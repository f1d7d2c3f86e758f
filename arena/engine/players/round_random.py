"""A generator that starts afresh in every round, which keeps two versions' luck in step.

With one stream for a match, a version that draws one number more would from then on get other
numbers than the version that it is compared with.
"""

import random
from collections.abc import Callable
from typing import Any

_seed, _random, _bits = random.Random.seed, random.Random.random, random.Random.getrandbits


class RoundRandom(random.Random):
    """A generator seeded by the match and the round, until the agent seeds it itself."""

    def __new__(cls, *args: object) -> "RoundRandom":
        return super().__new__(cls)

    def __init__(self, seed: int, current_round: Callable[[], int]) -> None:
        self._match, self._round = seed, -2
        self._current_round: Callable[[], int] | None = current_round
        self.gauss_next = None

    def random(self) -> float:
        self._reseed_if_new_round()
        return _random(self)

    def getrandbits(self, k: int) -> int:
        self._reseed_if_new_round()
        return _bits(self, k)

    def seed(self, a: Any = None, version: int = 2) -> None:
        if a is not None:
            self._current_round = None
            super().seed(a, version)

    def getstate(self) -> tuple[Any, ...]:
        self._reseed_if_new_round()
        return super().getstate()

    def setstate(self, state: tuple[Any, ...]) -> None:
        self._current_round = None
        super().setstate(state)

    def __reduce__(self) -> tuple[Any, ...]:
        return random.Random, (0,), self.getstate()

    def _reseed_if_new_round(self) -> None:
        if self._current_round and (round := self._current_round()) != self._round:
            self._round = round
            _seed(self, (round + 1) << 64 | self._match)
