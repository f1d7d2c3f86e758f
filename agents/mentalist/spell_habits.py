"""Counts which hand an opponent holds within a remainder, and which spell goes with it."""

from typing import Any

import numpy as np

from arena import BatchView

from ..arrays import Array
from .opponents import Opponents
from .sums import DUST, add_up, shares

SITUATIONS = 31  # of mana and rounds since the refill; beyond this many, they share their counts
MOST_MEANS = 4  # how many of the different costs a seat can pay, at most
DECAY = 0.97
DECAY_BY_HAND = 0.7
BACKING = 0.5  # how many rounds' worth a broader count is, beside a narrower one


class SpellHabits:
    """Casts are counted in all, by situation, and by the hand, the call and the means to pay.

    Each count falls back on the one before while it has seen little.
    """

    def __init__(self, game: Any, opponents: Opponents, targets: Array) -> None:
        self.opponents, self.targets = opponents, targets
        self.cost, self.refill = game.magic.cost, game.magic.refill
        self.different_costs = np.unique(self.cost)[1:][:MOST_MEANS]
        self.remainder = np.arange(game.moves) % opponents.moves
        self.columns = np.arange(opponents.columns)
        casts, columns = len(self.cost), opponents.columns
        self.hands = np.zeros((game.moves, columns))
        self.casts = np.zeros((casts, columns))
        self.by_situation = np.zeros((SITUATIONS, columns, casts), np.float32)
        contexts = opponents.roles * (len(self.different_costs) + 1)
        self.by_hand = np.zeros((contexts, columns, game.moves, casts), np.float32)

    def pairs(self, view: BatchView, remainders: Array) -> Array:
        """Return each pair's chance (hands, casts, columns), given each remainder's chance."""
        opponents = self.opponents
        mana, role = opponents.pick(view.mana), opponents.pick(view.game.roles(view))
        in_play = np.tile(view.playing.T, opponents.count)[self.targets]
        legal = (self.cost[:, None] <= mana) & in_play & opponents.playing(view)
        legal[0] = True
        means = (self.different_costs[:, None] <= mana).sum(axis=0)
        self._situation = (mana * self.refill + view.round % self.refill) % SITUATIONS, self.columns
        self._context = means * opponents.roles + role, self.columns

        casts = shares((self.casts + BACKING / len(self.cost)) * legal)
        casts = shares(self.by_situation[self._situation].T * legal + BACKING * casts)
        by_hand = self.by_hand[self._context].T * legal[:, None]
        casts = shares(by_hand + BACKING * casts[:, None])

        hands = self.hands + 1 / len(self.hands)
        within = [add_up(hands[first :: opponents.moves]) for first in range(opponents.moves)]
        hands *= (remainders / within)[self.remainder]
        hands = np.where(opponents.playing(view), hands, np.eye(len(hands), 1))
        return np.asarray((casts * hands).swapaxes(0, 1))

    def learn(self, hands: Array, cast: Array, playing: Array) -> None:
        """Count the round last forecast. `hands` (hands, columns) has each hand's chance."""
        seen = (np.arange(len(self.cost))[:, None] == cast) * playing + DUST
        self.hands = DECAY * self.hands + hands * playing + DUST
        self.casts = DECAY * self.casts + seen
        self.by_situation[self._situation] = DECAY * self.by_situation[self._situation] + seen.T
        kept = 1 - (1 - DECAY_BY_HAND) * hands * playing
        counts = self.by_hand[self._context].T * kept + seen[:, None] * (hands + DUST)
        self.by_hand[self._context] = counts.T
