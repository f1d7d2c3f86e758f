"""The house agent `biased`: a fixed mix of moves."""

import math

import numpy as np

from arena import BatchAgent, BatchView, InputError

from .arrays import Array, legal_or_any
from .fixed import require_moves


class Biased(BatchAgent):
    """Plays `move` with the given `chance`, else any other; or mixes by `weights`, one a move."""

    def __init__(self, move: int = 0, chance: float = 0.7, weights: list[float] | None = None):
        if not 0 <= chance <= 1:
            raise InputError(f"chance must be from 0 to 1, not {chance}.")
        if weights is not None and not (1e-100 < sum(weights) < math.inf and min(weights) >= 0):
            raise InputError("weights must be finite and not negative, with one above 0.")
        self.move, self.chance, self.weights = move, chance, weights

    def start(self, view: BatchView) -> None:
        moves = view.game.moves
        require_moves([self.move], view)
        if self.weights is None:
            others = (1 - self.chance) / max(1, moves - 1)
            self.mix = np.where(np.arange(moves) == self.move, self.chance, others)
        elif len(self.weights) == moves:
            self.mix = np.array(self.weights)
        else:
            raise InputError(f"weights must have {moves} numbers here, one for each move.")

    def act(self, view: BatchView) -> Array:
        if view.legal.all():
            return np.broadcast_to(self.mix, view.legal.shape)
        return legal_or_any(self.mix[:, None], view.legal.T).T
