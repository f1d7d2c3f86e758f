"""Array types, and sums that give the same bits in a batch of any size."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Bools: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]


def running_sum(values: Floats) -> Floats:
    """Return the cumulative sums down the first axis.

    `sum` and `@` add in an order that depends on the shape, so a match would come out
    differently in another batch. Both branches here add strictly in order.
    """
    if values[0].size < 128:
        return np.add.accumulate(values)
    sums = np.empty(values.shape)
    sums[0] = values[0]
    for index in range(1, len(values)):
        np.add(sums[index - 1], values[index], out=sums[index])
    return sums


def ordered_sum(values: Array) -> Array:
    """Sum down the first axis strictly in order, so that the result is the same in any batch."""
    total: Array = values[0].copy()
    for value in values[1:]:
        total += value
    return total


def frozen(array: Array) -> Array:
    """Return a read-only copy, which the engine can therefore look at once and remember."""
    copy = array.copy()
    copy.setflags(write=False)
    return copy
