"""Magic for three or more, where there is mana enough to neutralise every round by planting.

A seat that deviates can spoil only one hand. So if three seats each plant an evenly drawn amount on
their own hand, nobody can gain.
"""

import numpy as np

from arena.arrays import Array, Bools
from arena.games.spells import Cast
from arena.games.stones import Stones
from arena.solvers.policy import Policy, Solution
from arena.view import BatchView

PLANTERS = 3


class Planting(Policy):
    """Holds any hand, and plants in its share of the rounds between two refills."""

    game: Stones
    exact = True
    revised = frozenset({"call", "act", "cast"})

    def __init__(self, game: Stones) -> None:
        super().__init__(game)
        self._plants = plants_on_self(game)
        self._turns = _affordable_turns(game)
        self._first = self._turns.cumsum() - self._turns

    def cast(self, view: BatchView) -> Array:
        # The seats' turns are laid end to end, and wrap around the stretch three times.
        assert self.game.magic
        refill = self.game.magic.refill
        plants = (view.round - self._first[view.seat]) % refill < self._turns[view.seat]
        mixes: Bools = self._plants[view.seat] & view.legal & plants[:, None]
        mixes[:, 0] = ~mixes.any(axis=1)
        return mixes

    def solution(self, rounds: int) -> Solution:
        game = self.game
        return Solution(
            values=[1 / game.modulus] * game.players,
            strategies=[[1 / game.moves] * game.moves] * game.players,
            exploitability=0.0,
            notes=[
                "In every round at least three seats, in turn, plant an evenly drawn amount on "
                "their own hand. One seat can spoil only one of those, so nobody can gain."
            ],
        )


def solve(game: Stones) -> Planting | None:
    """Return the solution, or None if some round would have fewer than three planters."""
    magic = game.magic
    if not (magic and magic.changes_only_targets and "plant" in magic.costs):
        return None
    return Planting(game) if _affordable_turns(game).sum() >= PLANTERS * magic.refill else None


def plants_on_self(game: Stones) -> Bools:
    """Return a mask (seats, casts) of the casts by which a seat plants on its own hand."""
    casts: list[Cast | None] = [*game.options["cast"]]
    planted = np.array([cast.target if cast and cast.spell == "plant" else -1 for cast in casts])
    return np.asarray(planted == np.arange(game.players)[:, None])


def _affordable_turns(game: Stones) -> Array:
    """Return in how many rounds of a stretch each seat can plant."""
    magic = game.magic
    assert magic
    cost = magic.costs["plant"]
    turns = magic.mana // cost if cost else np.full(game.players, magic.refill)
    return np.asarray(np.minimum(turns, magic.refill))
