"""The house agent `regret-matching`: mixes by regret."""

import numpy as np

from arena import BatchView

from .arrays import Array, earnings, legal_or_any
from .learner import Learner


class RegretMatching(Learner):
    """Plays each move as often as it regrets not having always played it.

    After Hart and Mas-Colell (2000). Regret is reckoned for the call that it has now.
    """

    def prepare(self, rows: int, moves: int, rests: int) -> None:
        self.counts = np.zeros((rests, rows))
        self.earned = np.zeros(rows)

    def learn(self, last: BatchView) -> None:
        self.counts += np.arange(len(self.counts))[:, None] == last.rest
        self.earned += last.own(last.points)

    def choose(self, view: BatchView) -> Array:
        regret = earnings(view.payoffs, self.counts) - self.earned
        return legal_or_any(np.maximum(regret, 0), view.legal.T)
