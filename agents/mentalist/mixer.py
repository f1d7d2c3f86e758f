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
DEEPER_STEP = 0.4  # for the second-guessing levels, as a share of the first level's
DAMPING = 0.35  # shortens the step when many heavy forecasts would all move at once
LEAK = 0.0004


class Mixer:
    """Combines the forecasts. Each has a learnt weight at each level, for each opponent.

    At level 0 an opponent follows its habits, or replies to what it expects to face. At each
    further level it expects us to have seen through the level before, and counters that.
    """

    def __init__(self, levels: int, first_weights: Sequence[float], columns: int) -> None:
        """Start level 0 at `first_weights`: for forecasts of habits, then of what is faced."""
        self.weights = np.zeros((levels, len(first_weights), columns), np.float32)
        self.weights[0] = np.array(first_weights)[:, None]

    def logits(self, habits: Array, faced: Array, replies: Array, counters: list[Array]) -> Array:
        """Return the log (moves, columns) of each move's chance, up to a constant.

        `habits` and `faced` are leans (plays, forecasts, columns). `replies` is the matrix from a
        faced play to the best move, and `counters` are those that lead from a level to the next.
        """
        self._inputs = habits, faced, replies, counters
        first = habits.shape[1]
        own = dot("pfc,lfc->plc", habits, self.weights[:, :first])
        facing = dot("pfc,lfc->plc", faced, self.weights[:, first:])
        *levels, logits = (own + matvec(replies, facing)).swapaxes(0, 1)
        for level in reversed(levels):
            for matrix in counters:
                logits = matvec(matrix, logits)
            logits += level
        return np.asarray(logits)

    def learn(self, round: int, error: Array) -> None:
        """Take a step up the log-likelihood. `error` is the move made, less its forecast."""
        habits, faced, replies, counters = self._inputs
        errors = [error]
        for _ in range(1, len(self.weights)):
            for matrix in reversed(counters):
                error = matvec(matrix.swapaxes(0, 1), error)
            errors.append(error)
        by_level = np.stack(errors, axis=1)
        by_level[:, 1:] *= DEEPER_STEP
        facing = matvec(replies.swapaxes(0, 1), by_level)
        slopes = np.concatenate([matvec(by_level, habits), matvec(facing, faced)], axis=1)

        age = min(round, SETTLED)
        steps = np.abs(self.weights).clip(0, LARGE)
        steps *= GROWTH / (1 + age / GROWTH_SETTLING) ** 0.5
        steps += BASE_STEP / (1 + age / BASE_SETTLING)
        steps *= slopes
        slopes *= steps  # how far the full step would move the logits
        steps /= 1 + DAMPING * add_up(slopes.reshape(-1, error.shape[1]))
        self.weights *= 1 - LEAK
        self.weights += steps
