"""Reads the teacher's decisions about single students: teams, attempts, lateness and grades."""

import math
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from arena.errors import InputError
from arena.text import listing
from arena.uploads import roster
from arena.uploads.person import IDS, Decision, Person
from arena.uploads.roster_index import RosterIndex
from arena.uploads.table import read_table

_OWN = {"use": ("use",), "late": ("late",), "add": ("add",), "grade": ("grade",)}
COLUMNS = (
    {k: v for k, v in roster.COLUMNS.items() if k not in ("file", "status")}
    | _OWN
    | {"reason": ("reason",)}
)
ANSWERS = dict.fromkeys(("yes", "y", "true", "1", "1.0"), True)
ANSWERS |= dict.fromkeys(("no", "n", "false", "0", "0.0"), False)


class Override(NamedTuple):
    """One line of the overrides."""

    place: str
    """The file and line, for messages."""
    student: Person
    decision: Decision


def read_overrides(path: Path) -> list[Override]:
    def refuse_misspelt(heading: str) -> None:
        meant = get_close_matches(heading, Decision._fields, n=1, cutoff=0.7)
        for column in meant or {"file": ["use"], "points": ["add"]}.get(heading, []):
            raise InputError(f"{path} has a column {heading!r}. Call it {column!r}.")

    found = []
    for line, row in read_table(path, COLUMNS, refuse_misspelt):
        place, ids = f"{path} line {line}", [row[key] for key in IDS if row.get(key)]
        name = roster.full_name(row)
        if (late := row.get("late", "").casefold()) and late not in ANSWERS:
            raise InputError(f"{place}: late must be yes or no, not {row['late']!r}.")
        decision = Decision(
            row.get("team") or row.get("group", ""),
            row.get("use", ""),
            ANSWERS.get(late),
            _number(row, "add", place) or 0.0,
            _number(row, "grade", place),
            row.get("reason", ""),
        )
        if (decision.grade or 0) < 0:
            raise InputError(f"{place}: grade cannot be below 0. To take points off, use add.")
        if name or ids:
            found.append(Override(place, Person(name, other_ids=tuple(ids)), decision))
        elif decision != Decision():
            raise InputError(f"{place} does not say whom it is for. Fill in id or name.")
    return found


def decisions_by_student(
    overrides: Sequence[Override], students: Sequence[Person]
) -> dict[int, Decision]:
    """Return the decisions by each student's place in `students`. Each line must fit one."""
    index, decisions = RosterIndex(students, ()), dict[int, Decision]()
    for place, wanted, decision in overrides:
        fits, who = index.meant_by(wanted), " ".join([*wanted.other_ids, wanted.name]).strip()
        if not fits:
            raise InputError(f"{place}: {who!r} fits no student. Write it as arena entries does.")
        if len(fits) > 1:
            people = listing([f"{students[n].name} ({students[n].id})" for n in fits])
            raise InputError(f"{place}: {who!r} fits several students: {people}. Give one id.")
        decisions[fits[0]] = _merged(decisions.get(fits[0], Decision()), decision, place)
    return decisions


def _merged(earlier: Decision, later: Decision, place: str) -> Decision:
    """Join two lines for one student. Their points add up, but they may not contradict."""
    merged = earlier._asdict()
    for key in ("team", "use", "late", "grade"):
        if (value := getattr(later, key)) not in ("", None):
            if merged[key] not in ("", None, value):
                raise InputError(f"{place}: an earlier line gives them another {key}. Remove one.")
            merged[key] = value
    reason = "; ".join(dict.fromkeys(filter(None, [earlier.reason, later.reason])))
    return Decision(**merged)._replace(add=earlier.add + later.add, reason=reason)


def _number(row: dict[str, str], column: str, place: str) -> float | None:
    """Read a cell as a number, which may have a decimal comma. An empty cell gives None."""
    if not (cell := row.get(column, "")):
        return None
    try:
        number = float(cell.lstrip("'").replace(",", ".").replace("\u2212", "-").replace(" ", ""))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{place}: {column} must be a number such as 5 or -2.5, not {cell!r}.")
    return number
