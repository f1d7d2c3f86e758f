"""A zero-sum game whose columns are too many to list, solved by the simplex method as they come.

scipy starts afresh whenever a column is added. To go on from the last solution is four times as
fast, and magic for three needs hundreds of such games.
"""

import numpy as np

from arena.arrays import Floats

TIE, LEAST_PIVOT = 1e-9, 1e-7
NUDGE = 1e-8  # breaks ties between pivots
MAX_PIVOTS = 2000  # after one addition


class GrowingGame:
    """The rows' best mix against the columns that have been added. All payoffs must be positive.

    The program is to make the columns' weights add up to most, with no row earning over 1. The
    tableau's last row has the costs, and its first column the weights or a row's slack.
    """

    def __init__(self, rows: int, luck: np.random.Generator) -> None:
        self._rows = rows
        self._tableau = np.r_[1 + NUDGE * luck.random(rows), 0.0][:, None]
        # What each row and each further column of the tableau stands for: a row, or else -1.
        self._down, self._across = np.arange(rows), np.empty(0, np.int64)

    def add(self, columns: Floats) -> tuple[Floats, float]:
        """Add `columns` (rows, count), and return the rows' best mix and what it is sure of."""
        tight = np.flatnonzero(self._across >= 0)
        added = self._tableau[:, 1 + tight] @ columns[self._across[tight]]
        added[:-1] += columns[self._down] * (self._down >= 0)[:, None]
        added[-1] -= 1
        # Columns that are far from worth playing are dropped, and may be added again.
        costs = np.where(self._across >= 0, -1, self._tableau[-1, 1:])
        kept = np.argsort(costs, kind="stable")[: len(tight) + 2 * columns.shape[1] + 20]
        self._tableau = np.c_[self._tableau[:, np.r_[0, 1 + kept]], added]
        self._across = np.r_[self._across[kept], np.full(columns.shape[1], -1)]
        for _ in range(MAX_PIVOTS):
            if not self._pivot():
                break
        mix, tight = np.zeros(self._rows), np.flatnonzero(self._across >= 0)
        mix[self._across[tight]] = self._tableau[-1, 1 + tight]
        mix[mix < 1e-12] = 0
        return mix / mix.sum(), 1 / mix.sum()

    def _pivot(self) -> bool:
        """Take one step along the steepest edge. Return False if there is none to take."""
        tableau = self._tableau
        costs = tableau[-1, 1:]
        if costs.min() > -TIE:
            return False
        lengths = np.einsum("rc,rc->c", tableau[:, 1:], tableau[:, 1:])
        column = 1 + int(np.where(costs < -TIE, costs**2 / (1 + lengths), 0).argmax())
        entering = tableau[:, column].copy()
        blocking = np.flatnonzero(entering[:-1] > LEAST_PIVOT)
        row = int(blocking[(tableau[blocking, 0].clip(0) / entering[blocking]).argmin()])
        tableau[:, column] = 0
        tableau[row, column] = 1
        scaled = tableau[row] / entering[row]
        tableau -= entering[:, None] * scaled
        tableau[row] = scaled
        self._down[row], self._across[column - 1] = self._across[column - 1], self._down[row]
        return True
