"""The files of submissions and of a user's game, kept so that any match can be played again."""

import hashlib
import json
import re
import sqlite3
from collections.abc import Mapping

from arena.uploads.notebook import is_python
from arena.uploads.submission import Submission


def keep_files(database: sqlite3.Connection, files: Mapping[str, bytes]) -> dict[str, str]:
    """Store the files, each distinct content once, and return their hashes by name."""
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    rows = zip(hashes.values(), files.values(), strict=True)
    database.executemany("INSERT OR IGNORE INTO files VALUES (?, ?)", rows)
    return hashes


def keep_submission(database: sqlite3.Connection, code: Submission) -> str:
    """Store a submission's files, and return the JSON for its entrant's `code` column."""
    files = keep_files(database, code.files)
    return json.dumps({"main": code.main, "class": code.class_name, "files": files})


def read_files(database: sqlite3.Connection, hashes: Mapping[str, str]) -> dict[str, bytes]:
    """Read stored files by their hashes.

    A store may be a stranger's, so a name that leads out of its folder counts as damage.
    """
    files = {}
    for name, digest in hashes.items():
        if re.search(r"^([a-zA-Z]:|[/\\]|$)|(^|[/\\])\.\.[. ]*($|[/\\])", name):
            raise sqlite3.DatabaseError("a stored file's name leads out of its folder")
        query = "SELECT CAST(data AS BLOB) FROM files WHERE hash = ?"
        row = database.execute(query, (digest,)).fetchone()
        if not row or hashlib.sha256(row[0]).hexdigest() != digest:
            raise sqlite3.DatabaseError("a stored file is missing or has changed")
        files[name] = row[0]
    return files


def read_submission(database: sqlite3.Connection, name: str, described: str) -> Submission:
    """Rebuild a submission from `described`, the JSON that `keep_submission` returned."""
    try:
        code = json.loads(described)
        files = read_files(database, code["files"])
        if code["main"] not in files or not isinstance(code["class"], str | None):
            raise KeyError
    except (ValueError, KeyError, TypeError, AttributeError):
        raise sqlite3.DatabaseError("a stored submission cannot be read") from None
    return Submission(name, name, files, code["main"], code["class"])


def python_files(database: sqlite3.Connection, described: str) -> list[tuple[str, bytes]]:
    """Read a submission's Python files, main one first. The names may be unsafe as paths."""
    try:
        code = json.loads(described)
        names = sorted(filter(is_python, code["files"]), key=lambda name: name != code["main"])
        hashes = {str(place): code["files"][name] for place, name in enumerate(names)}
    except (ValueError, KeyError, TypeError):
        raise sqlite3.DatabaseError("a stored submission cannot be read") from None
    return [*zip(names, read_files(database, hashes).values(), strict=True)]
