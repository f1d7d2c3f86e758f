"""An online softmax regression from all forecasts to an opponent's next move."""

import numpy as np

from ..arrays import Array
from .sums import matvec, pairwise_sum

FIRST_WEIGHTS = (0.03, 0.015)  # of an opponent's own habits, and of its replies to what it faces
BASE_STEP = 0.0017
GROWTH = 0.6  # a weight's step grows with its size, so the few useful ones soon stand out
LARGE = 0.55  # the size at which a step stops growing
DEEPER_STEP = 0.25  # for the second-guessing levels, as a share of the first level's
DAMPING = 1.2  # shortens the step when many heavy forecasts would all move at once
LEAK = 0.0008


class Mixer:
    """Every forecast has a weight at each level, for each opponent.

    At level 0 an opponent follows its habits, or replies to what it expects to face. At each
    further level it expects us to have seen through the level before, and counters that.
    """

    def __init__(self, levels: int, forecasts: int, columns: int) -> None:
        self.weights = np.zeros((2, levels, forecasts, columns), np.float32)
        self.weights[:, 0] = np.reshape(FIRST_WEIGHTS, (2, 1, 1))

    def logits(self, habits: Array, faced: Array, replies: Array, counters: list[Array]) -> Array:
        """(moves, columns): the log of each move's chance, up to a constant.

        `habits` and `faced` are a memory's leans. `replies` is the matrix from a faced play to
        the best move, and `counters` are the matrices that lead from one level to the next.
        """
        self._inputs = habits, faced, replies, counters
        own, facing = (
            pairwise_sum((leans[:, None] * weights).transpose(2, 0, 1, 3))
            for leans, weights in zip((habits, faced), self.weights, strict=True)
        )
        *levels, logits = (own + matvec(replies, facing)).swapaxes(0, 1)
        for level in reversed(levels):
            for matrix in counters:
                logits = matvec(matrix, logits)
            logits += level
        return np.asarray(logits)

    def learn(self, error: Array) -> None:
        """One step up the log-likelihood. `error` is the move made, less its forecast chances."""
        habits, faced, replies, counters = self._inputs
        errors = [error]
        for _ in range(1, self.weights.shape[1]):
            for matrix in reversed(counters):
                error = matvec(matrix.swapaxes(0, 1), error)
            errors.append(error)
        by_level = np.stack(errors, axis=1)
        by_level[:, 1:] *= DEEPER_STEP
        slopes = np.empty_like(self.weights)
        slopes[0] = matvec(by_level, habits)
        slopes[1] = matvec(matvec(replies.swapaxes(0, 1), by_level), faced)

        steps = np.abs(self.weights)
        np.minimum(steps, LARGE, out=steps)
        steps *= GROWTH
        steps += BASE_STEP
        steps *= slopes
        slopes *= steps  # how far the full step would move the logits
        steps /= 1 + DAMPING * pairwise_sum(slopes.reshape(-1, error.shape[1]))
        self.weights *= 1 - LEAK
        self.weights += steps
