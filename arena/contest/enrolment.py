"""Brings a contest's students into line with its roster. A link never passes to another person."""

import json
import re
from collections.abc import Sequence

from arena.contest.store import Participant, Records
from arena.errors import InputError
from arena.text import listing
from arena.uploads.person import Person

Roster = Sequence[Person]


def enrol(records: Records, roster: Roster) -> list[str]:
    """Update the students from the roster, and return a line for each kind of change.

    New rows get links, and nobody loses theirs.
    """
    students, added, renamed = records.students(), [], []
    for row, known in _paired(students, roster):
        if not known:
            records.add_student(row.id, row.name, row.columns)
            added.append(_called(row.name, row.id))
        elif (known.id, known.name, known.columns) != (row.id, row.name, row.columns):
            if known.name != row.name:
                _require_same_person(known, row, students, roster)
                renamed.append(f"{known.name} to {row.name}")
            columns = json.dumps(row.columns)
            records.update_student(known.number, id=row.id, name=row.name, columns=columns)
        else:
            continue
        records.changed()
    gone = [_called(s.name, s.id) for s in off_roster(students, roster) if not s.withdrawn]
    news = {
        "New on the roster": added if students else [],
        "Renamed": renamed,
        "Not on the roster, but in the contest until you withdraw them": gone,
    }
    return [f"{what}: {listing(who, 20)}." for what, who in news.items() if who]


def off_roster(students: list[Participant], roster: Roster) -> list[Participant]:
    """Return the students who are not on the roster, or none if there is no roster."""
    listed = {known.number for _, known in _paired(students, roster) if known}
    return [each for each in students if roster and each.number not in listed]


def _paired(students: list[Participant], roster: Roster) -> list[tuple[Person, Participant | None]]:
    """Pair each roster row with its student: by id, or by name if either has no id."""
    by_id, ids = {each.id: each for each in students if each.id}, {row.id for row in roster}
    left = [each for each in students if not (each.id and each.id in ids)]
    pairs = []
    for row in roster:
        named = (each for each in left if each.name == row.name and not (row.id and each.id))
        known = by_id.get(row.id) or next(named, None)
        left = [each for each in left if each is not known]
        pairs.append((row, known))
    return pairs


def _require_same_person(
    known: Participant, row: Person, students: list[Participant], roster: Roster
) -> None:
    """Refuse a change of name that looks as if the id had passed to another person."""

    def words(name: str) -> set[str]:
        return {*re.findall(r"\w\w+|[^\x00-\u2dff]", name.casefold())}

    had = {(each.id, each.name) for each in students}
    moved = any(each.name == known.name and (each.id, each.name) not in had for each in roster)
    if moved or words(known.name).isdisjoint(words(row.name)):
        raise InputError(
            f"the roster gives the id {row.id} to {row.name}, but it was {known.name}'s, with "
            "their link and their uploads. Keep every student's id as it was, and give a new "
            "student a new one."
        )


def _called(name: str, id: str) -> str:
    return f"{name} ({id})" if id else name
