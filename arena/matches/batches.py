"""Says how many matches one batch may hold, and cuts a longer list into batches."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple, TypeVar

from arena.games.game import Game
from arena.hosting.entrant import Entrant

T = TypeVar("T")

MAX_MATCHES = 16_384
MAX_CELLS = 2**21  # numbers in the engine's largest array
MAX_HISTORY = 4_000_000  # rounds kept for one plain entrant


def most_rows(entrant: Entrant, rounds: int) -> int:
    """Return how many matches an entrant may play at once. Plain agents' histories take memory."""
    return entrant.max_rows if entrant.batched else min(entrant.max_rows, MAX_HISTORY // rounds)


def most_matches(game: Game) -> int:
    """Return the largest batch that keeps the engine's and the learners' arrays small."""
    width = max([game.players, *map(len, game.options.values())])
    if game.payoffs is not None:
        width = max(width, game.payoffs[0].size // 4)
    if game._table is not None:
        width = max(width, game._table[0].size // 4)
    return min(MAX_MATCHES, MAX_CELLS // (width * game.players))


def most_at_once(game: Game) -> int:
    """Return the hard limit on a batch's matches.

    It splits even one sitting of a huge game, at the cost of more rounds to step.
    """
    return max(
        1, MAX_CELLS // (max([game.players, *map(len, game.options.values())]) * game.players)
    )


class BatchLimits(NamedTuple):
    """What one batch may hold. It is counted in matches or in sittings, whichever are cut."""

    size: int
    seats: Mapping[str, int]
    """By entrant, how often it may be seated. One that is not listed has no limit."""
    isolated: Set[str]
    processes: int
    """How many of the `isolated` entrants may be seated."""


def cut_batches(
    units: Iterable[T],
    seating: Callable[[T], Sequence[str]],
    limits: BatchLimits,
    shares: Callable[[T], tuple[float, float]] = lambda unit: (0, 0),
    company: Callable[[T], Set[str]] | None = None,
) -> Iterator[list[T]]:
    """Cut matches or sittings into batches, keeping their order.

    `shares` says how much a unit takes of two further things, of which a batch has 1 each.
    `company` gives the isolated entrants who should be able to join a batch with it.
    """
    batch: list[T] = []
    seated: dict[str, int] = {}
    running: set[str] = set()
    first = second = 0.0
    for unit in units:
        names = seating(unit)
        needed = company(unit) if company else limits.isolated & set(names)
        full = len(batch) >= limits.size or max(first, second) >= 1
        full = full or (not needed <= running and len(running | needed) > limits.processes)
        for name in names:
            full = full or seated.get(name, 0) + names.count(name) > limits.seats.get(
                name, math.inf
            )
        if full and batch:
            yield batch
            batch, seated, running, first, second = [], {}, set(), 0, 0
        batch.append(unit)
        running |= needed
        more = shares(unit)
        first, second = first + more[0], second + more[1]
        for name in names:
            seated[name] = seated.get(name, 0) + 1
    if batch:
        yield batch


def by_crews(
    isolated: Iterable[str], most_processes: int, players: int
) -> Callable[[Sequence[str]], list[int]]:
    """Return a sort key that brings together the tables that need the same few processes."""
    size = max(1, most_processes // players)
    crew = {name: index // size for index, name in enumerate(sorted(isolated))}
    return lambda table: sorted({crew[name] for name in table if name in crew})
