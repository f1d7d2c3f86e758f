"""A balanced sample of tables, drawn without listing them all."""

from collections.abc import Iterable, Iterator
from math import comb

import numpy as np

from arena.arrays import Bools

Table = tuple[int, ...]


class Sample:
    """Seats whoever has sat least, with those whom they have met least."""

    def __init__(self, entrants: int, seats: int, seed: int, kept: Iterable[Table] = ()) -> None:
        self._seats, self._random = seats, np.random.default_rng(seed)
        self._sat = np.zeros(entrants, np.int64)
        self._met = np.zeros((entrants, entrants), np.int64)
        self.tables: dict[Table, None] = {}  # a set that keeps its order
        for table in kept:
            self._count(table, 1)
        self._kept = set(self.tables)

    def fill(self, size: int) -> None:
        """Add tables until there are `size`."""
        everyone = np.ones(len(self._sat), bool)
        while len(self.tables) < size:
            self._count(self._draw(everyone), 1)

    def catch_up(self, new: Bools) -> None:
        """Add tables that each seat a newcomer, until these have sat as often as the others."""
        most = comb(len(new) - 1, self._seats - 1)
        while self._sat[new].min() < min(most, max(1, self._sat[~new].max() - 1)):
            self._count(self._draw(new & (self._sat < most)), 1)

    def balance(self) -> None:
        """Swap entrants between the added tables until all sit equally often, within one.

        If a sits more often than b, some table seats a and not b and is not yet there with b in
        a's place. So this fails only where kept tables are in the way.
        """
        while np.ptp(self._sat) > 1 and (swap := next(self._swaps(), None)):
            self._count(swap[0], -1)
            self._count(swap[1], 1)

    def spread(self) -> None:
        """Let two added tables trade an entrant wherever pairs then meet more evenly."""
        tables = [table for table in self.tables if table not in self._kept]
        if self._kept or len(tables) < 2 or self._seats < 2:
            return
        members = np.array(tables)
        # Each sweep judges every trade in a random pairing of the tables at once.
        for _ in range(min(300, 3_000_000 // (len(tables) * self._seats**2))):
            order = self._random.permutation(len(tables))[: len(tables) // 2 * 2].reshape(2, -1)
            for first, second in order.T[self._trade_gain(*members[order]).max(axis=(1, 2)) > 0]:
                gains = self._trade_gain(members[[first]], members[[second]])[0]
                mine, theirs = np.unravel_index(gains.argmax(), gains.shape)
                pair = members[[first, second]]
                pair[0, mine], pair[1, theirs] = pair[1, theirs], pair[0, mine]
                pair.sort(axis=1)
                traded = [tuple(table) for table in pair.tolist()]
                if gains.max() > 0 and self.tables.keys().isdisjoint(traded):
                    for index, table in zip((first, second), traded, strict=True):
                        self._count(tuple(members[index].tolist()), -1)
                        self._count(table, 1)
                    members[[first, second]] = pair

    def _trade_gain(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """(pairs, seats, seats): half the fall in the sum of squared meetings for each trade."""
        across = self._met[first[:, :, None], second[:, None]]
        within = [
            self._met[side[:, :, None], side[:, None]].sum(axis=2) - self._sat[side]
            for side in (first, second)
        ]
        lost = within[0][:, :, None] + within[1][:, None]
        gained = across.sum(axis=2, keepdims=True) + across.sum(axis=1, keepdims=True) - 2 * across
        apart = (first[:, :, None] != second[:, None]).all(axis=(1, 2), keepdims=True)
        return np.asarray((lost - gained - 2 * (self._seats - 1)) * apart)

    def _draw(self, first_from: Bools) -> Table:
        for attempt in range(2**62):
            # Where the best tables are all taken, chance gets more and more of a say.
            weight = 1 if attempt < 3 else 0
            cost = self._sat * 1e6 * weight + self._random.random(len(self._sat))
            table = [int(np.where(first_from, cost, np.inf).argmin())]
            while len(table) < self._seats:
                cost += self._met[table[-1]] * weight
                cost[table[-1]] = np.inf
                table.append(int(cost.argmin()))
            if tuple(sorted(table)) not in self.tables:
                break
            if self._seats > 1:
                for last in cost.argsort()[: len(cost) - self._seats + 1].tolist():
                    if (other := tuple(sorted([*table[:-1], last]))) not in self.tables:
                        return other
        return tuple(sorted(table))

    def _swaps(self) -> Iterator[tuple[Table, Table]]:
        order = self._sat.argsort(kind="stable").tolist()
        for often in reversed(order):
            for seldom in order:
                if self._sat[often] - self._sat[seldom] < 2:
                    break
                for table in reversed(self.tables):
                    if table in self._kept:
                        break
                    if often in table and seldom not in table:
                        other = tuple(sorted(seldom if one == often else one for one in table))
                        if other not in self.tables:
                            yield table, other

    def _count(self, table: Table, change: int) -> None:
        if change > 0:
            self.tables[table] = None
        else:
            del self.tables[table]
        members = np.array(table)
        self._sat[members] += change
        self._met[members[:, None], members] += change
