"""Starts and ends submissions' processes, with nothing inherited from the organiser."""

import os
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

import arena

FORK = sys.platform == "linux"
# What Python itself may need to start.
PASSED_ON = ("SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME")
FIXED = {
    "PYTHONHASHSEED": "0",  # sets of strings then iterate in a repeatable order
    "PYTHONUTF8": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}


class Process(NamedTuple):
    pid: int
    down: IO[bytes]
    up: IO[bytes]
    end: Callable[[], int]
    """Kills it if need be, and gives its exit status. Until then the pid stays reserved."""


def start(scratch: Path, log: IO[bytes]) -> Process:
    if FORK:
        return _server.fork(scratch, log)
    child = _python("child", stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
    assert child.stdin and child.stdout

    def end() -> int:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(child.pid, 9)
        child.kill()
        return child.wait()

    return Process(child.pid, child.stdin, child.stdout, end)


def _python(module: str, **streams: Any) -> "subprocess.Popen[bytes]":
    packages = [entry for entry in sys.path if entry.endswith("-packages")]
    packages += [str(Path(str(package.__file__)).parents[1]) for package in (np, arena)]
    code = (
        "import sys; sys.path += [entry for entry in sys.argv[1:] if entry not in sys.path]; "
        f"from arena.sandbox.{module} import main; main()"
    )
    return subprocess.Popen(
        [sys.executable, "-P", "-B", "-c", code, *dict.fromkeys(packages)],
        env=FIXED | {name: os.environ[name] for name in PASSED_ON if name in os.environ},
        cwd=Path(sys.executable).anchor,
        start_new_session=True,  # Ctrl-C is for us to handle
        **streams,
    )


class _ForkServer:
    """Started on first use. It ends, with all its children, when its socket closes."""

    _running: "tuple[subprocess.Popen[bytes], socket.socket] | None" = None

    def fork(self, scratch: Path, log: IO[bytes]) -> Process:
        if not self._running or self._running[0].poll() is not None:
            ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                server = _python("fork_server", stdin=theirs, stdout=subprocess.DEVNULL)
            self._running = server, ours
        (child_in, down), (up, child_out) = os.pipe(), os.pipe()
        try:
            pid = self._request(os.fsencode(scratch), [child_in, child_out, log.fileno()])
        finally:
            os.close(child_in)
            os.close(child_out)
        end = lambda: self._request(b"%d" % pid, []) if self._running else -9  # noqa: E731
        return Process(pid, os.fdopen(down, "wb"), os.fdopen(up, "rb"), end)

    def _request(self, request: bytes, handles: list[int]) -> int:
        assert self._running
        try:
            socket.send_fds(self._running[1], [request], handles)
            if not (answer := self._running[1].recv(64)):
                raise OSError("the process that starts submissions has died")
        except BaseException:  # an answer left unread would be taken for the next one
            self.stop()
            raise
        return int(answer)

    def stop(self) -> None:
        if self._running:
            (server, control), self._running = self._running, None
            control.close()
            server.wait()


_server = _ForkServer()
stop = _server.stop
