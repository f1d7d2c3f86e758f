"""What a tournament hands to the store."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from arena.arrays import Array, Bools, Floats, Ints

Table = tuple[str, ...]  # names, sorted


class Eligibility(NamedTuple):
    """What is known of an entrant under some limits. It has no reason if it may play."""

    limits: str
    reason: str | None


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
    exclusions: Mapping[str, str]  # the reason, by entrant
    logs: Mapping[str, str]
