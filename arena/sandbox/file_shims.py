"""Lets Python copy and move files in the scratch folder, where Linux's guards are too coarse.

This module is a convenience and no guard: a submission that goes round it meets the kernel.
"""

import errno
import os
import shutil
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any


def skip_metadata_changes(scratch: Path) -> None:
    """Make setting the mode or times of a file in `scratch` succeed and do nothing.

    Landlock does not guard a file's mode or times, and the filter cannot see a path, so it refuses
    such calls everywhere. But `shutil.copy` and its kin end with one.
    """
    for name in ("chmod", "fchmod", "utime"):
        setattr(os, name, _skipped_in(scratch.resolve(), getattr(os, name)))


def move_by_copying(scratch: Path) -> None:
    """Make renaming work between the folders of `scratch`, which Landlock 1 always refuses."""
    for name in ("rename", "replace"):
        setattr(os, name, _copied_in(scratch.resolve(), getattr(os, name)))


def _skipped_in(scratch: Path, change: Callable[..., None]) -> Callable[..., None]:
    @wraps(change)
    def skipped(path: Any, *args: Any, **options: Any) -> None:
        try:
            change(path, *args, **options)
        except PermissionError:
            # A missing file must still raise: that is how Path.touch knows to make it.
            if not _locate(path, options.get("dir_fd")).is_relative_to(scratch):
                raise

    return skipped


def _copied_in(scratch: Path, move: Callable[..., None]) -> Callable[..., None]:
    @wraps(move)
    def moved(src: Any, dst: Any, **folders: Any) -> None:
        try:
            move(src, dst, **folders)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            source, wanted = _locate(src, folders.get("src_dir_fd")), Path(os.fsdecode(dst))
            target = _locate(wanted.parent, folders.get("dst_dir_fd")) / wanted.name
            if not (source.is_relative_to(scratch) and target.is_relative_to(scratch)):
                raise
            # The last step is a true rename, which decides what may be replaced.
            copy = target.with_name(f".moving-{os.urandom(8).hex()}")
            try:
                (shutil.copytree if source.is_dir() else shutil.copyfile)(source, copy)
                move(copy, target)
            finally:
                _remove(copy)
            _remove(source)

    return moved


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _locate(path: Any, dir_fd: int | None) -> Path:
    if isinstance(path, int):
        return Path(f"/proc/self/fd/{path}").readlink()
    folder = Path() if dir_fd is None else _locate(dir_fd, None)
    return (folder / os.fsdecode(path)).resolve(strict=True)
