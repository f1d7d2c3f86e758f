"""A clean process that has imported numpy, and forks a child for each submission.

A fork takes milliseconds, where a new interpreter takes a tenth of a second. The server never
sees a seed, a config or a submission, so no child inherits one.
"""

import gc
import os
import shutil
import signal
import socket
from contextlib import suppress
from typing import NoReturn

from arena.hosting.submission_player import prepare_for_forks
from arena.sandbox import child, confine
from arena.sandbox.wire import ANOTHER


def main() -> NoReturn:
    """Serve the socket on standard input."""
    confine.installation()  # worked out once, for all children
    prepare_for_forks()
    gc.freeze()  # so that a child's collector does not copy every inherited page
    _serve(socket.socket(fileno=0))


def _serve(control: socket.socket) -> NoReturn:
    """Serve requests to start a child, to end a child, or to start a server for another socket."""
    scratch: dict[int, bytes] = {}
    with suppress(OSError):
        while True:
            request, handles, _, _ = socket.recv_fds(control, 8192, 3)
            if not request:
                break
            if request == ANOTHER:
                _branch(control, *handles)
                continue
            if handles:
                answer = _fork(control, handles)
                scratch[answer] = request
            else:
                del scratch[int(request)]
                answer = _end(int(request))
            control.send(str(answer).encode())
    for pid, folder in scratch.items():  # the worker has died
        _end(pid)
        shutil.rmtree(folder, ignore_errors=True)
    control.close()
    with suppress(ChildProcessError):
        while True:
            os.wait()  # for the servers of other sockets
    os._exit(0)


def _branch(control: socket.socket, handle: int) -> None:
    if not os.fork():
        os.dup2(handle, control.detach())
        os.close(handle)
        _serve(socket.socket(fileno=0))
    os.close(handle)


def _fork(control: socket.socket, handles: list[int]) -> int:
    pid = os.fork()
    if not pid:
        control.detach()
        for number, handle in enumerate(handles):
            os.dup2(handle, number)
        os.closerange(3, max(handles) + 1)
        os.setsid()
        child.main()
    for handle in handles:
        os.close(handle)
    return pid


def _end(pid: int) -> int:
    os.kill(pid, signal.SIGKILL)
    with suppress(OSError):
        os.killpg(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
