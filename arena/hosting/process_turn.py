"""Lets batches of unconfined agents take turns at what a whole process shares.

That is the global random generators and, for `--trust`, the current folder and the modules.
House agents and isolated submissions touch none of those, and never wait here.
"""

import os
import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from arena.engine.players.player import StopRun
from arena.errors import InputError
from arena.hosting.global_random import rerouted_generators
from arena.hosting.loading import find_in_main

_lock = threading.RLock()  # re-entrant, since an agent may itself run a tournament


class ProcessTurn:
    """A context that holds the process's lock, and swaps in this batch's global generators."""

    def __init__(self, seed: int, submissions: bool) -> None:
        self._submissions = submissions
        self._other: tuple[Any, Any] = (
            random.Random(seed).getstate(),
            np.random.RandomState(seed % 2**32).get_state(),
        )

    def __enter__(self) -> "ProcessTurn":
        _lock.acquire()
        self._swap()
        self._changes = changes = ExitStack()
        if self._submissions:
            changes.enter_context(rerouted_generators())
            changes.enter_context(_replaced(vars(sys), "dont_write_bytecode", True))
            changes.enter_context(_replaced(vars(os), "_exit", _exit_with_a_cause()))
            main = vars(sys.modules["__main__"])
            changes.enter_context(_replaced(main, "__getattr__", find_in_main))
        return self

    def __exit__(self, kind: object = None, error: object = None, traceback: object = None) -> None:
        self._changes.close()
        self._swap()
        _lock.release()
        if isinstance(error, StopRun):
            raise InputError(str(error)) from None

    @contextmanager
    def given_up(self) -> Iterator[None]:
        """Release the turn in this context, so that other batches run while this one waits."""
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()

    def _swap(self) -> None:
        (python, numpy), self._other = self._other, (random.getstate(), np.random.get_state())  # noqa: NPY002
        random.setstate(python)
        np.random.set_state(numpy)  # noqa: NPY002


@contextmanager
def _replaced(names: dict[str, Any], name: str, value: object) -> Iterator[None]:
    before = {name: names[name]} if name in names else {}
    names[name] = value
    try:
        yield
    finally:
        del names[name]
        names.update(before)


def _exit_with_a_cause() -> Callable[[int], NoReturn]:
    """Make an `os._exit` that raises `StopRun` in this thread, so that the user is told."""
    original, ours = os._exit, (os.getpid(), threading.get_ident())

    def leave(status: int) -> NoReturn:
        if (os.getpid(), threading.get_ident()) != ours:
            original(status)
        frame = sys._getframe(1)
        raise StopRun(
            f"{Path(frame.f_code.co_filename).name} line {frame.f_lineno} called os._exit, which "
            "ends a trusted run. Finished matches are stored. Remove it, or run without --trust."
        )

    return leave
