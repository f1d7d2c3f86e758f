"""Array steps that treat a row the same in a batch of any size. Rows are on the last axis."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena import ordered_sum

Array: TypeAlias = NDArray[Any]


def earnings(payoffs: Array, forecast: Array) -> Array:
    """(moves, rows), from a view's `payoffs` and weights (rests, rows) on the rest's play."""
    return ordered_sum(payoffs.T * forecast[:, None])


def best(earned: Array, legal: Array) -> Array:
    """(moves, rows): a mask of the legal moves that earn the most."""
    earned = np.where(legal, earned, -np.inf)
    top = earned.max(axis=0)
    return np.asarray(earned >= top - 1e-12 * np.abs(top))


def legal_or_any(mix: Array, legal: Array) -> Array:
    """(moves, rows): the legal part of `mix`, or any legal move where that part is empty."""
    mix = mix * legal
    return np.asarray(mix + (legal & ~mix.any(axis=0)))


def nth_legal(count: Array, legal: Array) -> Array:
    """(rows,): the move reached by counting round and round a view's `legal` moves."""
    moves = legal.shape[1] if legal.all() else legal.sum(axis=1)
    return np.asarray(count - count // moves * moves)
