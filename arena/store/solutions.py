"""The slow solutions that a result keeps, so that they are found only once."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from arena.errors import InputError
from arena.store.code import read_files
from arena.store.database import connect, read_meta


def read_solutions(database: sqlite3.Connection) -> dict[str, bytes]:
    """Return the contents of the solutions' files, by name."""
    return read_files(database, read_meta(database).get("solutions", {}))


def stored_solutions(path: Path) -> dict[str, bytes]:
    """Return the last run's solutions, or none. A faulty store is left for the run to report."""
    with suppress(InputError, OSError):
        if path.is_file():
            with connect(path, thorough=False) as database:
                return read_solutions(database)
    return {}
