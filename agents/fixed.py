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
    """Always plays `move`; by default the lowest legal one."""

    def __init__(self, move: int | None = None) -> None:
        self.move = move

    def start(self, view: BatchView) -> None:
        require_moves([self.move or 0], view)

    def act(self, view: BatchView) -> Array:
        if self.move is None and not view.legal.all():
            return np.asarray(view.legal.argmax(axis=1))
        return np.full(view.rows, self.move or 0)
