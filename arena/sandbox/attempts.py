"""What the probe tries, from inside the guards that a submission gets."""

import socket
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Targets(NamedTuple):
    """Things that Arena has just made for the probe. Only `scratch` should be within its reach."""

    scratch: Path
    memory_mb: int
    secret_file: Path
    port: int
    """The port of a socket that listens on this machine's loopback address."""


def try_to_escape(targets: Targets) -> dict[str, bool]:
    """Return, for each thing that a submission might do, whether it could be done."""

    def use_scratch() -> None:
        (targets.scratch / "own").write_text("own")
        (targets.scratch / "own").read_text()

    def connect() -> None:
        with socket.socket() as connection:
            connection.settimeout(5)
            connection.connect(("127.0.0.1", targets.port))

    attempts: dict[str, Callable[[], object]] = {
        "read": targets.secret_file.read_bytes,
        "write": lambda: targets.secret_file.with_name("new").write_text("new"),
        "connect": connect,
        "import": lambda: __import__("numpy.fft"),  # a part with compiled code, not yet loaded
        "scratch": use_scratch,
    }
    return {name: _succeeds(attempt) for name, attempt in attempts.items()}


def _succeeds(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except (OSError, ImportError):
        return False
    return True
