"""Brings a contest's students into line with its roster. A link never passes to another person."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence

from arena.contest.store import Participant, Records
from arena.errors import InputError
from arena.text import listing
from arena.uploads.person import IDS, Person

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


def columns_for(id: str, name: str, roster: Roster) -> dict[str, str]:
    """Return a roster's row for a student whom the organiser adds by hand.

    The id goes in the column whose ids look like it, where a gradebook will look for it.
    """

    def shape(text: str) -> str:
        return re.sub(r"\d", "0", re.sub(r"[^\W\d]+", "a", text))

    if re.fullmatch(r"[^@\s]+@[^@\s]+", id):
        return {"email": id, "name": name}
    used = [key for key in IDS if key != "email" and any(row.columns.get(key) for row in roster)]
    # The id column comes last, since on Canvas a wrong number there is a stranger's.
    used.sort(key=lambda key: key == "id")
    alike = [k for k in used if any(shape(row.columns.get(k, "")) == shape(id) for row in roster)]
    return dict.fromkeys(used, "") | {[*alike, *used, "id"][0]: id, "name": name}


def has_id(student: Person, id: str) -> bool:
    """Say whether `id` is any of the student's ids."""
    return _id_key(id) in map(_id_key, [student.id, *student.ids])


def _id_key(id: str) -> str:
    return id.casefold().lstrip("0") or id  # a spreadsheet drops leading zeros


def _paired(students: list[Participant], roster: Roster) -> list[tuple[Person, Participant | None]]:
    """Pair each roster row with its student: by any of their ids, or by name if either has none."""
    by_id, ids = {each.id: each for each in students if each.id}, {row.id for row in roster}
    left = [each for each in students if not (each.id and each.id in ids)]
    known = {place: by_id[row.id] for place, row in enumerate(roster) if row.id in by_id}
    known |= _by_other_ids(left, roster, {*known})
    taken, pairs = {each.number for each in known.values()}, []
    left = [each for each in left if each.number not in taken]
    for place, row in enumerate(roster):
        named = (each for each in left if each.name == row.name and not (row.id and each.id))
        student = known.get(place) or next(named, None)
        left = [each for each in left if each is not student]
        pairs.append((row, student))
    return pairs


def _by_other_ids(
    students: list[Participant], roster: Roster, taken: set[int]
) -> dict[int, Participant]:
    """Return the students who share an id with just one row, by that row's place."""
    places, found = defaultdict(set), dict[int, Participant]()
    for place, row in enumerate(roster):
        for column in filter(row.columns.get, IDS):
            for key in (column, "any"):
                places[key, _id_key(row.columns[column])].add(place)
    for student in students:
        # Two columns may hold one number by chance, so only a lone id is sought in all of them.
        own = [(key, student.columns[key]) for key in IDS if student.columns.get(key)]
        rows = [places[key if len(own) > 1 else "any", _id_key(id)] for key, id in own]
        fits = {place for each in rows if len(each) == 1 for place in each} - taken
        if len(fits) == 1:
            found.setdefault(fits.pop(), student)
    return found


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
