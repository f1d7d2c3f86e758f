"""Cuts the schedule into chunks, each one batch. The cuts depend on the config alone."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, count, groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from arena.engine.seeds import derive
from arena.games.game import Game
from arena.hosting.entrant import Entrant
from arena.matches.batches import BatchLimits, by_crews, cut_batches, most_matches, most_rows
from arena.matches.sitting import Sitting
from arena.store.records import Table
from arena.tournament.companies import companies

MAX_PROCESSES = 96  # submissions that one worker runs at once
MAX_INSTANCES = 16_384  # plain agents in the worker itself, all entrants together
MAX_FULL_AGENTS = 4  # batch agents' rows together, in units of each one's `max_rows`
MAX_RECORDED = 1_500_000  # rounds of one seat kept for replays
CROWD = 32  # submissions whose processes keep all cores busy, even in a single chunk


class Chunk(NamedTuple):
    """The sittings that a worker plays at once."""

    sittings: list[Sitting]
    packed: bool
    """Whether it is filled as far as it will go, so that submissions are started less often."""


def cut(
    due: Mapping[Table, range],
    entrants: Mapping[str, Entrant],
    game: Game,
    rounds: int,
    pods: Sequence[Sequence[str]] = (),
) -> Iterator[Chunk]:
    """Yield the `due` repetitions in chunks, one at a time so that memory stays flat."""
    players, tables = game.players, [table for table in due if due[table]]
    isolated = {name for name, entrant in entrants.items() if entrant.isolated}
    room = {name: max(1, most_rows(each, rounds) // players) for name, each in entrants.items()}
    load = {name: _load(entrant, room[name], players) for name, entrant in entrants.items()}
    seated = Counter[str]()
    for table in tables:
        for name in table:
            seated[name] += len(due[table])
    by_room, sizes = max(seated[name] / room[name] for name in seated), [*map(len, due.values())]
    # With some to spare, since within a repetition an entrant's tables do not come evenly.
    by_room *= 1 + min(0.1, by_room / max(sizes) / 2)
    most = _most_sittings(sum(sizes), game, rounds, by_room, len(seated))
    apart = [seated[name] for name in isolated if name in seated]
    crowd = len(apart) >= CROWD and sum(apart) > 0.75 * seated.total()
    if packed := crowd and (len(apart) > MAX_PROCESSES or (by_room <= 1 and most < sum(sizes))):
        most = max(1, most_matches(game) // players)
    limits = BatchLimits(most, room, isolated, MAX_PROCESSES)
    most_replays = MAX_RECORDED / rounds / players
    company: dict[Table, set[str]] = {}

    def sittings() -> Iterator[Sitting]:
        *in_pods, others = _by_pod(tables, pods)
        if packed:
            groups = companies({t: len(due[t]) for t in others}, limits)
        else:
            crews = by_crews(isolated if len(apart) > MAX_PROCESSES else (), MAX_PROCESSES, players)
            groups = ([*group] for _, group in groupby(sorted(others, key=crews), crews))
        for together in chain(in_pods, groups):
            needed = isolated & {name for table in together for name in table}
            company.update(dict.fromkeys(together, needed))
            for step in count():
                if not (together := [table for table in together if step < len(due[table])]):
                    break
                yield from (Sitting(table, due[table][step]) for table in together)

    def shares(sitting: Sitting) -> tuple[float, float]:
        replays = 0 if sitting.repetition else 1 / most_replays
        return sum(map(load.__getitem__, sitting.table)), replays

    parts = cut_batches(sittings(), itemgetter(0), limits, shares, lambda each: company[each.table])
    return (Chunk(part, packed) for part in parts)


def _load(entrant: Entrant, room: int, players: int) -> float:
    """Return the share of a worker's own memory that one of the entrant's sittings may take."""
    if entrant.batched:  # one that asks for few rows does so because each takes much
        return 1 / room / MAX_FULL_AGENTS
    return 0 if entrant.isolated else players / MAX_INSTANCES


def _most_sittings(
    sittings: int, game: Game, rounds: int, fewest_parts: float, entrants: int
) -> int:
    """Return the most sittings that a chunk may hold.

    Chunks are equal, and of a number that cores can share evenly, so none idles at the end.
    """
    matches, largest = sittings * game.players, max(1, most_matches(game) // game.players)
    # Enough to fill the cores, but none so small that the per-round overhead takes over.
    wanted = (
        1 if matches * rounds < 20_000 else np.clip(matches * game.players // entrants // 500, 2, 8)
    )
    parts = math.ceil(max(wanted, fewest_parts, sittings / largest))
    parts = 2 ** (parts - 1).bit_length() if parts < 8 else 8 * math.ceil(parts / 8)
    return math.ceil(sittings / parts)


def _by_pod(tables: Sequence[Table], pods: Sequence[Sequence[str]]) -> list[list[Table]]:
    """Return the tables of each pod, and last those of none. Each list is well shuffled."""
    pods_of = defaultdict(set)
    for number, pod in enumerate(pods):
        for name in pod:
            pods_of[name].add(number)
    groups: list[list[Table]] = [[] for _ in range(len(pods) + 1)]
    for table in sorted(tables, key=lambda table: (derive("order", table), table)):
        shared = set.intersection(*(pods_of[name] for name in table)) if pods else ()
        groups[min(shared, default=-1)].append(table)
    return groups
