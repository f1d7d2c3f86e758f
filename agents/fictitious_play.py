"""The house agent `fictitious-play`: replies to the others' frequencies."""

import numpy as np

from arena import BatchView, InputError

from .arrays import Array, best, earnings
from .learner import Learner


class FictitiousPlay(Learner):
    """Best reply to how often the others played each way. A `decay` below 1 forgets."""

    def __init__(self, decay: float = 1.0) -> None:
        if not 0 <= decay <= 1:
            raise InputError(f"decay must be from 0 to 1, not {decay}.")
        self.decay = decay

    def prepare(self, rows: int, moves: int, rests: int) -> None:
        self.counts = np.zeros((rests, rows))

    def learn(self, last: BatchView) -> None:
        self.counts *= self.decay
        self.counts += np.arange(len(self.counts))[:, None] == last.rest

    def forecast(self, view: BatchView) -> Array:
        return self.counts

    def choose(self, view: BatchView) -> Array:
        return best(earnings(view.payoffs, self.counts), view.legal.T)
