"""Measures how much the errors of the payoffs move the chances to take over.

Groups of runs with different plausible payoffs end differently, but mostly by the runs' own luck.
What is left after that luck is subtracted is nearly all noise. So the errors are magnified until
their effect stands out, and the effect is then scaled back.
"""

import numpy as np

from arena.arrays import Floats, Ints
from arena.studies.evolution.payoffs import Payoffs

MAGNIFICATIONS = np.array([1, 2, 4, 8])
STANDS_OUT = 2  # as a multiple of the variance that luck gives a group's mean


def magnified_payoffs(payoffs: Payoffs, groups: int, random: np.random.Generator) -> Floats:
    """Return `groups` payoff tables for each magnification, in one array."""
    errors = payoffs.plausible(2 * groups, random)[:groups] - payoffs.mean
    return np.concatenate([payoffs.mean + factor * errors for factor in MAGNIFICATIONS])


def variance(outcomes: Floats) -> Floats:
    """Return the variance that the payoffs' errors give each entrant's chance to take over.

    `outcomes` is (tables, runs, entrants), for the tables of `magnified_payoffs`.
    """
    _, runs, entrants = outcomes.shape
    by_factor = outcomes.reshape(len(MAGNIFICATIONS), -1, runs, entrants)
    luck = by_factor.var(axis=2, ddof=1).mean(axis=1) / runs
    effect = np.maximum(by_factor.mean(axis=2).var(axis=1, ddof=1) - luck, 0)
    chance = by_factor.mean(axis=(1, 2))
    most = chance * (1 - chance) + 1e-12  # the effect, if the payoffs alone decided every run
    share = _scaled_back(np.minimum(effect / most, 1), MAGNIFICATIONS[:, None])
    # A chance p responds to the payoffs in proportion to p (1 - p). Magnified errors may draw a
    # near certainty towards a half, where it responds far more than it really does.
    estimates = share * most * np.minimum(most[0] / most, 1) ** 2
    stands_out = effect > STANDS_OUT * luck
    stands_out[-1] = True
    return np.asarray(estimates[stands_out.argmax(axis=0), np.arange(entrants)])


def _scaled_back(share: Floats, factor: Ints) -> Floats:
    """Return the payoffs' share in the variance of an outcome, were their errors not magnified.

    A run is taken to be won if a normal error and normal luck add up to over 0. Two runs with the
    same error then have sums whose correlation is sin(share * pi / 2), by Sheppard's formula.
    """
    correlation = np.sin(share * np.pi / 2)
    correlation /= correlation + (1 - correlation) * factor**2
    return np.asarray(np.arcsin(correlation) * 2 / np.pi)
