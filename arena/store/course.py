"""What a store keeps of a class: its entries, its scale, and each entrant's alias."""

import json
import secrets
import sqlite3
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.store.database import connect, read_meta
from arena.store.records import Course, Entry

LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # with no vowel, an alias spells nobody's name


def course_as_meta(course: Course) -> dict[str, Any]:
    return course._asdict() | {"entries": [entry._asdict() for entry in course.entries]}


def course_of_meta(meta: Mapping[str, Any]) -> Course:
    try:
        course = Course(**meta.get("course", {}))
        return course._replace(entries=[Entry(**each) for each in course.entries])  # type: ignore[arg-type]
    except TypeError:
        raise sqlite3.DatabaseError("its class cannot be read") from None


def stored_entries(path: Path) -> list[Entry]:
    """Those of the last run, if there was one. What is wrong with a store is said later."""
    with suppress(InputError, OSError):
        if path.is_file():
            with connect(path, thorough=False) as database:
                return [*course_of_meta(read_meta(database)).entries]
    return []


def new_alias(taken: Container[str]) -> str:
    """It says nothing of the name."""
    while (alias := "Player " + "".join(secrets.choice(LETTERS) for _ in range(4))) in taken:
        pass
    return alias


def aliases_for(
    database: sqlite3.Connection, names: Iterable[str], given: Mapping[str, str] | None = None
) -> dict[str, str]:
    """One that is not `given` is drawn when it is first needed. All are then kept."""
    stored = read_meta(database).get("aliases", {})
    aliases: dict[str, str] = {**stored, **(given or {})}
    taken = {*aliases.values()}
    for name in names:
        if name not in aliases:
            aliases[name] = new_alias(taken)
            taken.add(aliases[name])
    if aliases != stored:
        with database:
            database.execute("REPLACE INTO meta VALUES ('aliases', ?)", (json.dumps(aliases),))
    return aliases
