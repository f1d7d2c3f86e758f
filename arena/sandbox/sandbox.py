"""Starts and ends submissions' processes, with nothing inherited from the organiser.

This module imports no numpy, so that a command can start the fork server before its own imports.
"""

import errno
import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from arena.sandbox.limits import MAX_FILE_MB
from arena.sandbox.temp_folder import PREFIX

if TYPE_CHECKING:
    from arena.hosting.state_scope import Separation

FULL_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
OPEN_FILES = 10_240  # the most that every macOS grants
FORK = sys.platform == "linux"
# What Python itself may need to start.
PASSED_ON = (
    "SYSTEMROOT",
    "PROCESSOR_ARCHITECTURE",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
    "PYTHONHOME",
)
FIXED = {
    "ARENA_SUBMISSION": "1",  # arena.rl then spares it the import of Gymnasium
    "PYTHONHASHSEED": "0",  # sets of strings then iterate in a repeatable order
    "PYTHONUTF8": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}

_early: list["_ForkServer"] = []  # at most one, until a sandbox takes it


class Process(NamedTuple):
    """A submission's process, with the pipes down to it and up from it."""

    pid: int
    down: IO[bytes]
    up: IO[bytes]
    end: Callable[[], int]
    """Kills the process if need be, and returns its exit status. Until then the pid is reserved."""


class Sandbox:
    """Starts submissions' processes. It is a context, and none of them outlives it.

    Nothing is started or made until it is needed. Several threads may share one.
    """

    def __init__(self, parent: str | None = None, shared_by: int = 1) -> None:
        """Put scratch folders under `parent`, if this machine has that folder.

        `shared_by` is the number of sandboxes that share the machine's memory.
        """
        self.shared_by = shared_by
        self.most_processes = sys.maxsize
        """How many processes to run at once. It is lowered when they take too much memory."""
        self.separations: dict[tuple[str, str], Separation] = {}
        """The separation that each entrant needed in earlier batches.

        It saves time, and changes no score.
        """
        self.warning = ""
        """The line that says that code has run unconfined, once some has."""
        self.silent = False
        """Whether to leave printing the warning to another process."""
        self._parent = parent if parent and Path(parent).is_dir() else None
        self._server, self.forks = _early.pop() if _early else _ForkServer(), FORK

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *error: object) -> None:
        self._server.stop()

    def warn(self, line: str) -> None:
        """Say once that code runs unconfined."""
        if line and not (self.warning or self.silent):
            print(line, file=sys.stderr, flush=True)
        self.warning = self.warning or line

    def warm_up(self) -> None:
        """Begin to start the fork server, since a process will soon be wanted."""
        if self.forks:
            self._server.start()

    def branch_off(self) -> None:
        """Get a fork server of our own, forked from the parent's. Call this in a forked worker."""
        self._server.branch_off()

    @property
    def scratch_parent(self) -> Path:
        return Path(self._parent or tempfile.gettempdir())

    def scratch_folder(self) -> Path:
        return Path(tempfile.mkdtemp(prefix=PREFIX, dir=self._parent)).resolve()

    def log_file(self) -> IO[bytes]:
        return tempfile.TemporaryFile(dir=self._parent)

    def require_disk_space(self, log: str) -> None:
        """Stop the run if the disk is full, since then a submission's fault may not be its own.

        Its `log` is not believed. It only decides how much room is looked for.
        """
        complains = any(f"[Errno {code}]" in log for code in FULL_DISK) or "disk is full" in log
        try:
            with tempfile.TemporaryFile(dir=self._parent) as file:
                for _ in range(MAX_FILE_MB if complains else 1):
                    file.write(bytes(2**20))
        except OSError as error:
            raise OSError(error.errno, error.strerror, tempfile.gettempdir()) from None

    def start(self, scratch: Path, log: IO[bytes]) -> Process:
        _allow_many_open_files()
        return self._server.fork(scratch, log) if self.forks else _spawn(log)


@contextmanager
def early_start(wanted: bool) -> Iterator[None]:
    """Start the fork server for this context's first `Sandbox`, if a core would otherwise idle.

    The server then does its imports while a command does its own.
    """
    server = _ForkServer()
    if sys.platform == "linux" and FORK and wanted and len(os.sched_getaffinity(0)) > 1:
        server.start()
        _early.append(server)
    try:
        yield
    finally:
        _early.clear()
        server.stop()


def _allow_many_open_files() -> None:
    """Raise the limit on open files. Each process takes a few, and macOS starts with only 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < OPEN_FILES:
            wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, OPEN_FILES)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _spawn(log: IO[bytes]) -> Process:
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
    numpy = find_spec("numpy")
    assert numpy and numpy.origin
    packages += [str(Path(numpy.origin).parents[1]), str(Path(__file__).parents[2])]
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
    """Our end of `fork_server`. It ends, with all its children, when its socket closes."""

    def __init__(self) -> None:
        self._control: socket.socket | None = None
        self._started: list[subprocess.Popen[bytes]] = []
        self._lock = threading.RLock()

    def start(self) -> None:
        with self._lock:
            if not self._control:
                self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
                with theirs:
                    server = _python("fork_server", stdin=theirs, stdout=subprocess.DEVNULL)
                self._started.append(server)

    def branch_off(self) -> None:
        from arena.sandbox.wire import ANOTHER

        if inherited := self._control:
            self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs, inherited:
                socket.send_fds(inherited, [ANOTHER], [theirs.fileno()])

    def fork(self, scratch: Path, log: IO[bytes]) -> Process:
        with self._lock:
            self.start()
            (child_in, down), (up, child_out) = os.pipe(), os.pipe()
            try:
                pid = self._request(os.fsencode(scratch), [child_in, child_out, log.fileno()])
            finally:
                os.close(child_in)
                os.close(child_out)
        return Process(pid, os.fdopen(down, "wb"), os.fdopen(up, "rb"), lambda: self._end(pid))

    def stop(self) -> None:
        """Hang up, and wait for the servers that were started here to end.

        A server outlasts those that branched off it, so their processes must have ended first.
        """
        with self._lock:
            self._hang_up()
            while self._started:
                self._started.pop().wait()

    def _hang_up(self) -> None:
        if self._control:
            self._control.close()
            self._control = None

    def _end(self, pid: int) -> int:
        with self._lock:
            return self._request(b"%d" % pid, []) if self._control else -9

    def _request(self, request: bytes, handles: list[int]) -> int:
        assert self._control
        try:
            socket.send_fds(self._control, [request], handles)
            if not (answer := self._control.recv(64)):
                raise OSError("the process that starts submissions has died")
        except BaseException:  # an answer left unread would be taken for the next one
            self._hang_up()
            raise
        return int(answer)
