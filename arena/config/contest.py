"""What a config says of a live contest, and how its students join the config's own entrants."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.hosting.entrant import Entrant, Submission, unused_name
from arena.uploads.person import Entry, Person


class ContestTerms(NamedTuple):
    """A config's settings for a live contest. `deadline` is in seconds since 1970."""

    title: str
    deadline: float | None
    uploads_per_day: int
    pause_s: float
    """The least time from the end of one ladder run to the start of the next."""
    roster: Sequence[Person]
    fingerprint: str
    """A hash of the config's text."""


def join_students(
    own: Sequence[Entrant], students: Sequence[tuple[Entry, Submission | None]]
) -> tuple[list[Entrant], list[Entry]]:
    """Add the students to the config's own entrants, and return all entrants and the entries.

    A student whose name is taken gets a number after it.
    """
    entrants, entries, taken = [*own], [], {entrant.name for entrant in own}
    for entry, code in students:
        name = unused_name(entry.name, taken)
        taken.add(name)
        entries.append(entry._replace(name=name, missing=code is None))
        if code:
            entrants.append(Entrant(name, entry.file, {}, code, code.source_hash, isolated=True))
    return entrants, entries
