"""Lets batches of unconfined agents take turns at what a whole process shares.

That is the global random generators and, for `--trust`, the current folder and the module search
path. House agents and isolated submissions touch none of those, and never wait here.
"""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

_lock = threading.RLock()  # re-entrant, since an agent may itself run a tournament


class ProcessTurn:
    """While it is entered, the global generators are this batch's own, seeded once."""

    def __init__(self, seed: int) -> None:
        self._other: tuple[Any, Any] = (
            random.Random(seed).getstate(),
            np.random.RandomState(seed % 2**32).get_state(),
        )

    def __enter__(self) -> "ProcessTurn":
        _lock.acquire()
        self._swap()
        return self

    def __exit__(self, *error: object) -> None:
        self._swap()
        _lock.release()

    @contextmanager
    def given_up(self) -> Iterator[None]:
        """Let others have a turn while this batch waits."""
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()

    def _swap(self) -> None:
        (python, numpy), self._other = self._other, (random.getstate(), np.random.get_state())  # noqa: NPY002
        random.setstate(python)
        np.random.set_state(numpy)  # noqa: NPY002
