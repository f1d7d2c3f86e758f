"""Learns what mana is worth, from what spells could have gained in the rounds so far."""

from typing import Any

import numpy as np

from arena import BatchView

from ..arrays import Array

HORIZON = 8  # rounds; with more before the refill, it plans for these with their share of the mana
DEAREST = 4  # units of mana; dearer spells make the unit larger
STEP = 0.15  # for the value of the rounds that are left now
OTHER_STEP = 0.02  # for the others, since the opponents' means differ between those rounds


class ManaPrices:
    """Learnt values of mana.

    `values[rounds, units]` is the right calls to expect in that many rounds with that much mana.
    Each round moves it towards the best that this round offered, plus the value of what is left.
    """

    def __init__(self, game: Any, rows: int) -> None:
        cost, self.refill = game.magic.cost, game.magic.refill
        self.unit = max(1, -(-int(cost.max()) // DEAREST))
        self.units = -(-cost // self.unit)
        horizon = min(self.refill, HORIZON)
        self.values = np.zeros((horizon, horizon * self.units.max() + 1, rows))

    def prices(self, view: BatchView) -> Array:
        """Return the right calls (casts, rows) that each cast would cost in later rounds."""
        left, (horizon, levels, _) = self._rounds_left(view), self.values.shape
        planned = min(left, horizon)
        units = np.minimum(-(-view.own(view.mana) // self.unit) * planned // left, levels - 1)
        later, rows = self.values[planned - 1], np.arange(view.rows)
        kept = units - self.units[:, None]
        return np.where(kept >= 0, later[units, rows] - later[np.maximum(kept, 0), rows], np.inf)

    def learn(self, last: BatchView, chances: Array) -> None:
        """Update the values from a finished round.

        `chances` (casts, rows) is the chance of a right call with each cast, affordable or not.
        """
        horizon, levels, _ = self.values.shape
        best = np.zeros_like(self.values[1:])
        for units in np.unique(self.units):
            spent = chances[self.units == units].max(axis=0) + self.values[:-1, : levels - units]
            np.maximum(best[:, units:], spent, out=best[:, units:])
        now = np.arange(1, horizon) == self._rounds_left(last)
        steps = np.maximum(np.where(now, STEP, OTHER_STEP), 1 / (last.round / 2 + 1))
        self.values[1:] += steps[:, None, None] * (best - self.values[1:])

    def _rounds_left(self, view: BatchView) -> int:
        """Return the rounds until the refill or the end of the match, counting this one."""
        return int(min(self.refill - view.round % self.refill, view.rounds - view.round))
