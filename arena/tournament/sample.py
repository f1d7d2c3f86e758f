"""A balanced sample of tables, drawn without listing them all."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from arena.arrays import Bools

Group = tuple[int, ...]  # a table, as sorted places in the field
POD = 60  # entrants


def draw_sample(seats: int, size: int, seed: int, kept: Sequence[Group], new: Bools) -> list[Group]:
    """Draw `size` tables: those `kept`, and others that each seat one of the `new` entrants."""
    sample = _Sample(seats, seed, kept, new)
    sample.fill(size)
    sample.balance()
    sample.spread()
    return list(sample.tables)


def draw_in_pods(seats: int, size: int, seed: int, field: int) -> tuple[list[Group], list[Group]]:
    """Return `size` tables and their pods. Only a few, which even out sittings, span pods.

    The field is dealt into pods a few times over. Each deal is random, and within a pod hardly
    anyone meets twice, so an entrant's opponents are still a random sample of the whole field.
    """
    random, sittings = np.random.default_rng(seed), size * seats // field
    deals, pods = count_deals(seats, size, field), list[Group]()
    sample = _Sample(seats, seed, [], np.ones(field, bool))
    for deal in range(1, deals + 1):
        goal = size if deal == deals else sittings * deal // deals * field // seats
        wanted, dealt = goal - len(sample.tables), 0
        # Pods of whole tables, so that their members can sit equally often.
        cuts = np.linspace(0, field // seats, round(field / POD) + 1).astype(int)[1:-1] * seats
        for members in map(np.sort, np.split(random.permutation(field), cuts)):
            share = wanted * (dealt + len(members)) // field - wanted * dealt // field
            dealt += len(members)
            pods.append(tuple(members.tolist()))
            everyone = np.ones(len(members), bool)
            for table in draw_sample(seats, share, int(random.integers(2**63)), [], everyone):
                sample.add(tuple(members[list(table)].tolist()))
    sample.fill(size)
    sample.balance()
    return list(sample.tables), pods


def count_deals(seats: int, size: int, field: int) -> int:
    """Return how often to deal the field into pods.

    Two deals connect the pods, and more are used where two would make opponents repeat.
    """
    return max(2, math.ceil(size * seats / field * (seats - 1) / (POD / 2)))


class _Sample:
    """Tables, with a count of how often each entrant sits and each pair meets."""

    def __init__(self, seats: int, seed: int, kept: Sequence[Group], new: Bools) -> None:
        self._seats, self._random, self._new = seats, np.random.default_rng(seed), new
        self._sat = np.zeros(len(new), np.int64)
        self._met = np.zeros((len(new), len(new)), np.int64)
        self.tables: dict[Group, None] = {}  # a set that keeps its order
        for table in kept:
            self._count(table, 1)
        self._kept = set(kept)

    def add(self, table: Group) -> None:
        if table not in self.tables:
            self._count(table, 1)

    def fill(self, size: int) -> None:
        """Seat whoever has sat least, with those whom they have met least."""
        while len(self.tables) < size:
            self._count(self._draw(), 1)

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
        if len(tables) < 2 or self._seats < 2:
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
                if gains.max() > 0 and all(map(self._may_add, traded)):
                    for index, table in zip((first, second), traded, strict=True):
                        self._count(tuple(members[index].tolist()), -1)
                        self._count(table, 1)
                    members[[first, second]] = pair

    def _trade_gain(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return half the fall in the sum of squared meetings per trade: (pairs, seats, seats)."""
        across = self._met[first[:, :, None], second[:, None]]
        within = [
            self._met[side[:, :, None], side[:, None]].sum(axis=2) - self._sat[side]
            for side in (first, second)
        ]
        lost = within[0][:, :, None] + within[1][:, None]
        gained = across.sum(axis=2, keepdims=True) + across.sum(axis=1, keepdims=True) - 2 * across
        apart = (first[:, :, None] != second[:, None]).all(axis=(1, 2), keepdims=True)
        return np.asarray((lost - gained - 2 * (self._seats - 1)) * apart)

    def _draw(self) -> Group:
        for attempt in count():
            # Where the best tables are all taken, chance alone decides.
            greed, chance = attempt < 3, self._random.random(len(self._sat))
            by_sittings = self._sat * 1e6 * greed
            table = [int(np.where(self._new, by_sittings + chance, np.inf).argmin())]
            # Newcomers have always sat least, so by sittings they would only meet each other.
            cost = chance + by_sittings if self._new.all() else chance
            while len(table) < self._seats:
                cost += self._met[table[-1]] * greed
                cost[table[-1]] = np.inf
                table.append(int(cost.argmin()))
            if self._may_add(found := tuple(sorted(table))):
                break
            for last in cost.argsort()[: len(cost) - self._seats + 1].tolist():
                if self._may_add(found := tuple(sorted([*table[:-1], last]))):
                    return found
        return found

    def _may_add(self, table: Group) -> bool:
        return table not in self.tables and any(self._new[member] for member in table)

    def _swaps(self) -> Iterator[tuple[Group, Group]]:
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
                        if self._may_add(other):
                            yield table, other

    def _count(self, table: Group, change: int) -> None:
        if change > 0:
            self.tables[table] = None
        else:
            del self.tables[table]
        members = np.array(table)
        self._sat[members] += change
        self._met[members[:, None], members] += change
