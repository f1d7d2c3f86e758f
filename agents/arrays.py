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
    if legal.all():
        return np.asarray(count - count // legal.shape[1] * legal.shape[1])
    so_far = legal.cumsum(axis=1)
    return np.asarray((so_far > (count % np.maximum(so_far[:, -1], 1))[:, None]).argmax(axis=1))


def next_legal(move: Array, legal: Array) -> Array:
    """(rows,): the first of a view's `legal` moves from `move` on, going round after the last."""
    if legal.all():
        return move
    onward = legal & (np.arange(legal.shape[1]) >= move[:, None])
    return np.asarray(np.where(onward.any(axis=1), onward.argmax(axis=1), legal.argmax(axis=1)))


def by_move(weights: Array, moves: int) -> Array:
    """(rows, moves) from weights (plays, rows). Hands with the same remainder share its weight."""
    play = np.arange(moves) % len(weights)
    return np.asarray((weights[play] / np.bincount(play)[play, None]).T)
