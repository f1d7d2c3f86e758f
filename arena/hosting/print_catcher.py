"""Keeps what an agent in this process prints, so that it can be shown in its round."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from traceback import walk_stack
from typing import Any, TextIO

from arena.engine.fields import Fields
from arena.engine.finished import FinishedFields
from arena.engine.players.player import Player, Reply


class PrintCatcher(Player):
    """A wrapper that captures what a player prints. `make` builds the player."""

    def __init__(self, make: Callable[[], Player]) -> None:
        self._caught = io.StringIO()
        with self._catching():
            self._player = make()
        self.reads_codes, self.hears_end = self._player.reads_codes, self._player.hears_end

    def observe(self, last: FinishedFields) -> None:
        with self._catching():
            self._player.observe(last)

    def submit(self, method: str, fields: Fields) -> None:
        self._player.submit(method, fields)

    def collect(self) -> Reply:
        with self._catching():
            return self._player.collect()

    def printed(self) -> str:
        text = self._caught.getvalue()
        self._caught.seek(0)
        self._caught.truncate()
        return text

    @contextmanager
    def _catching(self) -> Iterator[None]:
        out, err = (_Stream(self._caught, real) for real in (sys.stdout, sys.stderr))
        with redirect_stdout(out), redirect_stderr(err):
            yield


class _Stream(io.TextIOBase):
    """A stand-in for stdout or stderr that captures all output but a debugger's."""

    encoding = "utf-8"

    def __init__(self, caught: io.StringIO, real: TextIO) -> None:
        self._caught, self._real = caught, real
        self.buffer = _Bytes(caught)

    def write(self, text: str) -> int:
        callers = (frame.f_globals.get("__name__") for frame, _ in walk_stack(sys._getframe()))
        debugging = not {"bdb", "pdb"}.isdisjoint(callers)
        return (self._real if debugging else self._caught).write(text)

    def flush(self) -> None:
        if not getattr(self._real, "closed", False):
            self._real.flush()

    def fileno(self) -> int:
        return self._real.fileno()


class _Bytes(io.RawIOBase):
    """The `buffer` of a `_Stream`."""

    def __init__(self, caught: io.StringIO) -> None:
        self._caught = caught

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._caught.write(bytes(data).decode(errors="replace"))
        return len(data)
