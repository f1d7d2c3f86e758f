"""Picks a side in Evens and Odds for three or more."""

import numpy as np

from arena import BatchView

from ..arrays import Array
from .bank import Bank
from .sums import add_up

STEP = 0.05


class Caller:
    """Calls the side that fewer others will, since the smaller camp leaves fewer rivals.

    A side is -1 for evens and 1 for odds. Seats yet to call are expected to keep to their habit.
    Others who foresee the call can join it, so it leans from a coin only as far as a bank allows.
    """

    def __init__(self, view: BatchView) -> None:
        self.others = np.arange(view.players)[:, None] != view.seat
        self.habits = np.zeros((view.players, view.rows))
        self.bank, self.lean = Bank(view.rows), np.zeros(view.rows)

    def call(self, view: BatchView) -> Array:
        calls, rivals = view.calls.T, self.others & view.playing.T
        heard = add_up(np.where(calls >= 0, 2 * calls - 1, 0) * rivals)
        wanted = np.clip(-2 * add_up(self.habits * (rivals & (calls < 0))), -1, 1)
        lean = wanted * self.bank.stake(np.abs(wanted), np.ones(view.rows), np.abs(wanted) / 2)
        np.copyto(self.lean, np.where(heard, 0, lean), where=view.active)
        odds = (1 + np.where(heard, -np.sign(heard), lean)) / 2
        return np.stack([1 - odds, odds], axis=1)

    def learn(self, last: BatchView) -> None:
        calls = last.calls.T
        # A camp's worth is taken as the chance of being its last seat.
        evens, odds = (1 / (1 + ((calls == side) & self.others).sum(axis=0)) for side in (0, 1))
        self.bank.settle(self.lean * (odds - evens) * (last.playing.sum(axis=1) > 2))
        self.lean[...] = 0
        self.habits += STEP * (calls >= 0) * (2 * calls - 1 - self.habits)
