"""What a store keeps of a class: its entries and its scale."""

import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.store.database import connect, read_meta
from arena.store.records import Course
from arena.uploads.person import Decision, Entry, Person


def course_as_meta(course: Course) -> dict[str, Any]:
    return course._asdict() | {"entries": [*map(_entry_as_meta, course.entries)]}


def course_of_meta(meta: Mapping[str, Any]) -> Course:
    try:
        stored = meta.get("course", {})
        entries = [_entry_of_meta(**each) for each in stored.get("entries", ())]
        return Course(**stored)._replace(entries=entries)
    except (TypeError, AttributeError):
        raise sqlite3.DatabaseError("its class cannot be read") from None


def _entry_as_meta(entry: Entry) -> dict[str, Any]:
    """Flatten the entry, as the store's format has it."""
    flat = entry._asdict()
    person = flat.pop("person")
    flat["decision"] = entry.decision._asdict()
    return flat | {"student": person.name, "id": person.id, "columns": person.columns}


def _entry_of_meta(student: str, id: str, columns: Mapping[str, str], **rest: Any) -> Entry:
    decision = Decision(**rest.pop("decision", {}))
    return Entry(person=Person(student, id, columns=columns), decision=decision, **rest)


def stored_entries(path: Path) -> list[Entry]:
    """Return the last run's entries, or none. A faulty store is left for the run to report."""
    with suppress(InputError, OSError):
        if path.is_file():
            with connect(path, thorough=False) as database:
                return [*course_of_meta(read_meta(database)).entries]
    return []
