"""How far each entrant's score may be from what endless play at all tables would give."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from arena.arrays import Floats
from arena.ratings.tally import Tally

LEVEL = 0.95


class Estimate(NamedTuple):
    """The entrants' scores, and how uncertain they are."""

    score: Floats  # (entrants,)
    covariance: Floats  # (entrants, entrants): one's gain at a table is another's loss
    freedom: Floats  # (entrants,): degrees of freedom

    @property
    def margin(self) -> Floats:
        """Half the width of each interval."""
        quantile = stdtrit(self.freedom, (1 + LEVEL) / 2)
        return np.asarray(quantile * np.sqrt(self.covariance.diagonal()))


def estimate(tally: Tally, coverage: float) -> Estimate:
    """`coverage` is the share of all possible tables that was played."""
    score = tally.average(tally.mean)
    players = tally.members.shape[1]
    within, within_freedom = _within_tables(tally)
    # One repetition shows only one seating order, and with three or more the order matters.
    repeated = players == 2 or tally.repetitions.min() > 1
    if coverage == 1 and repeated:
        return Estimate(score, within, within_freedom)
    between, between_freedom = _between_tables(tally, score)
    if not repeated:
        return Estimate(score, between, between_freedom)
    # Two-stage sampling (Cochran 1977, chapter 10).
    return Estimate(score, (1 - coverage) * between + coverage * within, between_freedom)


def _within_tables(tally: Tally) -> tuple[Floats, Floats]:
    """Tables are fixed, so only the noise at each counts, and not how they differ."""
    tables = np.maximum(tally.tables, 1)
    covariance = tally.pair_total(tally.noise) / np.outer(tables, tables)
    each = np.broadcast_to(tally.units[:, None] - 1.0, tally.members.shape)
    parts = tally.noise.diagonal(axis1=1, axis2=2)
    parts = parts / (parts.max() or 1)
    # Welch and Satterthwaite's rule, in the form that stays fair with few repetitions a table.
    freedom = tally.total(parts) ** 2 / np.maximum(tally.total(parts**2 / (each + 2)), 1e-300) - 2
    return covariance, np.clip(freedom, 1, np.maximum(tally.total(each), 1))


def _between_tables(tally: Tally, score: Floats) -> tuple[Floats, Floats]:
    """Tables are a sample, and how much they differ takes in the noise at each."""
    tables = tally.tables
    spread = tally.mean - score[tally.members]
    scale = np.sqrt(np.maximum(tables * (tables - 1), 1))
    covariance = tally.pair_total(spread[:, :, None] * spread[:, None]) / np.outer(scale, scale)
    # One table shows no spread, so such an entrant is given that of all scores at all tables.
    lone = np.flatnonzero(tables == 1)
    covariance[lone, lone] = tally.mean.var(ddof=1) + tally.noise.max()
    return covariance, np.where(tables == 1, len(spread), np.maximum(tables - 1, 1))
