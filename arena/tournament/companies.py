"""Sorts the tables of a large class into companies: tables that need the same few processes.

Starting a submission, and each message to it, cost about the same for 3 rows as for 500. So the
fewer companies there are, the quicker the run.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from arena.arrays import Ints
from arena.matches.batches import BatchLimits
from arena.store.records import Table


def companies(due: Mapping[Table, int], limits: BatchLimits) -> Iterator[list[Table]]:
    """Yield all the tables, in groups that each need no more processes than a chunk may run.

    `due` gives the number of each table's sittings.
    """
    tables = [*due]
    numbers = {name: number for number, name in enumerate(sorted(limits.isolated), 1)}
    seated = np.array([[numbers.get(name, 0) for name in table] for table in tables])
    left = np.arange(len(tables))
    while left.size:
        close = left[_closest(seated[left], limits.processes)].tolist()
        taken = [close[place] for place in _fitting([tables[n] for n in close], due, limits)]
        yield [tables[number] for number in taken]
        left = np.setdiff1d(left, taken, assume_unique=True)


def _closest(seated: Ints, processes: int) -> Ints:
    """Return the places of many tables that together seat at most so many entrants but number 0.

    Those with the fewest tables left are dropped, a few at a time.
    """
    places = np.arange(len(seated))
    while True:
        sittings = np.bincount(seated[places].ravel())
        present = 1 + np.flatnonzero(sittings[1:])
        if (surplus := len(present) - processes) <= 0:
            return places
        fewest = present[sittings[present].argsort(kind="stable")[: 1 + surplus // 8]]
        staying = places[~np.isin(seated[places], fewest).any(axis=1)]
        if not staying.size:
            return places[:1]
        places = staying


def _fitting(
    tables: Sequence[Table], due: Mapping[Table, int], limits: BatchLimits
) -> Sequence[int]:
    """Return the places of the tables that fit one chunk, or of all if they fill four or more.

    A few tables beyond one chunk would start every process again.
    """
    places, seated, size = [], dict.fromkeys(limits.seats, 0), 0
    for place, table in enumerate(tables):
        wanted = {name: seated[name] + due[table] * table.count(name) for name in table}
        if size + due[table] <= limits.size and all(wanted[n] <= limits.seats[n] for n in table):
            places.append(place)
            seated |= wanted
            size += due[table]
    return places if 4 * len(places) > len(tables) else range(len(tables))
