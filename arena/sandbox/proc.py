"""Parses Linux's /proc, as proc(5) lays it out. What cannot be read is empty."""

import os
from contextlib import suppress
from typing import NamedTuple

TICKS_A_SECOND = 100  # USER_HZ


class Stat(NamedTuple):
    """What a process's or a thread's `stat` file says."""

    state: str = "X"
    faults: int = 0
    cpu: float = 0.0
    children_cpu: float = 0.0
    threads: int = 0
    born: int = 0
    resident_pages: int = 0


def stat(folder: str) -> Stat:
    # The name comes first, in brackets, and may hold any character.
    fields = read(f"{folder}/stat").rpartition(b")")[2].split()
    if not fields:
        return Stat()
    return Stat(
        state=fields[0].decode(),
        faults=int(fields[7]) + int(fields[9]),
        cpu=(int(fields[11]) + int(fields[12])) / TICKS_A_SECOND,
        children_cpu=(int(fields[13]) + int(fields[14])) / TICKS_A_SECOND,
        threads=int(fields[17]),
        born=int(fields[19]),
        resident_pages=int(fields[21]),
    )


def threads(folder: str) -> list[str]:
    """Return the folders of a process's threads, which unlike those in `task` have `map_files`."""
    return [f"/proc/{thread}" for thread in names(f"{folder}/task")]


def machine_shmem() -> int:
    """Return the bytes of shared memory on the whole machine."""
    return 1024 * number(read("/proc/meminfo"), b"Shmem")


def number(text: bytes, key: bytes) -> int:
    """Return the number on the line `key: number`, or 0 if there is no such line."""
    words = text.partition(b"\n%b:" % key)[2].split(maxsplit=1)
    return int(words[0]) if words else 0


def names(folder: str) -> list[str]:
    with suppress(OSError):
        return os.listdir(folder)  # noqa: PTH208 (a Path for each name would cost more)
    return []


def read(path: str, long: bool = False) -> bytes:
    """Read a /proc file, or return b"".

    Set `long` if it may be over a page, and take more calls.
    """
    with suppress(OSError):
        handle = os.open(path, os.O_RDONLY)
        try:
            parts = [os.read(handle, 2**16)]
            while long and parts[-1]:
                parts.append(os.read(handle, 2**16))
            return b"".join(parts)
        finally:
            os.close(handle)
    return b""
