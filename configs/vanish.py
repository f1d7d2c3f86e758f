import numpy as np
from numpy.typing import NDArray

from arena import Casts, Spell


class Vanish(Spell):
    """One stone disappears, if the hand has any."""

    cost = 1

    def apply(self, hands: NDArray[np.int64], casts: Casts) -> NDArray[np.int64]:
        return np.maximum(hands - casts.hit, 0)
