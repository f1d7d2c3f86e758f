"""How many matches one batch may hold."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from arena.arrays import Ints
from arena.engine.seeds import Match
from arena.games.game import Game
from arena.hosting.entrant import Entrant

MAX_MATCHES = 16_384
MAX_CELLS = 2**21  # numbers in the engine's largest array
MAX_HISTORY = 4_000_000  # rounds kept for one plain entrant


def most_rows(entrant: Entrant, rounds: int) -> int:
    """How many matches one entrant may play at once. A plain agent's histories take memory."""
    return entrant.max_rows if entrant.batched else min(entrant.max_rows, MAX_HISTORY // rounds)


def most_matches(game: Game) -> int:
    """The size of a batch that keeps the engine's and the learners' arrays small."""
    width = max([game.players, *map(len, game.options.values())])
    if game.payoffs is not None:
        width = max(width, game.payoffs[0].size // 4)
    if game._table is not None:
        width = max(width, game._table[0].size // 4)
    return min(MAX_MATCHES, MAX_CELLS // (width * game.players))


def most_at_once(game: Game) -> int:
    """How far even one sitting of a huge game is split, at the cost of more rounds to step."""
    return max(
        1, MAX_CELLS // (max([game.players, *map(len, game.options.values())]) * game.players)
    )


def split(
    matches: Sequence[Match], isolated: set[str], most_processes: int, most: int
) -> Iterator[Ints]:
    """The places of the matches of each batch, which seats few enough `isolated` entrants."""
    groups: Iterable[Sequence[int]] = [range(len(matches))]
    if len(isolated) > most_processes:
        groups = _by_processes(matches, isolated, most_processes)
    for group in groups:
        yield from np.array_split(np.array(group), math.ceil(len(group) / most))


def split_for_rows(matches: Sequence[Match], name: str, most: int) -> list[Ints]:
    """Return the places of batches that seat `name` at most `most` times each."""
    seats = np.array([match.seating.count(name) for match in matches])
    own, others = np.flatnonzero(seats), np.flatnonzero(seats == 0)
    parts = np.array_split(own, math.ceil(len(own) / max(1, most // seats.max())))
    return [*parts, others] if others.size else parts


def by_crews(
    isolated: Iterable[str], most_processes: int, players: int
) -> Callable[[Sequence[str]], list[int]]:
    """A key that sorts together the tables that need the same few processes."""
    size = max(1, most_processes // players)
    crew = {name: index // size for index, name in enumerate(sorted(isolated))}
    return lambda table: sorted({crew[name] for name in table if name in crew})


def _by_processes(matches: Sequence[Match], isolated: set[str], most: int) -> Iterator[list[int]]:
    crews = by_crews(isolated, most, len(matches[0].seating))
    group: list[int] = []
    running: set[str] = set()
    for place in sorted(range(len(matches)), key=lambda place: crews(matches[place].seating)):
        needed = isolated.intersection(matches[place].seating)
        if group and not needed <= running and len(running | needed) > most:
            yield sorted(group)
            group, running = [], set()
        group.append(place)
        running |= needed
    yield sorted(group)
