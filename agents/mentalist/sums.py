"""Sums whose order of addition does not depend on the batch. Rows are on the last axis."""

from math import prod

import numpy as np

from ..arrays import Array

DOUBT = 0.7  # keeps a lean short while it rests on a count or two
DUST = 1e-9  # added to whatever fades, since subnormal numbers are slow


def add_up(values: Array, axis: int = 0) -> Array:
    """Sum down an axis in order. Numpy does so, but not down the axis that is last in memory."""
    if prod(values.shape[axis + 1 :]) == 1:
        return np.asarray(values.cumsum(axis).take(-1, axis))
    return np.asarray(np.add.reduce(np.ascontiguousarray(values), axis))


def dot(axes: str, left: Array, right: Array) -> Array:
    """Return `np.einsum(axes, left, right)`, which must add down one axis and keep the last.

    It adds in order while its inner loop runs along the last axis. That takes a length of 2 or
    more, so a single row is worked out twice.
    """
    if left.shape[-1] == right.shape[-1] == 1:
        return dot(axes, left.repeat(2, axis=-1), right.repeat(2, axis=-1))[..., :1]
    return np.asarray(np.einsum(axes, np.ascontiguousarray(left), np.ascontiguousarray(right)))


def matvec(matrix: Array, vectors: Array) -> Array:
    """Multiply vectors (inputs, ..., rows) by a matrix (inputs, outputs, rows).

    The result is (outputs, ..., rows).
    """
    return dot("ior,i...r->o...r", matrix, vectors)


def modulo(numbers: Array, base: int) -> Array:
    """Return `numbers % base`, which numpy takes several times as long to work out."""
    return np.asarray(numbers - numbers // base * base)


def fold(by_hand: Array, remainders: int) -> Array:
    """Add up the entries (hands, ...) of hands that have the same remainder."""
    total = by_hand[:remainders].copy()
    for first in range(remainders, len(by_hand), remainders):
        part = by_hand[first : first + remainders]
        total[: len(part)] += part
    return total


def spread(remainders: Array, weights: Array) -> Array:
    """Share each remainder's chance among its hands, in proportion to `weights` (hands, ...)."""
    scales = remainders / fold(weights, len(remainders))
    return np.asarray(weights * scales[np.arange(len(weights)) % len(scales)])


def shares(weights: Array) -> Array:
    """Scale the weights to add up to 1 down the first axis."""
    return np.asarray(weights / add_up(weights))


def lean(counts: Array) -> Array:
    """Return the counts less their mean down the first axis, scaled to a length near 1.

    Frequencies would hide a lead of one in a hundred, on which a counting opponent acts.
    """
    centred = counts - add_up(counts) / len(counts)
    centred /= np.sqrt(add_up(centred * centred) + DOUBT)
    return np.asarray(centred)
