"""Elimination on a neutralised table, where every call is right with a chance of a half.

A value is a bout's points over its rounds. To find the best one, each round is given a price, and
that is raised until a bout just breaks even.
"""

from collections.abc import Callable
from functools import cache
from math import comb

from arena.games.evens_and_odds import STALL_LIMIT

MAX_ENSURED_PLAYERS = 16
Camp = tuple[int, int]  # the others who made the same call: before me in the order, and after me


def simultaneous_value(players: int) -> float:
    """Return the points a round for each seat when all call by a coin."""
    lengths = {1: 0.0, 2: 1.0}
    for left in range(3, players + 1):
        stall = 2 / 2**left  # all right or all wrong
        onward = sum(comb(left, right) / 2**left * lengths[right] for right in range(1, left))
        lengths[left] = (1 + onward) * sum(stall**stalls for stalls in range(STALL_LIMIT))
    return 1 / (players * lengths[players])


def ordered_value(players: int, place: int, deviates: bool = False) -> float:
    """Return the points a round at a `place` in the order, when all call the less called side.

    If that seat `deviates`, it makes its best calls instead.
    """

    @cache
    def length(left: int) -> float:
        return 0 if left == 1 else 1 + (length(left // 2) + length(left - left // 2)) / 2

    def surplus(price: float) -> float:
        @cache
        def worth(before: int, after: int) -> float:
            if before + after < 2:
                return 0.5 - price if before + after else 1.0
            smaller, larger = (joining(before, after, n) for n in (before // 2, -(-before // 2)))
            return (max(smaller, larger) if deviates else smaller) - price

        def joining(before: int, after: int, earlier: int) -> float:
            """Return the worth of joining `earlier` seats. Those after even out the camps."""
            total, lead = 0.0, earlier + 1 - (before - earlier)
            for later in ((after - lead) // 2, -((lead - after) // 2)):
                later = min(max(later, 0), after)
                total += worth(earlier, later) - price * length(before + after - earlier - later)
            return total / 4

        return worth(place, players - 1 - place)

    return _break_even(surplus)


def ensured_value(players: int, place: int | None) -> float:
    """Return what a seat can be sure of against all the others together.

    `place` is its place in the order, or None if all call at once. Once it is out, the others
    drag out the bout.
    """

    def surplus(price: float) -> float:
        @cache
        def worth(before: int, after: int, stalls: int) -> float:
            if before + after < 2:
                return 0.5 - price if before + after else 1.0

            def joining(earlier: int) -> float:
                camps = ((earlier, later) for later in range(after + 1))
                return min(after_calls((before, after), camp, stalls) for camp in camps)

            sides = [(joining(evens), joining(before - evens)) for evens in range(before + 1)]
            return min(sum(both) / 2 if place is None else max(both) for both in sides) - price

        def after_calls(others: Camp, camp: Camp, stalls: int) -> float:
            if rivals := sum(others) - sum(camp):
                dragged_out = STALL_LIMIT * (rivals - 2) + 1 if rivals > 1 else 0
                return (worth(*camp, 0) - price * dragged_out) / 2
            return worth(*camp, stalls + 1) if stalls + 1 < STALL_LIMIT else 1 / (sum(camp) + 1)

        before = players - 1 if place is None else place
        return worth(before, players - 1 - before, 0)

    return _break_even(surplus)


def _break_even(surplus: Callable[[float], float]) -> float:
    """Return the price of a round, from 0 to 1, at which a bout's surplus is 0."""
    low, high = 0.0, 1.0
    for _ in range(52):
        middle = (low + high) / 2
        low, high = (middle, high) if surplus(middle) > 0 else (low, middle)
    return low
