"""The house agent `hedge`: a softmax of what each move would have earned."""

import numpy as np

from arena import BatchView, InputError

from .arrays import Array, earnings
from .fictitious_play import FictitiousPlay


class Hedge(FictitiousPlay):
    """Weighs each move by exp(`rate` * what it would have earned), after Freund and Schapire."""

    def __init__(self, rate: float = 0.3, decay: float = 1.0) -> None:
        super().__init__(decay)
        if not 0 <= rate <= 1e6:
            raise InputError(f"rate must be from 0 to 1,000,000, not {rate}.")
        self.rate = rate

    def choose(self, view: BatchView) -> Array:
        legal = view.legal.T | ~view.active  # a seat that is not asked may have no legal move
        earned = np.where(legal, self.rate * earnings(view.payoffs, self.counts), -np.inf)
        return np.asarray(np.exp(earned - earned.max(axis=0)))
