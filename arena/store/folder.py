"""A result folder: one writer at a time, and nothing in it is ever destroyed."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

from arena.errors import InputError
from arena.store import write as store

LOCK = ".lock"
CSV, JSON, PAGE, LOGS = "leaderboard.csv", "leaderboard.json", "report.html", "logs"
LOG_HEADER = "Arena log for "


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """SQLite's own lock works on every system, and is released when its holder dies."""
    made = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = sqlite3.connect(folder / LOCK, timeout=0)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(f"cannot write to {folder} ({cause}). Choose another --out.") from None
    with closing(lock):
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise InputError(
                    f"cannot write to {folder} ({error}). Choose another --out."
                ) from None
            raise InputError(
                f"{folder} is in use by another run. Wait for it to end, or choose another --out."
            ) from None
        try:
            yield
        finally:
            if made and [path.name for path in folder.iterdir()] == [LOCK]:
                shutil.rmtree(folder, ignore_errors=True)


def set_aside(folder: Path) -> Path:
    """Move our files to a new folder beside this one. The user's own files stay."""
    home = folder.resolve()
    names = (home.with_name(f"{home.name}.old-{number}") for number in count(1))
    aside = next(name for name in names if not name.exists())
    aside.mkdir()
    # The store goes last: until it has gone, an interrupted run would set it aside again.
    last = [folder / name for name in (CSV, JSON, PAGE, f"{store.FILE}-journal", store.FILE)]
    for path in [*our_logs(folder), *filter(Path.exists, last)]:
        target = aside / path.relative_to(folder)
        target.parent.mkdir(exist_ok=True)
        shutil.move(path, target)
    return aside if folder.is_absolute() or not folder.name else folder.with_name(aside.name)


def our_logs(folder: Path) -> list[Path]:
    """The folder may be the user's own, with other logs in it."""

    def ours(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(len(LOG_HEADER)) == LOG_HEADER.encode()

    return [path for path in (folder / LOGS).glob("*.log") if path.is_file() and ours(path)]
