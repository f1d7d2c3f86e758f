"""Ranks, and the ranges of ranks that hold for all entrants at once."""

import math
from statistics import NormalDist

import numpy as np

from arena.arrays import Bools, Floats, Ints
from arena.ratings import student
from arena.ratings.intervals import LEVEL, Estimate

TIE = 1e-9
POWER = 0.8


def ranks(scores: Floats) -> Ints:
    """Rank the scores, with 1 for the best. Tied entrants share the better rank."""
    return np.asarray(1 + (scores > scores[:, None] + TIE).sum(axis=1))


def ahead(estimate: Estimate, risk: float = 1 - LEVEL) -> Bools:
    """Mark [i, j] where i is surely better than j. The chance of any false mark is at most `risk`.

    Every pair gets a t test, and Holm's (1979) steps share the risk between them.
    """
    first, second = np.triu_indices(len(estimate.score), 1)
    gap = estimate.score[first] - estimate.score[second]
    freedom = gap_freedom(estimate)
    statistic = np.abs(gap) / np.maximum(gap_errors(estimate)[first, second], 1e-150)
    # A pair that fails even the plain normal test cannot pass, so its chance is not worked out.
    hopeful = (np.abs(gap) > TIE) & (statistic > NormalDist().inv_cdf((1 + LEVEL) / 2))
    chance = np.ones(len(gap))
    chance[hopeful] = student.tails(statistic[hopeful], freedom[hopeful])
    order = chance.argsort(kind="stable")
    passed = np.logical_and.accumulate(chance[order] * np.arange(len(order), 0, -1) <= risk)
    sure = np.zeros(estimate.covariance.shape, bool)
    sure[first[order[passed]], second[order[passed]]] = True
    return np.asarray((sure | sure.T) & (estimate.score[:, None] > estimate.score))


def rank_ranges(surely_ahead: Bools) -> tuple[Ints, Ints]:
    """Return the best and the worst rank that each entrant may truly have."""
    return 1 + surely_ahead.sum(axis=0), len(surely_ahead) - surely_ahead.sum(axis=1)


def repetitions_to_settle(
    estimate: Estimate, pair: tuple[int, int], played: int, unit: int = 1
) -> int | None:
    """Return how many repetitions would separate the pair 4 times in 5, in whole `unit`s.

    Return None if the gap's own 95% interval holds 0, since then no number may be enough.
    """
    both = estimate.of(np.array(pair))
    gap, error = abs(both.score[0] - both.score[1]), gap_errors(both)[0, 1]
    if gap <= max(TIE, student.critical(LEVEL, gap_freedom(both))[0] * error):
        return None
    pairs = math.comb(len(estimate.score), 2)
    needed = sum(map(NormalDist().inv_cdf, (1 - (1 - LEVEL) / (2 * pairs), POWER)))
    exact = max(played * (needed * error / gap) ** 2, 1.5 * played + 1)
    step = math.lcm(unit, 10 ** max(0, int(math.log10(exact)) - 1))
    return int(math.ceil(exact / step) * step)


def gap_errors(estimate: Estimate) -> Floats:
    """Return at [i, j] the standard error of the gap between entrants i and j."""
    variance = estimate.covariance.diagonal()
    squared = variance[:, None] + variance - 2 * estimate.covariance
    return np.asarray(np.sqrt(np.maximum(squared, 0)))


def gap_freedom(estimate: Estimate) -> Floats:
    """Return Welch's degrees of freedom for each pair of `np.triu_indices`.

    They are capped, as two entrants may share all their matches.
    """
    first, second = np.triu_indices(len(estimate.score), 1)
    variance, own = estimate.covariance.diagonal() + 1e-100, estimate.freedom
    share = variance[first] / (variance[first] + variance[second])
    freedom = 1 / (share**2 / own[first] + (1 - share) ** 2 / own[second])
    return np.asarray(np.minimum(freedom, np.maximum(own[first], own[second])))
