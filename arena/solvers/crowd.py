"""Magic for three or more where spells matter, by backward induction over a stretch of rounds.

That is elimination, where spells matter only to the last two, and Multiples that nobody can
neutralise. `crowd_search` finds the tables, and this module plays them.
"""

import numpy as np

from arena.arrays import Array, Ints
from arena.games.stones import Stones
from arena.solvers import crowd_search
from arena.solvers.crowd_search import StateKeys
from arena.solvers.policy import EXACT, Policy, Solution
from arena.solvers.solving import Tables, solving_of
from arena.solvers.stones import intended, neutral_mix, stays_neutral
from arena.view import BatchView


class Crowd(Policy):
    """Looks up each state's calls and pairs. A state that is not listed is played neutrally."""

    game: Stones
    revised = frozenset({"call", "act", "cast"})

    def __init__(self, game: Stones, tables: Tables) -> None:
        super().__init__(game)
        self._tables, self._keys, self._noise = tables, StateKeys(game), solving_of(game).noise
        self._neutral = neutral_mix(game)
        self.exact = float(tables["gain"]) < EXACT

    def call(self, view: BatchView) -> Array:
        bits = self._look_up(view, "call")  # which is -1, with every bit set, if not listed
        best = (bits[:, None] >> np.arange(view.legal.shape[1]) & 1 == 1) & view.legal
        return np.where(best.any(axis=1, keepdims=True), best, view.legal)

    def act(self, view: BatchView) -> Array:
        listed, hands, _, chances = self._pairs(view)
        held = intended(_add_up(hands, chances, self.game.moves), self._noise)
        return held if self._neutral is None else np.where(listed[:, None], held, self._neutral)

    def cast(self, view: BatchView) -> Array:
        listed, hands, casts, chances = self._pairs(view)
        chances = chances * (listed[:, None] & (hands == view.move[:, None]))
        mixes = _add_up(casts, chances, view.legal.shape[1]) * view.legal
        mixes[:, 0] += ~mixes.any(axis=1)
        return mixes

    def _pairs(self, view: BatchView) -> tuple[Array, Ints, Ints, Array]:
        """Return whether each row's state is listed, and its mix as hands, casts and chances."""
        profile = self._look_up(view, "profile")
        at = (np.maximum(profile, 0), view.seat)
        hands, casts = np.divmod(self._tables["pairs"][at], len(self.game.options["cast"]))
        return profile >= 0, hands, casts, self._tables["chances"][at]

    def _look_up(self, view: BatchView, name: str) -> Ints:
        """Return each row's entry in the table `name`, or -1 if its state is not listed."""
        keys, table = self._tables[f"{name}_keys"], self._tables[name]
        wanted, mana = self._keys.of_view(view)
        place = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        return np.where(keys[place] == wanted, table[place, mana], -1)

    def solution(self, rounds: int) -> Solution:
        note = "The mixes depend on everyone's mana, and on the rounds left until the refill."
        if self.game.has_bouts:
            note = (
                "With three or more left, all hold even or odd alike and cast nothing. The last "
                "two spend mana by what it is worth to them later."
            )
        return Solution(
            values=self._tables["values"].tolist(),
            exact=self.exact,
            exploitability=float(self._tables["gain"]) if self.exact else None,
            one_of_many=not self.game.has_bouts,
            notes=[note, "Values are for a long match."],
        )


def solve(game: Stones) -> Crowd | None:
    """Solve the game, or return None if it is too large or of a form that this cannot solve."""
    suits = stays_neutral(game) if game.has_bouts else game.modulus == game.players
    if not (suits and crowd_search.is_in_reach(game)):
        return None
    return Crowd(game, solving_of(game).tables("crowd", lambda: crowd_search.search(game)))


def _add_up(options: Ints, chances: Array, count: int) -> Array:
    """Add up each row's `chances` by their `options`, into (rows, count)."""
    rows = len(options)
    places = options + count * np.arange(rows)[:, None]
    return np.bincount(places.ravel(), chances.ravel(), rows * count).reshape(rows, count)
