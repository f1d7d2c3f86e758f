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

from arena.sandbox import child, confine


def main() -> NoReturn:
    """Serve the socket on standard input: start a child in a folder, or end the child of a pid."""
    control = socket.socket(fileno=0)
    scratch: dict[int, bytes] = {}
    confine.installation()  # so that no child has to load what this needs
    gc.freeze()  # so that a child's collector does not copy every inherited page
    with suppress(OSError):
        while True:
            request, handles, _, _ = socket.recv_fds(control, 8192, 3)
            if not request:
                break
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
    os._exit(0)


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
