"""Two forecasts that pool several short contexts, as opponents that count often do."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Array
from .opponents import Opponents
from .sums import DUST, add_up, lean

LAGS = 10
STREAMS = ("move", "faced", "both")
FADE = 0.98  # a round, where a memory's counts fade at each visit
DOUBT = 0.1  # added to a total, so that a count which has all but faded is not sure


class Tallies:
    """Two forecasts from pooled counts.

    The first is by lags: how often did each play come 1, 2, ... `LAGS` rounds after a round like
    the one that long ago? It adds those shares up. The second is the surest of four fading counts:
    of all plays, and of those that followed the last value of each stream.
    """

    forecasts = 2
    followed = ((1,),)

    def __init__(self, opponents: Opponents) -> None:
        self._moves, self._faces = opponents.moves, opponents.faces
        width, columns = self._moves + self._faces, np.arange(opponents.columns)
        self._by_lag = _Counts(width, [opponents.streams["both"]] * LAGS, columns)
        self._fading = _Counts(width, [1, *(opponents.streams[s] for s in STREAMS)], columns)

    def recall(self, roles: Array) -> list[Array]:
        """Return the leans of both forecasts, shaped as those of `Memory.recall`."""
        lagged, fading = self._by_lag.now(), self._fading.now()
        visits = add_up(lagged[self._moves :])
        summed = LAGS * add_up(lagged / (visits + 1), axis=1)
        return [
            lean(np.stack([summed[side], _surest(fading[side])], axis=1))
            for side in (slice(self._moves), slice(self._moves, None))
        ]

    def learn(self, noted: Mapping[str, Array], telling: Array) -> None:
        moved = (np.arange(self._moves)[:, None] == noted["move"]) & telling
        seen = np.concatenate([moved, np.arange(self._faces)[:, None] == noted["faced"]])
        self._by_lag.add(seen)
        self._by_lag.values = np.vstack([noted["both"], self._by_lag.values[:-1]])
        self._fading.add(seen)
        self._fading.values[1:] = [noted[stream] for stream in STREAMS]
        self._fading.table *= FADE
        self._fading.table += DUST


class _Counts:
    """Counts of plays for several contexts, each with a cell for every one of its values."""

    def __init__(self, plays: int, sizes: list[int], columns: Array) -> None:
        self.table = np.zeros((sum(sizes) * len(columns), plays), np.float32)
        self.values = np.zeros((len(sizes), len(columns)), np.int64)  # of each context, now
        self._starts = np.cumsum([0, *sizes[:-1]])[:, None] + sum(sizes) * columns

    def now(self) -> Array:
        """Return the counts (plays, contexts, columns) for each context's present value."""
        self._cells = self.table.take(self._starts + self.values, axis=0)
        return np.array(self._cells.transpose(2, 0, 1), order="C")

    def add(self, seen: Array) -> None:
        """Count `seen` (plays, columns) in the cells last read."""
        self.table[self._starts + self.values] = self._cells + seen.T.astype(np.float32, order="C")


def _surest(counts: Array) -> Array:
    """Pick from (plays, contexts, columns) the counts (plays, columns) with the clearest lead."""
    total = add_up(counts)
    sureness = (counts.max(axis=0) - total / len(counts)) / (total + DOUBT)
    return np.asarray(counts[:, sureness.argmax(axis=0), np.arange(counts.shape[2])])
