"""Blends two forecasts by how well each has done."""

import numpy as np

from ..arrays import Array
from .sums import add_up


class Trust:
    """The chance that an opponent follows one model and not another, by Bayes' rule.

    It starts at `first`, and drifts a share `drift` of the way to `last` in every round, so that
    either model can come back.
    """

    def __init__(self, first: float, last: float, drift: float, columns: int) -> None:
        self.chance = np.full(columns, first, np.float32)
        self.last, self.drift = last, drift

    def blend(self, trusted: Array, other: Array) -> Array:
        """Blend the chances (moves, columns) that the two models give to each move."""
        self._trusted = self.chance * trusted
        self._blended = self._trusted + (1 - self.chance) * other
        return np.asarray(self._blended)

    def learn(self, played: Array, telling: Array) -> None:
        """Weigh the last blend's models by the move made, which `played` marks with a 1."""
        by_bayes = add_up(self._trusted * played) / add_up(self._blended * played)
        self.chance = np.where(telling, by_bayes + self.drift * (self.last - by_bayes), self.chance)
