"""Puts other attempts of some students in the place of those that were entered."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from arena.hosting.entrant import Entrant, Submission
from arena.uploads.class_list import showing
from arena.uploads.person import Entry


def with_attempts(
    entrants: Sequence[Entrant], entries: Sequence[Entry], chosen: Mapping[str, Submission]
) -> tuple[list[Entrant], list[Entry]]:
    """Return the entrants and entries, with the `chosen` code for each entrant that it names."""
    return [
        replace(each, code=code, source_hash=code.source_hash)
        if (code := chosen.get(each.name))
        else each
        for each in entrants
    ], [
        showing(each, chosen[each.entrant]) if each.entrant in chosen and not each.missing else each
        for each in entries
    ]
