"""The moves of one round with magic. A *pair* is a hand and a cast."""

from collections.abc import Sequence
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from arena.arrays import Array, Floats, Ints
from arena.games.stones import Stones

MAX_TABULATED = 500_000  # ways to hold one hand and aim spells at it


class PairMix(NamedTuple):
    """One seat's mix: the pairs that it plays, and the chance of each."""

    pairs: Ints
    chances: Floats


class Pairs:
    """The pairs that the `seats` in play choose from, and the remainders that they lead to.

    A pair's number is its hand times the game's number of casts, plus its cast. A game without
    magic has one cast, which is no spell.
    """

    def __init__(self, game: Stones, seats: Sequence[int]) -> None:
        self.game, self.seats = game, tuple(seats)
        magic = game.magic
        costs = magic.cost if magic else np.zeros(1, np.int64)
        self.casts = len(costs)
        self.hand, self.cast = np.divmod(np.arange(game.moves * self.casts), self.casts)
        self.prices, level = np.unique(costs, return_inverse=True)
        self.level: Ints = level[self.cast]
        """By pair, the place of its cost among the `prices`."""
        aimed = np.isin(magic.target, seats) if magic else np.ones(1, bool)
        aimed[0] = True
        self.usable = np.flatnonzero(aimed[self.cast])
        """The pairs that aim at no seat that is out."""

    @property
    def effort(self) -> int:
        """How long the remainder of one joint move takes to find, if a quick one takes 1."""
        return 15 if self.game.magic and self._counted is None else 1

    def remainders(self, chosen: Sequence[Ints]) -> Ints:
        """Return the total's remainder for every way to take one of each seat's `chosen` pairs.

        The result has an axis for each seat in play.
        """
        game, grid = self.game, np.ix_(*chosen)
        if not game.magic:
            return game.remainder(reduce(np.add, grid))
        if self._counted is None:
            hands, casts = np.zeros((2, game.players, *map(len, chosen)), np.int64)
            for seat, pairs in zip(self.seats, grid, strict=True):
                hands[seat], casts[seat] = self.hand[pairs], self.cast[pairs]
            counted = game.magic.resolve(*(a.reshape(game.players, -1) for a in (hands, casts)))
            return game.remainder(counted[[*self.seats]].sum(axis=0)).reshape(hands.shape[1:])
        table, steps = self._counted
        places = (reduce(np.add, map(np.take, by_seat, grid)) for by_seat in steps)
        return game.remainder(reduce(np.add, map(table.take, places)))

    def chances(self, place: int, mixes: Sequence[PairMix], own: Ints, wanted: int) -> Floats:
        """Return the chance of the `wanted` remainder with each of a seat's `own` pairs.

        The seat is at `place` among those in play, and the others play their `mixes`.
        """
        others = [*mixes[:place], *mixes[place + 1 :]]
        chosen = [mix.pairs for mix in others]
        right = self.remainders([*chosen[:place], own, *chosen[place:]]) == wanted
        joint = reduce(np.multiply.outer, [mix.chances for mix in others])
        return np.asarray(np.moveaxis(right, place, 0).reshape(len(own), -1) @ joint.ravel())

    def moved(self, seats: Ints) -> Ints:
        """Return each pair's number if a spell aimed at seat n is aimed at `seats[n]` instead."""
        numbers = {cast: number for number, cast in enumerate(self.game.options["cast"])}
        casts = [numbers[cast and cast._replace(target=seats[cast.target])] for cast in numbers]
        return np.asarray(self.hand * self.casts + np.array(casts)[self.cast])

    def spending(self, mix: PairMix) -> Floats:
        """Return the chance that a mix pays each of the `prices`."""
        return np.bincount(self.level[mix.pairs], mix.chances, len(self.prices)).astype(float)

    @cached_property
    def _counted(self) -> tuple[Array, Ints] | None:
        """Tabulate how one hand is counted, which is far quicker than resolving every time.

        Return the table, and how far each pair steps into it: (target, caster, pairs). Return None
        if the table is too large, or a spell may change a hand that it is not aimed at.
        """
        game, magic, count = self.game, self.game.magic, len(self.seats)
        assert magic
        aimed = [np.r_[0, np.flatnonzero(magic.target == seat)] for seat in self.seats]
        shape = (game.moves, *[len(aimed[0])] * count)
        if not magic.changes_only_targets or np.prod(shape, dtype=float) > MAX_TABULATED:
            return None
        held, *kinds = np.indices(shape).reshape(count + 1, -1)
        hands, casts = np.zeros((2, game.players, len(held)), np.int64)
        hands[self.seats[0]], casts[[*self.seats]] = held, aimed[0][np.array(kinds)]
        table = game.remainder(magic.resolve(hands, casts)[self.seats[0]]).astype(np.int16)
        strides = len(aimed[0]) ** np.arange(count, -1, -1)
        steps = np.zeros((count, count, len(self.hand)), np.int64)
        for target, casts_on_it in enumerate(aimed):
            kind = np.zeros(self.casts, np.int64)
            kind[casts_on_it] = np.arange(len(casts_on_it))
            steps[target] = strides[1:, None] * kind[self.cast]
            steps[target, target] += strides[0] * self.hand
        return table, steps
