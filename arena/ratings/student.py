"""Student's t distribution for any degrees of freedom from 1, without scipy's slow import."""

import math
from statistics import NormalDist

import numpy as np

from arena.arrays import Floats

STEP = 0.1
# cosh at the midpoints of the steps, as far as the integrand matters, in groups of eight.
NODES = np.cosh(STEP * (np.arange(384) + 0.5)).reshape(-1, 8, 1)
BLOCK = 2048  # values at a time, which keeps the arrays in the cache


def tails(t: Floats, freedom: Floats) -> Floats:
    """The chance of a value further from 0 than `t`, on either side. Both arrays are flat.

    Craig's (1991) form of the normal tail, averaged over the chi-squared variance, makes this
    2/pi times the integral over u > 0 of (1 + (t cosh u)^2 / freedom)^(-freedom / 2) / cosh u.
    That is so smooth that the midpoint rule is good to 14 decimals.
    """
    sums = np.zeros(len(t))
    for start in range(0, len(t), BLOCK):
        part = slice(start, start + BLOCK)
        spread, power = np.clip(t[part], -1e100, 1e100) ** 2 / freedom[part], freedom[part] / -2
        for cosh in NODES:
            terms = np.exp(power * np.log1p(spread * cosh**2)) / cosh
            sums[part] += terms.sum(axis=0)
            if (terms[-1] <= 1e-17 * sums[part]).all():
                break
    return sums * (2 * STEP / math.pi)


def critical(level: float, freedom: Floats) -> Floats:
    """The t for which -t to t holds the share `level` of the distribution."""
    peak = np.exp([math.lgamma((f + 1) / 2) - math.lgamma(f / 2) for f in freedom.tolist()])
    peak /= np.sqrt(math.pi * freedom)
    t = np.full(len(freedom), NormalDist().inv_cdf((1 + level) / 2))
    # Newton's method on log(tails) against log(t), which is close to a straight line.
    for _ in range(20):
        beyond = tails(t, freedom)
        density = peak * np.exp(-(freedom + 1) / 2 * np.log1p(t**2 / freedom))
        change = np.log(beyond / (1 - level)) * beyond / (2 * density * t)
        t *= np.exp(change)
        if (np.abs(change) < 1e-12).all():
            break
    return t
