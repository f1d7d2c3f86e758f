"""The matches that the page's viewer steps through, within a budget of bytes."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from arena.ratings.standings import Ratings
from arena.report.replay import cell, fields
from arena.store.read import Replay, Stored

BUDGET = 1_500_000
MAX_MATCHES = 400
MAX_ROUNDS = 1000


def matches(stored: Stored, ratings: Ratings) -> list[dict[str, Any]]:
    chosen: list[dict[str, Any]] = []
    size = 0
    for members in _most_telling_first(stored, ratings):
        if replay := stored.replay(members):
            match = _encode(replay, stored)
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


def _encode(replay: Replay, stored: Stored) -> dict[str, Any]:
    """Rounds repeat, so each distinct one is spelt out once."""
    players, labels = len(replay.seating), stored.game["shown"]
    rounds = replay.rounds[: min(MAX_ROUNDS, 20_000 // players)]
    by_seat, shared = fields(rounds, players)
    raw = np.ascontiguousarray(rounds).view(f"V{rounds.dtype.itemsize}")
    _, firsts, kinds = np.unique(raw, return_index=True, return_inverse=True)
    columns = {name: rounds[name][firsts].tolist() for name in (*by_seat, *shared)}
    distinct = [
        [
            [[cell(name, value, labels) for value in columns[name][kind]] for name in by_seat],
            ", ".join(f"{name}: {cell(name, columns[name][kind], labels)}" for name in shared),
            columns["points"][kind],
        ]
        for kind in range(len(firsts))
    ]
    return {
        "seating": replay.seating,
        "forfeits": replay.forfeits,
        "columns": by_seat,
        "distinct": distinct,
        "rounds": kinds.tolist(),
    }
