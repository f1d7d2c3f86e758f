"""Values a move by what it leads the opponent to do next."""

import numpy as np

from ..arrays import Array
from .sums import add_up, matvec

MOST_STATES = 64
DISCOUNT = 0.9
HOPE = 0.1  # imagined visits to every state, each followed by the best of all futures
DECAY = 0.98  # of a state's counts, at each visit


class Steering:
    """Value iteration, one sweep a round, on what the opponent did after each pair of moves.

    States that it has seldom seen look good, as in R-max, and so it tries them.
    """

    def __init__(self, rests: int, moves: int, rows: int) -> None:
        self.counts = np.zeros((rests, rests * moves, rows))  # by next play and state
        self.values = np.ones((rests, moves, rows))  # by state: discounted mean points a round
        self.state: Array | None = None

    def prospects(self) -> Array:
        """Return what the rounds after each pair of moves are worth: (rests, moves, rows)."""
        return DISCOUNT / (1 - DISCOUNT) * self.values

    def learn(self, move: Array, rest: Array, payoffs: Array, legal: Array) -> None:
        rests, moves, rows = self.values.shape
        if self.state is not None:
            self.counts[:, self.state, np.arange(rows)] *= DECAY
            self.counts[rest, self.state, np.arange(rows)] += 1
        self.state = rest * moves + move % moves
        totals = matvec((1 - DISCOUNT) * payoffs + DISCOUNT * self.values, self.counts)
        best = np.where(legal[:, None], totals, 0).max(axis=0)
        self.values = ((best + HOPE) / (add_up(self.counts) + HOPE)).reshape(rests, moves, rows)
