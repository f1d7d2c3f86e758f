import numpy as np
from numpy.typing import NDArray

from arena import Game


class LowestUnique(Game):
    """Everyone picks a number at once. The lowest that nobody else picked scores 1."""

    def __init__(self, players: int = 3, numbers: int = 4) -> None:
        self.players = players
        self.moves = numbers

    def points(self, moves: NDArray[np.int64]) -> NDArray[np.bool_]:
        # moves[seat] holds that seat's move in each of many matches.
        unique = (moves[:, None] == moves).sum(axis=1) == 1
        lowest = np.where(unique, moves, self.moves).min(axis=0)
        return np.asarray(moves == lowest)
