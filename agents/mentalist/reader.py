"""Forecasts the rest of the table."""

import numpy as np

from arena import BatchView

from ..arrays import Array
from .memory import Memory
from .mixer import Mixer
from .opponents import Opponents

LEVELS = 3


class Reader:
    """A forecast depends on the finished rounds and the present calls, not on being asked."""

    def __init__(self, view: BatchView) -> None:
        self.opponents = opponents = Opponents(view)
        self.memory = Memory(opponents)
        # With two moves, a further level is only a change of sign, which a weight can learn.
        self.levels = LEVELS if opponents.apart and view.players == 2 and opponents.moves > 2 else 1
        self.mixer = Mixer(self.levels, 2 * len(self.memory.contexts), opponents.columns)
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
            chances = self.mixer.predict(*self.memory.recall(theirs), replies, counters)
            empty_hand = np.eye(len(chances), 1)
            self._forecast = opponents.rest(np.where(opponents.playing(view), chances, empty_hand))
            self._roles = roles
        return self._forecast

    def learn(self, last: BatchView, telling: Array | None = None) -> None:
        """`telling` (columns,) marks the moves that were the opponents' own choice."""
        self.forecast(last)
        assert self._roles is not None
        opponents = self.opponents
        if telling is None:
            telling = opponents.playing(last) & opponents.untouched(last)
        noted = opponents.note(last, opponents.pick(self._roles))
        self.mixer.learn(noted["move"], telling)
        self.memory.learn(noted, telling)
        self._roles = None
