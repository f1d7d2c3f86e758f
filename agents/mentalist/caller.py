"""Picks a side in Evens and Odds for three or more."""

import numpy as np

from arena import BatchView

from ..arrays import Array
from .sums import add_up

STEP = 0.05


class Caller:
    """Calls the side that fewer others will, since the smaller camp leaves fewer rivals.

    A side is -1 for evens and 1 for odds. Seats yet to call are expected to keep to their habit.
    """

    def __init__(self, view: BatchView) -> None:
        self.others = np.arange(view.players)[:, None] != view.seat
        self.habits = np.zeros((view.players, view.rows))

    def call(self, view: BatchView) -> Array:
        calls = view.calls.T
        sides = np.where(calls >= 0, 2 * calls - 1, self.habits)
        odds = np.clip(0.5 - add_up(sides * (self.others & view.playing.T)), 0, 1)
        return np.stack([1 - odds, odds], axis=1)

    def learn(self, last: BatchView) -> None:
        calls = last.calls.T
        self.habits += STEP * (calls >= 0) * (2 * calls - 1 - self.habits)
