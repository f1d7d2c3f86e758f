"""Lets Python's file copying work under the filter, which refuses to set modes and times.

Landlock does not guard a file's mode or times, and the filter cannot see a path, so it refuses
such calls everywhere. But `shutil.copy` and its kin end with one. This module is a convenience and
no guard: a submission that goes round it meets the filter.
"""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any


def skip_metadata_changes(scratch: Path) -> None:
    """From now on, setting the mode or times of a file in `scratch` succeeds and does nothing."""
    for name in ("chmod", "fchmod", "utime"):
        setattr(os, name, _skipped_in(scratch.resolve(), getattr(os, name)))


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


def _locate(path: Any, dir_fd: int | None) -> Path:
    if isinstance(path, int):
        return Path(f"/proc/self/fd/{path}").readlink()
    folder = Path() if dir_fd is None else _locate(dir_fd, None)
    return (folder / os.fsdecode(path)).resolve(strict=True)
