"""The house agent `win-stay-lose-shift`: changes its move after a loss."""

import numpy as np

from arena import BatchAgent, BatchView

from .arrays import Array, next_legal


class WinStayLoseShift(BatchAgent):
    """Keeps its move after a win, and goes on to the next legal move after anything else.

    A win is a round worth more than `aspiration`: by default halfway between the least and the
    most that a round can give.
    """

    def __init__(self, aspiration: float | None = None) -> None:
        self.aspiration = aspiration

    def start(self, view: BatchView) -> None:
        payoffs = view.game.payoffs
        halfway = 0.5 if payoffs is None else (payoffs.min() + payoffs.max()) / 2
        self.enough = halfway if self.aspiration is None else self.aspiration
        self.move = np.zeros(view.rows, np.int64)

    def observe(self, last: BatchView) -> None:
        moved = self.move + (last.own(last.points) <= self.enough)
        self.move = moved * (moved < last.game.moves)

    def act(self, view: BatchView) -> Array:
        self.move = np.where(view.active, next_legal(self.move, view.legal), self.move)
        return self.move
