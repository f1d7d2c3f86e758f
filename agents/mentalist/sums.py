"""Sums whose order of addition depends on the first axis alone, and so not on the batch."""

import numpy as np

from ..arrays import Array

DOUBT = 0.7  # keeps a lean short while it rests on a count or two
DUST = 1e-9  # added to whatever fades, since subnormal numbers are slow


def pairwise_sum(values: Array) -> Array:
    """Sum down the first axis by adding halves, in few steps however long the axis is."""
    while len(values) > 3:
        half = len(values) // 2
        halves = values[:half] + values[half : 2 * half]
        if len(values) % 2:
            halves[0] += values[-1]
        values = halves
    total: Array = values[0]
    for index in range(1, len(values)):  # the last few take fewer calls this way
        total = total + values[index]
    return total


def matvec(matrix: Array, vectors: Array) -> Array:
    """Multiply vectors (inputs, ..., rows) by a matrix (inputs, outputs, rows).

    The result is (outputs, ..., rows).
    """
    spread = matrix.reshape(*matrix.shape[:2], *[1] * (vectors.ndim - 2), -1)
    result: Array = spread[0] * vectors[0]
    for line, entry in zip(spread[1:], vectors[1:], strict=True):
        result += line * entry
    return result


def shares(weights: Array) -> Array:
    """Scale the weights to add up to 1 down the first axis."""
    weights = weights + 0.0
    return np.asarray(weights / pairwise_sum(weights))


def lean(counts: Array) -> Array:
    """Return the counts less their mean down the first axis, scaled to a length near 1.

    Frequencies would hide a lead of one in a hundred, on which a counting opponent acts.
    """
    centred = counts - pairwise_sum(counts) / len(counts)
    centred /= np.sqrt(pairwise_sum(centred * centred) + DOUBT)
    return np.asarray(centred)
