"""What a tournament hands to the store."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from arena.arrays import Array, Bools, Floats, Ints
from arena.uploads.person import Entry

Table = tuple[str, ...]  # names, sorted


class Course(NamedTuple):
    """What a config says of its class. None of it changes a match."""

    title: str = ""
    entries: Sequence[Entry] = ()
    has_roster: bool = False
    scale: Mapping[str, float] = {}
    """By unranked challenger, the grade for scoring as it does."""
    late_penalty: float = 0.0
    given: Mapping[str, str] = {}
    """The code of the Python files and notebooks that every student got, by file name."""
    overrides: str = ""
    """The path of the teacher's overrides. In a store, it is relative to the result's folder."""
    keys: Mapping[str, Any] = {}
    """The config's keys on the class, as they were typed, for the config that repeats the run."""
    uploaded: Sequence[str] = ()
    """The entrants that come from the `agents` among those keys."""
    grading: Mapping[str, Any] | None = None
    """The config's [grades] table at the time of the run, by which a later edit shows."""


class Eligibility(NamedTuple):
    """What is known of an entrant under some limits. It has no reason if it may play."""

    limits: str
    reason: str | None


class Admission(NamedTuple):
    """Who may play, after the trials."""

    eligibility: dict[str, Eligibility]
    logs: dict[str, str]
    """The logs of the newly excluded entrants."""
    asked_solution: bool
    """Whether a submission wants the game solved."""
    quick: frozenset[str] = frozenset()
    """The submissions that were tried just now, and whose moves cost less than their messages."""


class Wave(NamedTuple):
    """All that is to have been played before the next decision. A round robin is one wave."""

    repetitions: dict[Table, int]
    draw: Mapping[str, Any]
    """What a later run needs to keep a sample."""
    settling: dict[str, Any] | None = None
    """In a run that settles: the wave's `number`, from 1, and in the end whether it `settled`."""


class ChunkResult(NamedTuple):
    """The matches of one chunk. In rotation r, seat s holds `table[order[(r + s) % players]]`."""

    sittings: Sequence[tuple[Table, int]]  # each with its repetition
    order: Ints  # (sittings, players)
    score: Floats  # (sittings, rotations, seats)
    raw_score: Floats
    forfeited: Bools
    curves: Array  # (sittings, places in the table, stretches)
    neutralised: list[bool | None]
    replays: dict[int, bytes]  # by sitting, as `pack_rounds` gives them
    highlights: dict[tuple[int, int], bytes]  # the same, by sitting and rotation
    exclusions: Mapping[str, str]  # the reason, by entrant
    logs: Mapping[str, str]
    end_faults: Mapping[str, str]  # the logs of errors in `match_over`
