"""Statistics for play that goes on until a question is answered, looking after every wave."""

from dataclasses import replace

import numpy as np

from arena.arrays import Bools, Floats, Ints
from arena.ratings import ranks, student
from arena.ratings.intervals import LEVEL, Estimate
from arena.ratings.noise import Noise
from arena.ratings.tally import Tally


def risk_at(look: int) -> float:
    """The share of the 5% that a look may use: a half, a sixth, a twelfth. They add up to 1."""
    return (1 - LEVEL) / (look * (look + 1))


def cautious(tally: Tally, unit: int) -> Tally:
    """With one more observation at every table, as noisy as the field's mean.

    A table may give 0.5 nearly always and now and then 0.99. If its first matches showed no spread,
    it would get no more, and its rare results would never be seen.
    """
    units = np.maximum(tally.repetitions / unit, 1)[:, None, None]
    spread, freedom = tally.noise.covariance * units, tally.noise.freedom
    own = np.eye(spread.shape[1], dtype=bool)
    usual = np.where(own, spread[:, own].mean(), spread[:, ~own].mean())
    share = 1 / (freedom + 1)[:, None, None]
    covariance = (spread * (1 - share) + usual * share) / units
    return replace(tally, noise=Noise(covariance, freedom + 1))


def doubts(estimate: Estimate, gap: float, look: int) -> Floats:
    """[i, j]: 0 if the two are settled, and otherwise how many times too large their noise is.

    They are settled once the one behind is surely not better than the other by more than `gap`.
    """
    first, second = np.triu_indices(len(estimate.score), 1)
    room = np.abs(estimate.score[first] - estimate.score[second]) + gap
    errors, freedom = ranks.gap_errors(estimate)[first, second], ranks.gap_freedom(estimate)
    statistic = room / np.maximum(errors, 1e-150)
    in_doubt = student.tails(statistic, freedom) > risk_at(look) / max(1, len(first))
    found = np.zeros(estimate.covariance.shape)
    found[first[in_doubt], second[in_doubt]] = 1 / statistic[in_doubt]
    return found + found.T


def allot(tally: Tally, weights: Floats, unit: int, most: int, growth: float) -> Ints:
    """(tables,): repetitions in whole units, up to `growth` times as many in all as now.

    They go by the root of a table's variances, each times its entrant's weight. That gives the
    least weighted variance for the matches (Neyman 1934).
    """
    now, cap = tally.repetitions // unit, most // unit
    spread = tally.noise.covariance.diagonal(axis1=1, axis2=2) * now[:, None]
    need = np.sqrt((spread * weights[tally.members]).sum(axis=1))
    open_to_more: Bools = (need > 0) & (now < cap)
    if not open_to_more.any():
        return tally.repetitions
    wanted = max(now.sum() + 1, int(growth * now.sum()))

    def shares(scale: float) -> Ints:
        return np.asarray(np.clip(np.floor(scale * need), now, np.maximum(cap, now)), np.int64)

    low, high = 0.0, (cap + 1) / need[open_to_more].min()
    for _ in range(80):
        middle = (low + high) / 2
        low, high = (middle, high) if shares(middle).sum() < wanted else (low, middle)
    return shares(high) * unit
