"""Proves whether this machine confines submissions, by trying what they must not be able to do."""

import pickle
import socket
import threading
from contextlib import ExitStack

from arena.sandbox import wire
from arena.sandbox.attempts import Targets
from arena.sandbox.limits import Limits
from arena.sandbox.sandbox import Sandbox
from arena.sandbox.temp_folder import remove_folder

_ESCAPES = {"read": "read your files", "write": "change your files", "connect": "use the network"}
_NEEDS = {"import": "import numpy", "scratch": "use its scratch folder"}

_lock = threading.Lock()
_gap: str | None = None


def confinement_gap(sandbox: Sandbox) -> str:
    """Return what a submission could do here and should not, such as "read your files".

    It is empty if the machine confines. The probe runs once in a process.
    """
    global _gap
    with _lock:
        if _gap is None:
            done = _probe(sandbox)
            for need, words in _NEEDS.items():
                if done.get(need) != "True":
                    raise OSError(f"cannot start a process for a submission (it could not {words})")
            *some, last = [words for key, words in _ESCAPES.items() if done[key] == "True"] or [""]
            _gap = f"{', '.join(some)} and {last}" if some else last
        return _gap


def _probe(sandbox: Sandbox) -> dict[str, str]:
    with ExitStack() as stack:
        scratch, outside = sandbox.scratch_folder(), sandbox.scratch_folder()
        for folder in (scratch, outside):
            stack.callback(remove_folder, folder)
        (secret := outside / "secret").write_text("secret")
        port = _listen(stack)
        log = stack.enter_context(sandbox.log_file())
        process = sandbox.start(scratch, log)
        stack.callback(process.end)
        try:
            with process.down, process.up:
                wire.send(
                    process.down, pickle.dumps(Targets(scratch, Limits.memory_mb, secret, port))
                )
                done = wire.decode_note(wire.receive(process.up))
        except (EOFError, OSError):
            log.seek(0)
            done = {"reason": log.read().decode(errors="replace").strip().rpartition("\n")[2]}
    if "reason" in done:
        raise OSError(f"cannot start a process for a submission ({done['reason'] or 'it died'})")
    return done


def _listen(stack: ExitStack) -> int:
    """Listen on the loopback address and return the port, or 0 if that fails.

    A machine that gives Arena no port gives a submission none either.
    """
    try:
        server = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
    except OSError:
        return 0
    return int(server.getsockname()[1])
