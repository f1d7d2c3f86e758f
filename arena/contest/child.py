"""A child process that calls functions for the server, and ends when the server does."""

import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from arena.errors import InputError
from arena.sandbox.confine import die_with_parent
from arena.text import one_line

T = TypeVar("T")


class JobFailed(Exception):
    """A call in a child failed. `crashed` is False if the cause is known, such as a full disk."""

    def __init__(self, message: str, crashed: bool) -> None:
        super().__init__(message)
        self.crashed = crashed


class Child:
    """A child process, started by the first call and again after each `rest`.

    Only one thread may call it, and that thread must outlive the process.
    """

    def __init__(self) -> None:
        self._lock, self._closed = threading.Lock(), False
        self._process: subprocess.Popen[bytes] | None = None

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        with self._lock:
            if self._closed:
                raise JobFailed("the server is stopping", crashed=False)
            process = self._process = self._process or self._start()
        assert process.stdin and process.stdout
        try:
            pickle.dump((function, arguments), process.stdin)
            process.stdin.flush()
            result: T
            result, failure = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            failure = "its process died", not self._closed
        if failure:
            self.rest()
            raise JobFailed(*failure)
        return result

    def rest(self) -> None:
        """End the process, which frees its memory."""
        with self._lock:
            if process := self._process:
                self._process = None
                with suppress(OSError), process:
                    process.kill()

    def interrupt(self) -> None:
        """Kill the process, so that a call under way fails. Any thread may do this."""
        with self._lock:
            if self._process:
                self._process.kill()

    def close(self) -> None:
        """Kill the process, and make all later calls fail."""
        self._closed = True
        self.interrupt()

    def _start(self) -> "subprocess.Popen[bytes]":
        code = f"from {__name__} import main; main({os.getpid()})"
        return subprocess.Popen(
            [sys.executable, "-P", "-c", code],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # It then finds a user's installed game or agent wherever the server did.
            env={
                "OPENBLAS_NUM_THREADS": "1",
                **os.environ,
                "PYTHONPATH": os.pathsep.join(sys.path),
            },
            start_new_session=True,  # Ctrl-C is for the server to handle
        )


def main(server: int) -> None:
    """Run in the child: answer each pickled call from the server until its input ends."""
    die_with_parent()
    if os.getppid() != server:
        return
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a game's own prints
    with suppress(EOFError):
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            answer: tuple[Any, Any]
            try:
                answer = function(*arguments), None
            except (InputError, OSError) as error:
                answer = None, (str(error), False)
            except Exception as error:
                traceback.print_exc()
                answer = None, (one_line(repr(error)), True)
            pickle.dump(answer, answers)
            answers.flush()
