"""Forecasts the rest of the table."""

from collections.abc import Sequence

import numpy as np

from arena import BatchView

from ..arrays import Array
from .human_prior import HumanPrior
from .memory import Memory
from .mixer import Mixer
from .opponents import Opponents
from .sums import shares

LEVELS = 3


class Reader:
    """A forecast depends on the finished rounds and the present calls, not on being asked."""

    def __init__(self, view: BatchView, prior: Sequence[float]) -> None:
        self.opponents = opponents = Opponents(view)
        self.memory = Memory(opponents)
        # With two moves, a further level is only a change of sign, which a weight can learn.
        self.levels = LEVELS if opponents.apart and view.players == 2 and opponents.moves > 2 else 1
        self.mixer = Mixer(self.levels, 2 * len(self.memory.contexts), opponents.columns)
        two_moves = opponents.apart and opponents.moves == opponents.faces == 2
        self.human_prior = HumanPrior(prior, opponents.columns) if two_moves else None
        self._roles: Array | None = None  # those for which `_forecast` was made

    def forecast(self, view: BatchView) -> Array:
        """(rests, rows): the chance of each play of the rest in this round."""
        opponents, roles = self.opponents, view.game.roles(view)
        if self._roles is None or not np.array_equal(roles, self._roles):
            theirs = opponents.pick(roles)
            replies = opponents.replies.take(theirs, axis=-1)
            counters = []
            if self.levels > 1:
                counters = [opponents.own_replies.take(view.own(roles), axis=-1), replies]
            logits = self.mixer.logits(*self.memory.recall(theirs), replies, counters)
            if self.human_prior:
                logits += self.human_prior.logits()
            self._chances = chances = shares(np.exp(logits - logits.max(axis=0)))
            empty_hand = np.eye(len(chances), 1)
            self._forecast = opponents.rest(np.where(opponents.playing(view), chances, empty_hand))
            self._roles = roles
        return self._forecast

    def forecast_of(self, view: BatchView, seat: Array) -> Array | None:
        """(moves, rows): the chances of one other seat's move, if the seats are read apart."""
        if not self.opponents.apart:
            return None
        self.forecast(view)
        place = (seat - view.seat) % view.players - 1
        return np.asarray(self._chances[:, place * view.rows + np.arange(view.rows)])

    def learn(self, last: BatchView, telling: Array | None = None) -> None:
        """`telling` (columns,) marks the moves that were the opponents' own choice."""
        self.forecast(last)
        assert self._roles is not None
        opponents = self.opponents
        if telling is None:
            telling = opponents.playing(last) & opponents.untouched(last)
        noted = opponents.note(last, opponents.pick(self._roles))
        error = ((np.arange(opponents.moves)[:, None] == noted["move"]) - self._chances) * telling
        self.mixer.learn(error)
        if self.human_prior:
            self.human_prior.learn(last.round, noted, error)
        self.memory.learn(noted, telling)
        self._roles = None
