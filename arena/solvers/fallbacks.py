"""Sensible play for games of magic that are too large to solve."""

from itertools import product

import numpy as np

from arena.arrays import Array, Floats, Ints, ordered_sum
from arena.games.evens_and_odds import EvensAndOdds
from arena.games.magic import MagicOptions
from arena.games.stones import Stones
from arena.solvers import duel, stones
from arena.solvers.planting import plants_on_self
from arena.solvers.policy import FALL_BACK, Policy, Solution
from arena.solvers.solving import solving_of
from arena.view import BatchView

SMALL_STONES, SMALL_REFILL, SMALL_STAGES = 5, 4, 1400


class SmallDuels(Policy):
    """Plays every round between two as in a small duel, which has few stones and a short stretch.

    Mana is scaled down with the rounds left, so that it lasts until the refill. With three or more
    in play, it plays as if there were no magic.
    """

    game: Stones
    revised = frozenset({"call", "act", "cast"})

    def __init__(self, game: Stones) -> None:
        super().__init__(game)
        self._plain, small = stones.solve(game), _small_game(game)
        assert small.magic and game.magic
        self._magic, self._duel = game.magic, duel.Duel(small, solving_of(game), every_state=True)
        numbers = {cast: number for number, cast in enumerate(game.magic.casts)}
        self._casts = np.array(
            [
                [numbers.get(cast and cast._replace(target=seat), 0) for cast in small.magic.casts]
                for seat in range(game.players)
            ]
        )
        """(seats, the small game's casts): the same spell in this game, aimed at that seat."""

    def call(self, view: BatchView) -> Array:
        seats, two = self._rivals(view)
        left, _, first, second = self._state(view, seats)
        mine = (view.seat == seats[1]).astype(np.int64)
        sides = self._duel.best_calls((left, mine, first, second), view.legal)
        return np.where(two[:, None], sides, self._plain.call(view))

    def act(self, view: BatchView) -> Array:
        held = ordered_sum(self._pairs(view).swapaxes(0, 1)).T
        mixes = np.zeros(view.legal.shape)
        mixes[:, : held.shape[1]] = stones.intended(held, solving_of(self.game).noise)
        return np.where(self._rivals(view)[1][:, None], mixes, self._plain.act(view))

    def cast(self, view: BatchView) -> Array:
        (seats, two), pairs, rows = self._rivals(view), self._pairs(view), np.arange(view.rows)
        # Noise can force a hand that the small game lacks. The largest of that parity stands in.
        top = len(pairs) - 1
        weights = pairs[np.minimum(view.move, top - (view.move - top) % 2), :, rows]
        small = self._duel.magic
        casts = self._casts[seats[small.target.clip(0)].T, np.arange(len(small.casts))]
        mixes = np.zeros(view.legal.shape)
        np.add.at(mixes, (rows[:, None], casts), weights * two[:, None])
        mixes *= view.legal
        mixes[:, 0] += ~mixes.any(axis=1)
        return mixes

    def _rivals(self, view: BatchView) -> tuple[Ints, Array]:
        """Return the first two seats in play (2, rows), and whether they are the only ones."""
        playing = view.playing
        return np.argsort(~playing, axis=1, kind="stable")[:, :2].T, playing.sum(axis=1) == 2

    def _state(self, view: BatchView, seats: Ints) -> tuple[int, int, Ints, Ints]:
        """Return the small duel's state that is most like each row's."""
        left = self._magic.rounds_left(view.round, view.rounds)
        duels_left = -(-left // (view.players - 1) ** 2)  # a seat is in few of a crowd's finals
        short = min(duels_left, self._duel.magic.refill)
        mana = np.rint(view.mana[np.arange(view.rows), seats] * short / duels_left).astype(np.int64)
        first, second = np.minimum(mana, self._duel.magic.mana[:, None])
        return short, view.round % 2, first, second

    def _pairs(self, view: BatchView) -> Floats:
        seats, _ = self._rivals(view)
        side = view.calls[np.arange(view.rows), seats[0]] % 2
        return self._duel.pairs_at((side, *self._state(view, seats)), view.seat != seats[0])

    def solution(self, rounds: int) -> Solution:
        who = "the last two play" if self.game.has_bouts else "both play"
        return self.estimate(rounds, FALL_BACK + f"{who} as in a smaller duel, scaled up.", cost=8)


class ScatteredSpells(Policy):
    """Holds any hand, and spends its mana evenly over a stretch, at times that nobody can foresee.

    It plants on its own hand if it can, since that hides the total best.
    """

    game: Stones
    revised = frozenset({"call", "act", "cast"})

    def __init__(self, game: Stones) -> None:
        super().__init__(game)
        self._plants = plants_on_self(game)

    def cast(self, view: BatchView) -> Array:
        magic = self.game.magic
        assert magic
        plants = self._plants[view.seat] & view.legal
        spells = np.where(plants.any(axis=1, keepdims=True), plants, view.legal)
        spells[:, 0] = False
        count = spells.sum(axis=1)
        needed = magic.rounds_left(view.round, view.rounds) * (spells @ magic.cost)
        chance = np.where(needed, np.minimum(view.own(view.mana) * count / needed.clip(1), 1), 1)
        mixes = spells * (chance / count.clip(1))[:, None]
        mixes[:, 0] = np.where(count, 1 - chance, 1)
        return np.asarray(mixes)

    def solution(self, rounds: int) -> Solution:
        return self.estimate(rounds, FALL_BACK + "any hand alike, and spells at random times.")


def _small_game(game: Stones) -> Stones:
    """Return a duel like the game that is solved in a few seconds, for any mana.

    It has fewer stones and a shorter stretch, and if need be it lacks the dearest spells.
    """
    magic = game.magic
    assert magic
    names = sorted(magic.spells, key=magic.costs.__getitem__)
    refills = range(min(SMALL_REFILL, magic.refill), 0, -1)
    tops = (min(game.max_stones, SMALL_STONES), 1)
    for kept, top, refill in product(range(len(names), -1, -1), tops, refills):
        costs = {name: magic.costs[name] for name in names[:kept]}
        mana = min(int(magic.mana.max()), refill * max(costs.values(), default=0))
        spells = {name: spell for name, spell in magic.spells.items() if name in costs}
        small = EvensAndOdds(2, top, magic=MagicOptions(mana, refill, spells, costs))
        if duel.is_in_reach(small, SMALL_STAGES, every_state=True):
            break
    return small
