"""Says in a few words whose code is flagged, for the teacher's table of grades."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from arena.course.audit import borrowing, copies
from arena.course.audit.class_code import stored_code
from arena.course.audit.code_shapes import Code, GivenCode
from arena.course.audit.copies import Copies
from arena.store.folder import AUDIT_NOTES
from arena.store.read import Stored


class AuditNote(NamedTuple):
    """What only an audit can learn of an entrant. It holds while the code is unchanged."""

    source_hash: str
    outside: list[str]
    """The phrases of its flags for code from outside the class."""
    imported: list[str] | None
    """The house agents that it really imported, or None if it was not run to see."""


def code_flags(stored: Stored) -> dict[str, str]:
    """Return a phrase such as "audit: borrows markov" by entrant name, without running any code."""
    given, notes = GivenCode(stored.course.given), _read_notes(stored)
    imported = {name: note.imported for name, note in notes.items() if note.imported is not None}
    phrases: dict[str, list[str]] = {}
    for flag in flag_code(stored, stored_code(stored, given), given, imported):
        for name, phrase in flag.phrases.items():
            phrases.setdefault(name, []).append(phrase)
    for name, note in notes.items():
        phrases.setdefault(name, []).extend(note.outside)
    return {name: f"audit: {', and '.join(each)}" for name, each in phrases.items() if each}


def flag_code(
    stored: Stored, codes: Mapping[str, Code], given: GivenCode, imported: Mapping[str, list[str]]
) -> list[Copies]:
    """Flag the class's code. `imported` has the house agents that entrants really imported."""
    if not borrowing.is_allowed(stored):
        imported = {name: [] for name in codes}
    return [
        *copies.identical(codes),
        *copies.by_code(codes),
        *borrowing.borrowed(codes, given, imported),
    ]


def notes_text(stored: Stored, flags: Sequence[Copies], imported: Mapping[str, list[str]]) -> str:
    """Return the text of the file in which an audit leaves its notes for `code_flags`."""
    outside = [flag.phrases for flag in flags if flag.against]
    notes = {
        each.name: AuditNote(
            each.source_hash,
            [phrases[each.name] for phrases in outside if each.name in phrases],
            imported.get(each.name),
        )._asdict()
        for each in stored.entrants
        if each.code
    }
    return json.dumps(notes)


def _read_notes(stored: Stored) -> dict[str, AuditNote]:
    """Return the last audit's notes on the entrants whose code has not changed since."""
    if not stored.path:
        return {}
    try:
        saved = json.loads(stored.path.with_name(AUDIT_NOTES).read_bytes())
        notes = {name: AuditNote(**each) for name, each in saved.items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}
    hashes = {each.name: each.source_hash for each in stored.entrants}
    return {name: note for name, note in notes.items() if note.source_hash == hashes.get(name)}
