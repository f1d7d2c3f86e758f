import numpy as np

from arena import Game, Outcome


class Jackpot(Game):
    """Name the coin. A lone right guess takes the pot, which grows until then."""

    players, moves = 3, 2

    def start(self, matches):
        return np.ones(matches, dtype=int)

    def play(self, pot, dealer):
        moves = dealer.ask("act", public={"pot": pot}).chosen
        coin = dealer.roll(2)
        right = moves == coin
        taken = right.sum(axis=0) == 1
        outcome = Outcome(moves, points=1.0 * pot * (right & taken), public={"coin": coin})
        return np.where(taken, 1, pot + 1), outcome
