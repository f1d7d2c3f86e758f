"""The house agent `cycle`: goes round a list of moves."""

import numpy as np

from arena import BatchAgent, BatchView, InputError

from .arrays import Array, nth_legal
from .fixed import require_moves


class Cycle(BatchAgent):
    """Plays `moves` in turn, one a round; by default all of its legal moves in order."""

    def __init__(self, moves: list[int] | None = None) -> None:
        if moves == []:
            raise InputError("moves must list at least one move.")
        self.moves = moves

    def start(self, view: BatchView) -> None:
        require_moves(self.moves or [], view)

    def act(self, view: BatchView) -> Array:
        if self.moves:
            return np.full(view.rows, self.moves[view.round % len(self.moves)])
        return nth_legal(np.full(view.rows, view.round), view.legal)
