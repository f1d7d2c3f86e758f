"""A stored match as text, for any game: its fields are shown by name."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from arena.arrays import Array
from arena.errors import InputError, suggest
from arena.report import terminal
from arena.store.read import Replay, Stored
from arena.text import printable, respell

Labels = Mapping[str, Sequence[str | None]]


def fields(rounds: Array, players: int) -> tuple[list[str], list[str]]:
    """The names of the fields worth showing: those by seat, and those of the whole table."""
    names = [n for n in rounds.dtype.names or () if rounds[n].dtype != bool or not rounds[n].all()]
    by_seat = [name for name in names if rounds[name].shape[1:] == (players,)]
    return by_seat, [name for name in names if name not in by_seat]


def cell(field: str, value: Any, labels: Labels) -> str:
    if isinstance(value, list):
        return " ".join(cell(field, item, labels) for item in value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int) and value < len(names := labels.get(field, ())) and names:
        return names[max(value, -1)] or "-"
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def find(stored: Stored, agents: Sequence[str]) -> Replay:
    """The first stored match that seats all of `agents`."""
    names = [entrant.name for entrant in stored.playing]
    wanted = set()
    for agent in agents:
        name = respell(agent, names)
        if name not in names:
            reasons = [e.reason for e in stored.entrants if e.name == agent]
            if reasons:
                raise InputError(f"{agent} was excluded, so it has no match: {reasons[0]}")
            raise InputError(f"no entrant is called {agent!r}. {suggest(agent, names)}")
        wanted.add(names.index(name))
    for members in stored.tables:
        if wanted.issubset(members) and (replay := stored.replay(members)):
            return replay
    raise InputError(
        f"no stored match seats {' and '.join(agents)} together. "
        f"A table has {stored.game['players']} seats; name fewer agents, or others."
    )


def as_text(stored: Stored, replay: Replay) -> str:
    rounds, labels = replay.rounds, stored.game["shown"]
    by_seat, shared = fields(rounds, len(replay.seating))
    columns = {name: rounds[name].tolist() for name in (*by_seat, *shared)}
    columns["total"] = rounds["points"].cumsum(axis=0, dtype=np.float64).tolist()
    rows = [
        [
            number,
            *(cell(name, columns[name][number], labels) for name in shared),
            *(
                " | ".join(cell(name, value, labels) for value in columns[name][number])
                for name in (*by_seat, "total")
            ),
        ]
        for number in range(len(rounds))
    ]
    seats = [
        f"seat {seat}: {name}" + " (forfeited; a random stand-in finished the match)" * forfeit
        for seat, (name, forfeit) in enumerate(zip(replay.seating, replay.forfeits, strict=True))
    ]
    grid = terminal.table(["round", *shared, *by_seat, "total"], rows, fit=False)
    return printable("\n".join([stored.game["rules"], "", *seats, "", grid]))
