"""Expects the next round to go as it did after the longest earlier copy of the last few."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..arrays import Array
from .opponents import Opponents
from .sums import modulo

STREAMS = ("move", "faced", "both")
WINDOW = 1024  # rounds; older ones are forgotten
SHORT_WINDOW = 48  # times its length squared: a short copy is nearly always found this close
LONGEST = 24
NO_PLAY = 255


class LongestMatch:
    """Forecasts from the longest earlier copy of the last few rounds.

    There is a forecast for each stream, as many again for each of the `limits` on a copy's length,
    and one that the last round comes again. Of equally long copies, the latest counts.
    """

    def __init__(self, opponents: Opponents, rounds: int, limits: Sequence[int]) -> None:
        self.limits, self.window = limits, min(rounds, WINDOW)
        self.forecasts = len(STREAMS) * (1 + len(limits)) + 1
        firsts = range(0, self.forecasts, len(STREAMS))
        self.followed = [range(self.forecasts)[first : first + len(STREAMS)] for first in firsts]
        self._plays = opponents.moves, opponents.faces
        self._columns = np.arange(opponents.columns)
        shape = (len(STREAMS), opponents.columns)
        # A ring, written backwards and twice over, so that the window is one slice, newest first.
        self._history = np.zeros((2 * self.window, *shape), np.uint8)
        self._lengths = np.zeros((self.window, *shape), np.uint8)  # by how long ago a copy ended
        self._recency = np.arange(WINDOW, dtype=np.uint16)[::-1, None, None]
        self._rounds = 0
        self._followers = np.full((2, self.forecasts, opponents.columns), NO_PLAY, np.uint8)

    def recall(self, roles: Array) -> list[Array]:
        """Return forecasts shaped as `Memory.recall`'s: 1 for the play that followed, else 0."""
        return [
            (np.arange(plays, dtype=np.uint8)[:, None, None] == followers).astype(np.float32)
            for plays, followers in zip(self._plays, self._followers, strict=True)
        ]

    def learn(self, noted: Mapping[str, Array], telling: Array) -> None:
        newest = np.array([noted[stream] for stream in STREAMS], np.uint8)
        earlier = min(self._rounds, self.window - 1)
        self._rounds += 1
        now = -self._rounds % self.window
        self._history[now] = self._history[now + self.window] = newest
        if not earlier:
            return
        lengths = self._lengths[:earlier]
        lengths += (lengths < LONGEST).view(np.uint8)
        lengths *= (self._history[now + 1 : now + 1 + earlier] == newest).view(np.uint8)
        ago = [self._latest_longest(lengths)]
        for limit in self.limits:
            ago.append(
                self._latest_longest(
                    lengths[: SHORT_WINDOW * limit**2].clip(np.uint8(0), np.uint8(limit))
                )
            )
        ago.append(np.zeros((1, len(self._columns)), np.int64))
        places = (now + np.concatenate(ago, dtype=np.int64)) * newest.size + self._columns
        self._followers = self._history.take([places, places + len(self._columns)])

    def _latest_longest(self, lengths: Array) -> Array:
        """Return how long ago the latest of the longest copies ended.

        This is `argmax` down the first axis, which numpy does far more slowly than `max`.
        """
        ranks = lengths * np.uint16(WINDOW)
        ranks += self._recency[: len(lengths)]
        return np.asarray(WINDOW - 1 - modulo(ranks.max(axis=0), WINDOW))
