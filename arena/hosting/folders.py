"""Lays out a submission's files for a batch, and tells afterwards whether it wrote any."""

import os
from contextlib import suppress
from pathlib import Path

from arena.engine.players.player import Excluded
from arena.hosting.state_scope import StateScope
from arena.uploads.submission import Submission
from arena.uploads.trees import file_at

COPY_PREFIX = "match-"
MAX_COPIED_FILES = 4000
LONG_AGO = 10**9  # seconds since 1970


def lay_out(
    submission: Submission, root: Path, scope: StateScope, rows: int, room_mb: int
) -> list[Path]:
    """Unpack a submission in `root`, or once for each row if `scope` asks. Return the folders."""
    folders = [root]
    if scope is StateScope.FILES:
        size, files = sum(map(len, submission.files.values())), len(submission.files)
        if rows > 1 and (rows * size > room_mb * 2**19 or rows * files > MAX_COPIED_FILES):
            raise Excluded("its files are too large to copy for each match").for_want_of("room")
        folders = [root / f"{COPY_PREFIX}{row}" for row in range(rows)]
    for folder in folders:
        submission.unpack(folder)
    return folders


def own_folder(submission: Submission) -> Path | None:
    """Return the folder that a submission was found in, if that still holds the same files."""
    with suppress(OSError):
        folder, files = submission.origin, submission.files.items()
        if folder and all(file_at(folder / name).data == data for name, data in files):
            return folder.absolute()
    return None


class FolderWatch:
    """Notices a write among a submission's files, by sizes and times."""

    def __init__(self, root: Path, submission: Submission, is_scratch: bool) -> None:
        """Watch all of a scratch folder, or else only the folders with the submission's files."""
        parents = {parent for name in submission.files for parent in Path(name).parents}
        self._folders = [root] if is_scratch else [root / parent for parent in parents]
        self._is_scratch = is_scratch

    def started(self) -> "FolderWatch":
        """Start counting writes, and return this watch."""
        if self._is_scratch:  # a file's time is too coarse to show a quick write
            for path in self._listing():
                with suppress(OSError):
                    os.utime(path, (LONG_AGO, LONG_AGO))
        self._before = self._listing()
        return self

    @property
    def written(self) -> bool:
        return self._listing() != self._before

    def _listing(self) -> dict[str, tuple[int, int]]:
        listing, waiting = {}, [*map(str, self._folders)]
        while waiting:
            with suppress(OSError), os.scandir(folder := waiting.pop()) as entries:
                if self._is_scratch:  # this also shows a file that came and went
                    listing[folder] = (0, os.lstat(folder).st_mtime_ns)
                for entry in entries:
                    if entry.is_file(follow_symlinks=False):
                        status = os.lstat(entry)
                        listing[entry.path] = (status.st_size, status.st_mtime_ns)
                    elif self._is_scratch and entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
        return listing
