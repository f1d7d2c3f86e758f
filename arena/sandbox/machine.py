"""How much of the machine's memory submissions may take."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

SHARE = 0.25
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@cache
def room_mb() -> float:
    """Return the memory that all submissions' processes of a run may take together."""
    total = psutil.virtual_memory().total
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            total = min(total, int(Path(path).read_text()))
    return SHARE * total / 2**20
