"""Every answer becomes a mix: a weight for each option, with the slots on the last axis."""

from functools import cache

import numpy as np

from arena.arrays import Array, Bools, Floats, Ints, running_sum

LEAST_SUM = 1e-300  # of a slot's weights. Below it, the draw would lose its precision
_HUGE = np.float64(1e300).view(np.uint64)


def as_mixes(answers: Array, options: int) -> Array:
    """Turn mixes or choices into weights (options, rows). An unknown choice gets no weight."""
    if answers.ndim == 2:
        return answers.T
    if answers.dtype == np.uint8:  # the type that plain agents' choices come in
        return _sure_mixes(options).take(answers, axis=1)
    return np.asarray(answers == np.arange(options)[:, None])


@cache
def _sure_mixes(options: int) -> Floats:
    """Return a table (options, 256) whose column n puts all weight on option n."""
    return np.eye(options, 256)


def sums_if_usual(weights: Floats) -> Floats | None:
    """Return the running sums, unless a weight is negative, huge or NaN, or a slot has too little.

    Read as unsigned integers, those three kinds are the largest, so one search finds them all.
    `argmax` is five times as quick as `max` on a small batch.
    """
    bits = weights.ravel().view(np.uint64)
    if bits[bits.argmax()] >= _HUGE:
        return None
    sums = running_sum(weights)
    return sums if sums[-1, sums[-1].argmin()] > LEAST_SUM else None


def rescale_extremes(weights: Floats, among: Bools) -> bool:
    """Scale huge or tiny weights to a usual size, in place. Return whether there were any."""
    largest = weights.max(axis=0)
    huge, tiny = (largest > 1e300) & (largest < np.inf), (largest > 0) & (largest < 1e-299)
    extreme = among & (huge | tiny)
    weights[:, extreme] /= largest[extreme]
    return bool(extreme.any())


def with_noise(mixes: Floats, legal: Bools, noise: float) -> Floats:
    """Return weights for `mixes` with the share `noise` spread evenly over the legal options.

    The blend comes before the draw, so that expected points and `score` take it in.
    """
    return np.asarray(noise * legal + (1 - noise) * legal.sum(axis=0) * mixes)


def draw(sums: Floats, luck: Floats) -> Ints:
    """Draw an option for each slot, from its weights' running sums and a number from 0 to 1."""
    passed = (sums[:-1] <= luck * sums[-1]).view(np.uint8)
    counts: Array = np.add.reduce(passed, 0, np.uint8 if len(sums) <= 256 else np.uint32)
    return counts.astype(np.int64)


def overrule(chosen: Ints, mixes: Floats, slots: Ints, options: Ints) -> None:
    """Make `options` the sure answers of `slots`, in `chosen` (slots,) and `mixes`."""
    chosen[slots] = options
    mixes.T[slots] = 0
    mixes[options, slots] = 1
