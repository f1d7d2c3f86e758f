"""Solves magic for three as a zero-sum duel of seat 0 against the other two.

Their move is a *plot*: a pair for each of them. The duel is solved by backward induction over
everyone's mana. A seat's *role* is what decides its call: its number, or its place in the order.
"""

from itertools import product

import numpy as np

from arena.arrays import Bools, Floats
from arena.games.stones import Stones
from arena.solvers.calls import call_period
from arena.solvers.growing_game import GrowingGame
from arena.solvers.pairs import PairMix, Pairs
from arena.solvers.solving import Tables, solving_of

MAX_JOINT = 70_000_000  # ways to choose a pair for each of the three
MAX_STAGES = 2500
ADDED, MAX_ADDITIONS = 40, 300  # plots at once, and how often
CLOSE = 1e-8


def is_in_reach(game: Stones) -> bool:
    magic = game.magic
    if not (magic and magic.changes_only_targets and game.players == 3) or game.has_bouts:
        return False
    amounts = (int(magic.useful_mana.max()) + 1) ** 3
    stages = max(1, magic.refill - 1) * amounts * call_period(game) * game.modulus
    small = (game.moves * len(magic.casts)) ** 3 <= MAX_JOINT and stages <= MAX_STAGES
    return small and not solving_of(game).noise


def search(game: Stones) -> Tables:
    magic, pairs = game.magic, Pairs(game, range(3))
    assert magic
    plots, roles, most = _Plots(pairs), 1 if game.modulus == 2 else 3, int(magic.useful_mana.max())
    shape = (roles, magic.refill + 1, *[most + 1] * 3)
    value, side_value = np.zeros(shape), np.zeros((game.modulus, *shape))
    stages = [_PlottedRound(pairs, plots, wanted) for wanted in range(game.modulus)]
    found: dict[tuple[int, ...], PairMix] = {}
    mirrored = pairs.moved(np.array([0, 2, 1]))
    states = [
        (role, left, own, first, second)
        for left in range(1, magic.refill + 1)
        for role in range(roles)
        for own, first, second in product(range(most + 1), repeat=3)
        if first <= second  # the two enemies can change places
        and min(own, first) >= magic.useful_mana.min() - (magic.refill - left) * magic.cost.max()
    ]
    for state in solving_of(game).counted(states, len(states)):
        role, left, *mana = state
        twin = (*state[:3], mana[2], mana[1])
        later = (role - 1) % 3 if game.calls == "chosen" else role
        kept = [own - pairs.prices[pairs.prices <= own] for own in mana]
        onward = value[later, left - 1][np.ix_(*kept)]
        sides = [(role + 1) % 3] if game.calls == "assigned" else [*range(game.modulus)]
        for wanted in sides:
            worth, mix = stages[wanted].solve(onward)
            side_value[wanted, *state] = side_value[wanted, *twin] = worth
            found[wanted, *twin], found[wanted, *state] = (
                mix._replace(pairs=mirrored[mix.pairs]),
                mix,
            )
        ranked = sorted((side_value[wanted, *state] for wanted in sides), reverse=True)
        value[state] = value[twin] = ranked[role if game.calls == "chosen" else 0]
    padded = (*side_value.shape, max(len(mix.pairs) for mix in found.values()))
    chosen, chances = np.zeros(padded, np.int32), np.zeros(padded)
    for at, mix in found.items():
        chosen[at][: len(mix.pairs)], chances[at][: len(mix.pairs)] = mix
    return {
        "value": value,
        "side_value": side_value,
        "pairs": chosen,
        "chances": chances,
        "number": plots.number,
        "remainders": plots.remainders,
        "least": np.array([stage.least() for stage in stages]),
    }


class _Plots:
    """The enemies' joint moves, with those of equal cost and effect joined."""

    def __init__(self, pairs: Pairs) -> None:
        every, count = np.arange(len(pairs.hand)), len(pairs.hand)
        known: dict[tuple[int, int, bytes], int] = {}
        self.number = np.empty((count, count), np.int32)
        """The plot that the next seat's pair and the last seat's make up."""
        levels = pairs.level.tolist()
        for pair in range(count):
            remainders = pairs.remainders([every, every[[pair]], every])[:, 0].T.astype(np.int8)
            keys = zip([levels[pair]] * count, levels, map(bytes, remainders), strict=True)
            self.number[pair] = [known.setdefault(key, len(known)) for key in keys]
        self.levels = np.array([key[:2] for key in known]).T
        """(enemies, plots): the place of each enemy's cost among the prices."""
        joined = np.frombuffer(b"".join(key[2] for key in known), np.int8)
        self.remainders = joined.reshape(len(known), count)
        """(plots, seat 0's pairs)"""


class _PlottedRound:
    """One round in which seat 0 wants a given remainder, to be solved for many states of mana."""

    def __init__(self, pairs: Pairs, plots: _Plots, wanted: int) -> None:
        self._level, self._levels, self._prices = pairs.level, plots.levels, len(pairs.prices)
        self._wins = (plots.remainders == wanted).T.copy()  # (pairs, plots)
        self._known: dict[bytes, tuple[float, PairMix]] = {}
        self._luck = np.random.default_rng(0)

    def least(self) -> Bools:
        """Return whether each pair wins against every plot: (pairs, the enemies' two prices)."""
        least = np.ones((len(self._level), self._prices, self._prices), bool)
        for first, second in np.ndindex(least.shape[1:]):
            paid = (self._levels[0] == first) & (self._levels[1] == second)
            least[:, first, second] = self._wins[:, paid].all(axis=1)
        return least

    def solve(self, onward: Floats) -> tuple[float, PairMix]:
        """Return the value and seat 0's mix. `onward` is what is to come, by what each pays."""
        base = onward[0, 0, 0]
        onward = (onward - base).round(11) + 0.0  # so that rounding errors make no new state
        key = bytes(onward.shape) + onward.tobytes()
        if key not in self._known:
            self._known[key] = self._search(onward)
        value, mix = self._known[key]
        return value + base, mix

    def _search(self, onward: Floats) -> tuple[float, PairMix]:
        """Find the best mix against a few plots, and add those that beat it until none does."""
        own = np.flatnonzero(self._level < onward.shape[0])
        first, second = self._levels
        plots = np.flatnonzero((first < onward.shape[1]) & (second < onward.shape[2]))
        shift, level = 1 - onward.min(), self._level[own]
        later = (onward + shift)[:, first[plots], second[plots]]  # (own prices, plots)
        game, added = GrowingGame(len(own), self._luck), self._luck.integers(len(plots), size=ADDED)
        for _ in range(MAX_ADDITIONS):
            mix, value = game.add(self._wins[np.ix_(own, plots[added])] + later[:, added][level])
            used = np.flatnonzero(mix)
            left = (mix[used] @ self._wins[own[used]])[plots]
            left += np.bincount(level, mix, len(later)) @ later
            if not (beating := np.flatnonzero(left < value - CLOSE)).size:
                break
            # The very best are much alike, so luck brings in some others.
            gains = (value - left[beating]) * self._luck.uniform(0.5, 1, len(beating))
            added = beating[np.argsort(-gains)[:ADDED]]
        return float(left.min() - shift), PairMix(own[used], mix[used])
