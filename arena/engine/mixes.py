"""Every answer becomes a mix: a weight for each option, with the slots on the last axis."""

from functools import cache

import numpy as np

from arena.arrays import Array, Bools, Floats, Ints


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
    return np.asarray(passed.sum(axis=0, dtype=np.min_scalar_type(len(sums))), np.int64)


def overrule(chosen: Ints, mixes: Floats, slots: Ints, options: Ints) -> None:
    """Make `options` the sure answers of `slots`, in `chosen` (slots,) and `mixes`."""
    chosen[slots] = options
    mixes[:, slots] = 0
    mixes[options, slots] = 1
