"""Every answer becomes a mix: a weight for each option, with the slots on the last axis."""

from functools import cache

import numpy as np

from arena.arrays import Array, Bools, Floats, Ints


def as_mixes(answers: Array, options: int) -> Array:
    """(options, rows), from mixes or choices. A choice that is no option gets no weight."""
    if answers.ndim == 2:
        return answers.T
    if answers.dtype == np.uint8:  # as plain agents' come
        return _sure_mixes(options).take(answers, axis=1)
    return np.asarray(answers == np.arange(options)[:, None])


@cache
def _sure_mixes(options: int) -> Floats:
    return np.eye(options, 256)


def rescale_extremes(weights: Floats, among: Bools) -> bool:
    """Bring weights at the ends of the floats to a usual size. Returns whether there were any."""
    largest = weights.max(axis=0)
    huge, tiny = (largest > 1e300) & (largest < np.inf), (largest > 0) & (largest < 1e-299)
    extreme = among & (huge | tiny)
    weights[:, extreme] /= largest[extreme]
    return bool(extreme.any())


def with_noise(mixes: Floats, legal: Bools, noise: float) -> Floats:
    """Weights for `mixes`, of which the share `noise` has gone to all legal options alike.

    The blend comes before the draw, so that expected points and `score` take it in.
    """
    return np.asarray(noise * legal + (1 - noise) * legal.sum(axis=0) * mixes)


def draw(sums: Floats, luck: Floats) -> Ints:
    """An option for each slot, from the running sums of its weights and a number from 0 to 1."""
    passed = (sums[:-1] <= luck * sums[-1]).view(np.uint8)
    return np.asarray(passed.sum(axis=0, dtype=np.min_scalar_type(len(sums))), np.int64)


def overrule(chosen: Ints, mixes: Floats, slots: Ints, options: Ints) -> None:
    """Make `options` the sure answers of `slots`, in `chosen` (slots,) and `mixes`."""
    chosen[slots] = options
    mixes[:, slots] = 0
    mixes[options, slots] = 1
