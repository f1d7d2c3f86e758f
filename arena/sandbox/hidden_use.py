"""Finds what a Linux process holds that shows neither as resident nor in its scratch folder."""

import mmap
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from arena.sandbox import proc
from arena.sandbox.limits import MAX_FILE_MB

DELETED = b" (deleted)"
SHARED_MEMORY = b"/dev/zero"  # the kernel's name for what mmap(-1, size) makes


class HiddenUse(NamedTuple):
    """Bytes of shared memory that are filled but not resident, and of files without a name."""

    memory: int
    files: int


class _Mapping(NamedTuple):
    """A mapped part of a deleted file. It ends `reach` bytes into the file."""

    inode: int
    path: bytes
    reach: int
    link: str


def find_hidden_use(folder: str, scratch: Path, shmem_before: int) -> HiddenUse:
    """Measure the shared memory and deleted files of the process whose /proc folder is `folder`.

    `shmem_before` is the machine's shared memory when the process started.
    """
    inside = os.fsencode(scratch) + b"/"
    opened = _open_deleted_files(folder, inside)
    mappings = sorted(_deleted_mappings(folder), key=lambda mapping: mapping.reach)
    shared = {m.inode: m for m in mappings if m.path == SHARED_MEMORY}
    closed = {m.inode: m for m in mappings if m.path.startswith(inside) and m.inode not in opened}
    return HiddenUse(
        _shared_memory(folder, [*shared.values()], shmem_before) if shared else 0,
        sum(opened.values()) + (_closed_files(folder, [*closed.values()]) if closed else 0),
    )


def _open_deleted_files(folder: str, inside: bytes) -> dict[int, int]:
    sizes = {}
    for handle in proc.names(f"{folder}/fd"):
        with suppress(OSError):
            link = Path(f"{folder}/fd/{handle}")
            if not (file := link.stat()).st_nlink and bytes(link.readlink()).startswith(inside):
                sizes[file.st_ino] = _filled(file)
    return sizes


def _deleted_mappings(folder: str) -> Iterator[_Mapping]:
    text = proc.read(f"{folder}/maps", long=True)
    for line in text.split(b"\n") if DELETED in text else ():
        if line.endswith(DELETED):
            addresses, _, offset, _, inode, path = line.removesuffix(DELETED).split(maxsplit=5)
            start, end = (int(address, 16) for address in addresses.split(b"-"))
            link = f"{folder}/map_files/{start:x}-{end:x}"
            yield _Mapping(int(inode), path, int(offset, 16) + end - start, link)


def _shared_memory(folder: str, mappings: list[_Mapping], shmem_before: int) -> int:
    filled = _exact_size(mappings)
    if filled is None:
        # Three upper bounds, so that a large map which is hardly used still costs little.
        filled = min(
            sum(mapping.reach for mapping in mappings),
            proc.stat(folder).faults * mmap.PAGESIZE,
            proc.machine_shmem() - shmem_before,
        )
    return max(0, filled - 1024 * proc.number(proc.read(f"{folder}/status"), b"RssShmem"))


def _closed_files(folder: str, mappings: list[_Mapping]) -> int:
    if (filled := _exact_size(mappings)) is not None:
        return filled
    # One mapped page keeps a whole file, so what the process has written counts too.
    written = proc.number(proc.read(f"{folder}/io"), b"wchar")
    mapped = sum(mapping.reach for mapping in mappings)
    return min(len(mappings) * MAX_FILE_MB * 2**20, max(mapped, written))


def _exact_size(mappings: list[_Mapping]) -> int | None:
    """Return the filled bytes of the mapped files, or None without the privilege to see them."""
    total = 0
    for mapping in mappings:
        try:
            total += _filled(Path(mapping.link).stat())
        except PermissionError:
            return None
        except OSError:
            continue  # it has just been unmapped
    return total


def _filled(file: os.stat_result) -> int:
    return min(file.st_size, 512 * getattr(file, "st_blocks", 0))
