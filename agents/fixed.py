"""The house agent `fixed`: always the same move."""

from collections.abc import Iterable

import numpy as np

from arena import BatchAgent, BatchView, InputError

from .arrays import Array


def require_moves(moves: Iterable[int], view: BatchView) -> None:
    """Refuse params that name a move which the game does not have."""
    for move in moves:
        if not 0 <= move < view.game.moves:
            raise InputError(f"{move} is not a move here. Use 0 to {view.game.moves - 1}.")


class Fixed(BatchAgent):
    """Always plays `move`."""

    def __init__(self, move: int = 0) -> None:
        self.move = move

    def start(self, view: BatchView) -> None:
        require_moves([self.move], view)

    def act(self, view: BatchView) -> Array:
        return np.full(view.rows, self.move)
