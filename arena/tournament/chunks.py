"""Cuts the schedule into chunks, each one batch. The cuts depend on the config alone."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np

from arena.engine.seeds import derive
from arena.entrants.entrant import Entrant
from arena.games.game import Game
from arena.matches.batch_size import by_crews, most_matches, most_rows
from arena.matches.sitting import Sitting
from arena.store.records import Table

MAX_PROCESSES = 96  # submissions that one worker runs at once
MAX_INSTANCES = 16_384  # plain agents in the worker itself, all entrants together
MAX_FULL_AGENTS = 4  # batch agents' rows together, in units of each one's `max_rows`
MAX_RECORDED = 1_500_000  # rounds of one seat kept for replays


def cut(
    tables: Sequence[Table],
    entrants: Mapping[str, Entrant],
    game: Game,
    rounds: int,
    repetitions: int,
) -> Iterator[list[Sitting]]:
    """Chunks, made one at a time so that memory does not grow with the repetitions."""
    players = game.players
    plain = {name for name, each in entrants.items() if not (each.batched or each.isolated)}
    isolated = {name for name, entrant in entrants.items() if entrant.isolated}
    room = {name: most_rows(entrant, rounds) for name, entrant in entrants.items()}
    seated = Counter(name for table in tables for name in table)
    by_room = repetitions * max(seated[name] / max(1, room[name] // players) for name in seated)
    # With some to spare, since within a repetition an entrant's tables do not come evenly.
    by_room *= 1 + min(0.1, by_room / repetitions / 2)
    # A batch agent that asks for few rows does so because each takes much memory.
    weight = {name: each.batched * players / room[name] for name, each in entrants.items()}
    most = _most_sittings(len(tables) * repetitions, game, rounds, by_room, len(seated))
    chunk: list[Sitting] = []
    rows: Counter[str] = Counter()
    running: set[str] = set()
    instances = replays = 0
    load = 0.0
    for sitting in _in_order(tables, sorted(isolated), players, repetitions):
        table = sitting.table
        if chunk and (
            len(chunk) >= most
            or instances >= MAX_INSTANCES
            or load >= MAX_FULL_AGENTS
            or replays * rounds * players >= MAX_RECORDED
            or any(rows[name] + players > room[name] for name in table)
            or (
                len(isolated) > MAX_PROCESSES
                and len(running | (isolated & {*table})) > MAX_PROCESSES
            )
        ):
            yield chunk
            chunk, rows, running, instances, replays, load = [], Counter(), set(), 0, 0, 0
        chunk.append(sitting)
        replays += not sitting.repetition
        for name in table:
            rows[name] += players
            load += weight[name]
            if name in plain:
                instances += players
            elif name in isolated:
                running.add(name)
    if chunk:
        yield chunk


def _most_sittings(
    sittings: int, game: Game, rounds: int, fewest_parts: float, entrants: int
) -> int:
    """Equal parts, in a number that cores can share evenly, so that none idles at the end."""
    matches, largest = sittings * game.players, max(1, most_matches(game) // game.players)
    # Enough to fill the cores, but none so small that the per-round overhead takes over.
    wanted = (
        1 if matches * rounds < 20_000 else np.clip(matches * game.players // entrants // 500, 2, 8)
    )
    parts = math.ceil(max(wanted, fewest_parts, sittings / largest))
    parts = 2 ** (parts - 1).bit_length() if parts < 8 else 8 * math.ceil(parts / 8)
    return math.ceil(sittings / parts)


def _in_order(
    tables: Sequence[Table], isolated: Sequence[str], players: int, repetitions: int
) -> Iterator[Sitting]:
    """Tables that need the same few processes come together, and are otherwise well mixed."""
    crews = by_crews(isolated if len(isolated) > MAX_PROCESSES else (), MAX_PROCESSES, players)
    mixed = sorted(tables, key=lambda table: (crews(table), derive("order", table)))
    for _, group in groupby(mixed, crews):
        together = list(group)
        for repetition in range(repetitions):
            for table in together:
                yield Sitting(table, repetition)
