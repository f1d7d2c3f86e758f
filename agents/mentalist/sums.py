"""Sums whose order of addition depends on the first axis alone, and so not on the batch."""

import numpy as np

from ..arrays import Array


def pairwise_sum(values: Array) -> Array:
    """The sum down the first axis, by adding halves: few steps, however long the axis is."""
    while len(values) > 1:
        half = len(values) // 2
        halves = values[:half] + values[half : 2 * half]
        if len(values) % 2:
            halves[0] += values[-1]
        values = halves
    return np.asarray(values[0])


def matvec(matrix: Array, vectors: Array) -> Array:
    """(outputs, ..., rows): vectors (inputs, ..., rows) times a matrix (inputs, outputs, rows)."""
    spread = matrix.reshape(*matrix.shape[:2], *[1] * (vectors.ndim - 2), -1)
    result: Array = spread[0] * vectors[0]
    for line, entry in zip(spread[1:], vectors[1:], strict=True):
        result += line * entry
    return result


def shares(weights: Array) -> Array:
    """The weights, scaled to add up to 1 down the first axis."""
    weights = weights + 0.0
    return np.asarray(weights / pairwise_sum(weights))
