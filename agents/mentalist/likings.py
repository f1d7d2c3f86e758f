"""Learns which families of guesses a selecting opponent keeps."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from .sums import add_up, dot

FIRST_LIKING = 2.4  # for the first family, the longest matches, which most such opponents keep


class Likings:
    """A liking for each family of forecasts, such as the counts after one round.

    A forecast gives two guesses, by habit and by reply, and each is a candidate at every shift.
    Bots keep whole families, so one liking for all of those is learnt from far fewer rounds.
    """

    def __init__(self, sizes: Sequence[int], step: float, columns: int) -> None:
        self.step = step
        self._family = np.repeat(np.arange(len(sizes)), sizes)  # of each forecast
        self._members = np.eye(len(sizes), dtype=np.float32)[self._family][..., None]
        self.by_family = np.zeros((len(sizes), columns), np.float32)
        self.by_family[0] = FIRST_LIKING

    def of(self, candidates: int) -> Array:
        """Return the liking (candidates, columns) for each candidate."""
        return self.by_family.take(self._family[np.arange(candidates) % len(self._family)], axis=0)

    def learn(self, slopes: Array) -> None:
        """Take a step along the `slopes` (..., candidates, columns) of the candidates' merits."""
        by_forecast = add_up(slopes.reshape(-1, len(self._family), slopes.shape[-1]))
        self.by_family += self.step * dot("fkc,fc->kc", self._members, by_forecast)
