"""A result folder: one writer at a time, and nothing in it is ever destroyed."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from arena.errors import InputError
from arena.store.database import FILE

LOCK, RECORD, OWNER = ".lock", ".arena-written.json", ".arena-config"
CSV, JSON, PAGE, LOGS = "leaderboard.csv", "leaderboard.json", "report.html", "logs"
GRADES, FEEDBACK, PUBLIC, ALIASES = "grades.csv", "feedback", "public", "aliases.csv"
AUDIT, EVOLUTION = "audit.html", "evolution"
AUDIT_NOTES = ".arena-audit.json"
CONTEST, FINAL = "contest.sqlite", "final"  # in a live contest's folder
LOG_HEADER, FEEDBACK_HEADER = "Arena log for ", "<!doctype html><!-- Arena feedback -->"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other runs out. The system frees the lock if its holder dies."""
    made, lock = not folder.exists(), FileLock(folder.absolute() / LOCK, blocking=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(
            f"{folder} is in use by another run. Wait for it to end, or choose another --out."
        ) from None
    except OSError as error:
        raise InputError(
            f"cannot write to {folder} ({error.strerror}). Choose another --out."
        ) from None
    try:
        yield
    finally:
        unused = made and {path.name for path in folder.iterdir()} <= {LOCK}
        lock.release()
        if unused:
            shutil.rmtree(folder, ignore_errors=True)


def place_aside(path: Path) -> Path:
    """Return the first free path of name.old-1, name.old-2 and so on. A file keeps its ending."""
    stem, ending = (path.stem, path.suffix) if path.is_file() else (path.name, "")
    names = (path.with_name(f"{stem}.old-{number}{ending}") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def set_aside(folder: Path) -> Path:
    """Move our files to a new folder beside this one. The user's own files stay."""
    aside = place_aside(folder.resolve())
    aside.mkdir()
    if (folder / RECORD).is_file():
        shutil.copyfile(folder / RECORD, aside / RECORD)
    # The store goes last: until it has gone, an interrupted run would set it aside again.
    made_later = (GRADES, ALIASES, AUDIT, AUDIT_NOTES, PUBLIC, EVOLUTION, f"{EVOLUTION}.html")
    last = [
        folder / name for name in (*made_later, CSV, JSON, PAGE, OWNER, f"{FILE}-journal", FILE)
    ]
    for path in [*our_logs(folder), *our_feedback(folder), *filter(Path.exists, last)]:
        target = aside / path.relative_to(folder)
        target.parent.mkdir(exist_ok=True)
        shutil.move(path, target)
    return aside if folder.is_absolute() or not folder.name else folder.with_name(aside.name)


def our_logs(folder: Path) -> list[Path]:
    return _ours((folder / LOGS).glob("*.log"), LOG_HEADER)


def our_feedback(folder: Path) -> list[Path]:
    return _ours((folder / FEEDBACK).glob("*.html"), FEEDBACK_HEADER)


def _ours(paths: Iterator[Path], header: str) -> list[Path]:
    """Return the files that start with Arena's `header`. The others may be the user's own."""

    def ours(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(len(header)) == header.encode()

    return [path for path in paths if path.is_file() and ours(path)]
