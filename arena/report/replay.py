"""A stored match as text, for any game: it shows the fields that the game describes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from arena.errors import InputError, suggest
from arena.games.field import Field
from arena.report import terminal
from arena.store.read import Replay, Stored
from arena.text import printable, respell

COUNTING = "Rounds count from 0, as view.round does."


def columns(replay: Replay) -> tuple[list[Field], list[Field]]:
    """The fields worth showing: those by seat, and those of the whole table."""
    rounds = replay.rounds
    shown = [f for f in replay.fields if rounds[f.name].dtype != bool or not rounds[f.name].all()]
    return [f for f in shown if f.by_seat], [f for f in shown if not f.by_seat]


def total_heading(replay: Replay) -> str:
    """For the points so far. The game may have a `total` of its own."""
    return "points so far" if "total" in (replay.rounds.dtype.names or ()) else "total"


def cell(field: Field, value: Any) -> str:
    return field.word(value) or "-"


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
    by_seat, shared = columns(replay)
    shown = [*shared, *by_seat, Field(total_heading(replay), by_seat=True)]
    values = [replay.rounds[field.name].tolist() for field in shown[:-1]]
    values.append(replay.rounds["points"].cumsum(axis=0, dtype=np.float64).tolist())

    def text(field: Field, value: Any) -> str:
        return " | ".join(cell(field, own) for own in (value if field.by_seat else [value]))

    rows = [
        [number, *map(text, shown, row)] for number, row in enumerate(zip(*values, strict=True))
    ]
    seats = [
        f"seat {seat}: {name}" + " (forfeited; a random stand-in finished the match)" * forfeit
        for seat, (name, forfeit) in enumerate(zip(replay.seating, replay.forfeits, strict=True))
    ]
    # The game may have a `round` of its own.
    headings = ["game's round" if field.name == "round" else field.name for field in shown]
    grid = terminal.table(["round", *headings], rows, fit=False)
    return printable("\n".join([stored.game["rules"], "", *seats, "", COUNTING, grid]))
