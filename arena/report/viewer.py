"""The matches that the page's viewer steps through, within a budget of bytes."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from arena.ratings.standings import Ratings
from arena.report.replay import cell, columns, total_heading
from arena.store.read import Replay, Stored

BUDGET = 1_500_000
MAX_MATCHES = 400
MAX_ROUNDS = 1000


def matches(stored: Stored, ratings: Ratings) -> list[dict[str, Any]]:
    chosen: list[dict[str, Any]] = []
    size = 0
    for members in _most_telling_first(stored, ratings):
        if replay := stored.replay(members):
            match = _encode(replay)
            size += len(json.dumps(match))
            if size > BUDGET or len(chosen) == MAX_MATCHES:
                break
            chosen.append(match)
    return chosen


def _most_telling_first(stored: Stored, ratings: Ratings) -> Iterator[tuple[int, ...]]:
    """A table of each entrant with its worst opponent, then with its best, then the rest."""
    place = {entrant.name: index for index, entrant in enumerate(stored.playing)}
    seated = defaultdict(list)
    for members in stored.tables:
        for member in members:
            seated[member].append(members)
    first = [
        next(table for table in seated[place[name]] if place[list(profile.against)[end]] in table)
        for end in (0, -1)
        for name, profile in ratings.profiles.items()
    ]
    return iter(dict.fromkeys([*first, *stored.tables]))


def _encode(replay: Replay) -> dict[str, Any]:
    """Rounds repeat, so each distinct one is spelt out once."""
    rounds = replay.rounds[: min(MAX_ROUNDS, 20_000 // len(replay.seating))]
    by_seat, shared = columns(replay)
    raw = np.ascontiguousarray(rounds).view(f"V{rounds.dtype.itemsize}")
    _, firsts, kinds = np.unique(raw, return_index=True, return_inverse=True)
    values = {f.name: rounds[f.name][firsts].tolist() for f in replay.fields}
    distinct = [
        [
            [[cell(f, value) for value in values[f.name][kind]] for f in by_seat],
            ", ".join(f"{f.name}: {cell(f, values[f.name][kind])}" for f in shared),
            values["points"][kind],
        ]
        for kind in range(len(firsts))
    ]
    return {
        "seating": replay.seating,
        "forfeits": replay.forfeits,
        "columns": [*(field.name for field in by_seat), total_heading(replay)],
        "distinct": distinct,
        "rounds": kinds.tolist(),
    }
