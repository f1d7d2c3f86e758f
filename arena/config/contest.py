"""What a config says of a live contest, and how its students join the config's own entrants."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from arena.hosting.entrant import Entrant, Submission, unused_name
from arena.uploads.person import Entry, Person


class ContestTerms(NamedTuple):
    """A config's settings for a live contest. Times are in seconds since 1970."""

    title: str
    deadline: float | None
    uploads_per_day: int
    pause_s: float
    """The least time from the end of one ladder run to the start of the next."""
    roster: Sequence[Person]
    fingerprint: str
    """A hash of the config's text and the given files."""
    due: float | None
    """The time after which an upload is late."""
    overrides: Path | None

    def is_late(self, uploaded: float, extended: bool) -> bool:
        """Say whether an upload is late. One after the deadline was made in an extension."""
        excused = extended or (self.deadline is not None and uploaded > self.deadline)
        return self.due is not None and uploaded > self.due and not excused


def join_students(
    own: Sequence[Entrant], students: Sequence[tuple[Entry, Submission | None]]
) -> tuple[list[Entrant], list[Entry]]:
    """Add the students to the config's own entrants, and return all entrants and the entries.

    A student whose name is taken gets a number after it. One who `plays_as` another has no code.
    """
    entrants, entries, taken = [*own], [], {entrant.name for entrant in own}
    renamed = {}
    for entry, code in students:
        name = unused_name(entry.name, taken)
        taken.add(name)
        entries.append(entry._replace(name=name, missing=not (code or entry.plays_as)))
        if code:
            renamed[entry.name] = name
            entrants.append(Entrant(name, entry.file, {}, code, code.source_hash, isolated=True))
    return entrants, [each._replace(plays_as=renamed.get(each.plays_as, "")) for each in entries]
