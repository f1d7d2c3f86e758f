"""Student's t distribution. scipy is imported on first use, since that takes a while."""

import importlib

import numpy as np

from arena.arrays import Floats


def tails(t: Floats, freedom: Floats) -> Floats:
    """Return the chance of a value further from 0 than `t`, on either side."""
    from scipy.special import stdtr

    return np.asarray(2 * stdtr(freedom, -np.abs(t)))


def critical(level: float, freedom: Floats) -> Floats:
    """Return the t for which -t to t holds the share `level` of the distribution."""
    from scipy.special import stdtrit

    return np.asarray(-stdtrit(freedom, (1 - level) / 2))


def preload() -> None:
    """Import `scipy.special` ahead of need. Call this at a time when nobody is kept waiting."""
    importlib.import_module("scipy.special")
