"""An online softmax regression from all forecasts to an opponent's next move."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from .sums import add_up, dot, matvec

BASE_STEP = 0.003
GROWTH = 0.75  # a weight's step grows with its size, so the few useful ones soon stand out
LARGE = 0.55  # the size at which a step stops growing
# Steps shrink as the rounds add up, or many weights that mean nothing would drown a weak read.
BASE_SETTLING = 30  # the rounds after which the base step is halved
GROWTH_SETTLING = 110  # and those after which the growth has shrunk by the square root of 2
SETTLED = 1000  # they shrink no further, so that a late change of plan is still learnt
DAMPING = 0.35  # shortens the step when many heavy forecasts would all move at once
LEAK = 0.0004


class Mixer:
    """Combines the forecasts. Each has a learnt weight for each opponent.

    An opponent follows its habits, or replies to what it expects to face.
    """

    def __init__(self, first_weights: Sequence[float], columns: int) -> None:
        """Start at `first_weights`: for forecasts of habits, then of what is faced."""
        self.weights = np.array(first_weights, np.float32)[:, None].repeat(columns, axis=1)

    def logits(self, habits: Array, faced: Array, replies: Array) -> Array:
        """Return the log (moves, columns) of each move's chance, up to a constant.

        `habits` and `faced` are leans (plays, forecasts, columns). `replies` is the matrix from a
        faced play to the best move.
        """
        self._inputs = habits, faced, replies
        first = habits.shape[1]
        own = dot("pfc,fc->pc", habits, self.weights[:first])
        facing = dot("pfc,fc->pc", faced, self.weights[first:])
        return np.asarray(own + matvec(replies, facing))

    def learn(self, round: int, error: Array) -> None:
        """Take a step up the log-likelihood. `error` is the move made, less its forecast."""
        habits, faced, replies = self._inputs
        facing = dot("pmc,mc->pc", replies, error)
        slopes = np.concatenate([matvec(habits, error), matvec(faced, facing)])

        age = min(round, SETTLED)
        steps = np.abs(self.weights).clip(0, LARGE)
        steps *= GROWTH / (1 + age / GROWTH_SETTLING) ** 0.5
        steps += BASE_STEP / (1 + age / BASE_SETTLING)
        steps *= slopes
        slopes *= steps  # how far the full step would move the logits
        steps /= 1 + DAMPING * add_up(slopes)
        self.weights *= 1 - LEAK
        self.weights += steps
