"""A run's temporary folder. One that a killed run left behind is removed by the next."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

PREFIX = "arena-"
MARK, LOCK = ".made-by-arena", ".lock"


@contextmanager
def temp_folder() -> Iterator[Path]:
    """Make a temporary folder for this context, after removing any that dead runs left behind.

    A folder is locked while in use, and the system frees a lock when its holder dies.
    """
    for mark in Path(tempfile.gettempdir()).glob(f"{PREFIX}*/{MARK}"):
        with suppress(OSError):  # it is in use, or has just gone
            if sys.platform == "win32" or mark.parent.lstat().st_uid == os.getuid():
                with FileLock(mark.parent / LOCK, blocking=False):
                    pass
                remove_folder(mark.parent)
    folder = Path(tempfile.mkdtemp(prefix=PREFIX))
    try:
        with FileLock(folder / LOCK, thread_local=False):
            (folder / MARK).touch()  # only now, so that it is never marked but not yet locked
            yield folder
    finally:
        remove_folder(folder)


def remove_folder(folder: Path) -> None:
    """Remove what can be removed, whatever rights an agent gave to the things in it."""
    with suppress(RecursionError, OSError):  # folders nested thousands deep
        tempfile.TemporaryDirectory._rmtree(str(folder), ignore_errors=True)  # type: ignore[attr-defined]
