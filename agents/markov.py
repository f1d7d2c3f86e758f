"""The house agent `markov`: replies to what followed the last few plays."""

import numpy as np

from arena import BatchView, InputError

from .arrays import Array, best, earnings
from .learner import Learner

MAX_COUNTS = 4096  # for each row; beyond it, contexts share their counts


class Markov(Learner):
    """Best reply to what the others played after their last `order` plays before."""

    max_rows = 4096

    def __init__(self, order: int = 1) -> None:
        if not 1 <= order <= 12:
            raise InputError(f"order must be from 1 to 12, not {order}.")
        self.order = order

    def prepare(self, rows: int, moves: int, rests: int) -> None:
        self.rests, self.rows = rests, np.arange(rows)
        self.recent = np.zeros((self.order, rows), np.int64)
        # An odd size, so that the older plays still count when contexts have to share.
        self.contexts = min(rests**self.order, MAX_COUNTS // rests | 1)
        self.counts = np.zeros((rests, self.contexts * rows), np.float32)
        self.place = self.rows

    def learn(self, last: BatchView) -> None:
        rest = last.rest
        if last.round >= self.order:
            self.counts[rest, self.place] += 1
        self.recent = np.vstack([self.recent[1:], rest])
        context = self.recent[0]
        for play in self.recent[1:]:
            context = context * self.rests + play
        self.place = context % self.contexts * last.rows + self.rows

    def forecast(self, view: BatchView) -> Array:
        return self.counts.take(self.place, axis=1)

    def choose(self, view: BatchView) -> Array:
        return best(earnings(view.payoffs, self.forecast(view)), view.legal.T)
