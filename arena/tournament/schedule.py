"""Chooses the tables: who sits with whom.

A table is chosen as a group of different names. For self-play, the field gets a further name for
each seat but the first, which means "the same entrant as in the seat before". Every table is then
exactly one group, so sampling and mending need know nothing of self-play.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from math import comb
from typing import Any, NamedTuple

import numpy as np

from arena.config.schedule_options import ScheduleOptions
from arena.engine.seeds import derive
from arena.errors import InputError
from arena.store.records import Table
from arena.text import count
from arena.tournament.sample import POD, count_deals, draw_in_pods, draw_sample

AGAIN = "\t"  # with a seat's number. No entrant can have such a name
FEWEST_IN_PODS = 200
MAX_MATCHES = 100_000_000
MAX_ROUNDS = 100_000_000_000


class Schedule(NamedTuple):
    """The tables to play, out of `possible` ones."""

    tables: list[Table]
    possible: int
    draw: dict[str, Any]
    """How the tables were drawn. It is stored, so a later run can keep and extend a sample."""
    challengers: Sequence[str] | None = None


def check_size(
    names: Sequence[str],
    challengers: Sequence[str] | None,
    players: int,
    rounds: int,
    options: ScheduleOptions,
) -> None:
    """Refuse at once a tournament that cannot be seated, or is beyond the stated limits."""
    field, seats = _field(names, challengers, players, options.self_play)
    if challengers == []:
        raise InputError("no challenger is left.")
    if len(field) < seats:
        others = " besides the challengers" if challengers else ""
        needed = 1 if options.self_play else seats
        raise InputError(
            f"the game has {players} seats, so it needs {count(needed, 'entrant')}{others}, "
            f"and it has {len(field) - seats + needed}. "
            "Add [[agents]] entries or copies, or lower players."
        )
    each = len(challengers or [""])
    if (least := each if challengers else -(-len(field) // seats)) > options.max_tables:
        raise InputError(f"max_tables is too few to seat everyone. Raise it to {least} or more.")
    tables = min(each * comb(len(field), seats), options.max_tables)
    matches = tables * players * options.repetitions
    if matches > MAX_MATCHES or matches * rounds > MAX_ROUNDS:
        raise InputError(
            f"{count(matches, 'match')} of {count(rounds, 'round')} is over the limit of "
            f"{MAX_MATCHES:,} matches and {MAX_ROUNDS:,} rounds in all. "
            "Lower repetitions, rounds or max_tables."
        )


def plan(
    names: Sequence[str],
    challengers: Sequence[str] | None,
    players: int,
    max_tables: int,
    seed: int,
    earlier: dict[str, Any] | None = None,
    mend: bool = False,
    submissions: int = 0,
    self_play: bool = False,
) -> Schedule:
    """Choose every table or, past `max_tables`, a sample. `earlier` is the last run's `draw`.

    Those who have left since then take their tables with them. `mend` draws as many new ones.
    A new sample of many `submissions` is drawn in pods, so that few need run at once.
    """
    field, seats = _field(names, challengers, players, self_play)
    each = len(challengers or [""])
    size, possible = max_tables // each, comb(len(field), seats)
    kept: list[Table] = []
    served: set[str] = set()  # those who need no further table
    if earlier and (earlier["seats"], earlier["max_tables"]) == (seats, max_tables):
        stayed = sorted(set(field).intersection(earlier["field"]))
        kept = _kept(earlier["groups"], stayed, seats)
        if mend and earlier["groups"]:
            kept = _mended(stayed, seats, min(size, len(earlier["groups"])), seed, kept)
        # Whoever is ranked needs a table, but a sample may pass over some of a challenger's field.
        served = set(stayed) if challengers else {name for group in kept for name in group}
        if seats == 1 and earlier["groups"]:
            served = set(field)
    seed, pods = derive("sample", seed, field), earlier.get("pods") if earlier and kept else None
    if (
        not (kept or challengers)
        and size < possible
        and _suits_pods(seats, size, field, submissions)
    ):
        groups, pods = (
            [tuple(field[place] for place in group) for group in drawn]
            for drawn in draw_in_pods(seats, size, seed, len(field))
        )
    else:
        groups = _groups(field, seats, size, seed, kept, served)
    draw = {"field": field, "seats": seats, "max_tables": max_tables, "pods": pods}
    stored = sorted(groups) if len(groups) < possible else None
    tables = _tables(groups, field, challengers)
    return Schedule(tables, possible * each, draw | {"groups": stored}, challengers)


def grow(sample: Schedule, tables: list[Table], size: int, seed: int) -> list[Table]:
    """Return a sample's `tables` so far, with more added until there are about `size`."""
    field, seats, challengers = sample.draw["field"], sample.draw["seats"], sample.challengers or ()
    kept = sorted({_group([name for name in t if name not in challengers]) for t in tables})
    size = -(-size // max(1, len(challengers)))
    if size > 0.8 * comb(len(field), seats):  # the last few are slow to draw
        size = comb(len(field), seats)
    return _tables(
        _mended(field, seats, size, derive("grow", seed, size), kept), field, challengers
    )


def _tables(
    groups: list[Table], field: list[str], challengers: Sequence[str] | None
) -> list[Table]:
    if f"{AGAIN}1" in field:
        groups = [*map(_seated, groups)]
    if not challengers:
        return sorted(groups)
    return sorted(tuple(sorted((name, *group))) for name in challengers for group in groups)


def _seated(group: Table) -> Table:
    """Turn a group into a table, replacing each `AGAIN` name by the entrant before it."""
    names, seats = (name for name in group if not name.startswith(AGAIN)), list[str]()
    for seat in range(len(group)):
        seats.append(seats[-1] if f"{AGAIN}{seat}" in group else next(names))
    return tuple(seats)


def _group(table: Sequence[str]) -> Table:
    """Turn a table into a group of different names: the inverse of `_seated`."""
    again = [f"{AGAIN}{seat}" for seat in range(1, len(table)) if table[seat] == table[seat - 1]]
    return tuple(sorted({*again, *table}))


def _suits_pods(seats: int, size: int, field: Sequence[str], submissions: int) -> bool:
    """Say whether to draw in pods.

    They suit only a thin sample of a large field, with a few sittings for each entrant in each
    deal.
    """
    deals = count_deals(seats, size, len(field))
    thin = deals * POD <= len(field) and size * seats >= 2 * deals * len(field)
    return submissions > FEWEST_IN_PODS and thin


def _groups(
    field: list[str], seats: int, size: int, seed: int, kept: list[Table], served: set[str]
) -> list[Table]:
    """Return the `kept` groups, and more for the entrants who are not yet `served`."""
    possible = comb(len(field), seats)
    if kept and len(served) == len(field):
        return kept
    if possible <= size:
        return list(combinations(field, seats))
    # Newcomers' tables are sampled as densely as the kept ones were, so all meet the same field.
    grown = round(Fraction(len(kept) * possible, comb(len(served), seats))) if kept else 0
    grown = min(possible, max(grown, len(kept) + len(field) - len(served)))
    if not kept or grown - len(kept) > size:  # a new sample is then less work
        kept, served, grown = [], set(), size
    return _sample(field, seats, grown, seed, kept, served)


def _mended(field: list[str], seats: int, size: int, seed: int, kept: list[Table]) -> list[Table]:
    """Return the `kept` groups, and new groups of any entrants until there are `size`."""
    if len(kept) >= size:
        return kept
    if comb(len(field), seats) <= size:
        return list(combinations(field, seats))
    return sorted(_sample(field, seats, size, derive("mend", seed, field), kept, set()))


def _sample(
    field: list[str], seats: int, size: int, seed: int, kept: list[Table], served: set[str]
) -> list[Table]:
    place = {name: index for index, name in enumerate(field)}
    new = np.array([name not in served for name in field])
    tables = draw_sample(seats, size, seed, [tuple(map(place.__getitem__, g)) for g in kept], new)
    return [tuple(field[index] for index in table) for table in tables]


def _field(
    names: Sequence[str], challengers: Sequence[str] | None, players: int, self_play: bool
) -> tuple[list[str], int]:
    """Return the names that are combined into tables, and how many of them a table takes."""
    seats = players - (challengers is not None)
    again = [f"{AGAIN}{seat}" for seat in range(1, seats) if self_play]
    return sorted({*names, *again} - set(challengers or ())), seats


def _kept(groups: list[Table] | None, stayed: list[str], seats: int) -> list[Table]:
    """Return the earlier `groups` that lost nobody. None stands for all possible groups."""
    if groups is None:
        return list(combinations(stayed, seats))
    return sorted(map(tuple, filter(set(stayed).issuperset, groups)))
