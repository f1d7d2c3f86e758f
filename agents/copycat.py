"""The house agent `copycat`: repeats its neighbour's last move."""

import numpy as np

from arena import BatchAgent, BatchView

from .arrays import Array, legal_or_any


class Copycat(BatchAgent):
    """Plays what the player in the next seat played last round; at first, move 0."""

    def start(self, view: BatchView) -> None:
        self.copied = np.zeros(view.rows, np.int64)
        self.neighbour = (view.seat + 1) % view.players * view.rows + np.arange(view.rows)

    def observe(self, last: BatchView) -> None:
        self.copied = last.moves.T.ravel().take(self.neighbour)

    def act(self, view: BatchView) -> Array:
        return legal_or_any(np.arange(view.game.moves)[:, None] == self.copied, view.legal.T).T
