"""Risks only what has been won, after Ganzfried and Sandholm's safe opponent exploitation."""

import numpy as np

from ..arrays import Array

# Amounts are in spans: a span is the most that a round can give, less the least.
OPENING = 2.0
ALLOWANCE = 0.00075  # paid in every round, so that an empty bank can start again
MOST_KEPT = 30.0  # winnings beyond this are never put at risk
MOST_RISKED = 0.3  # of the balance, in one round
BOLDNESS = 10.0


class Bank:
    """A budget for risk: what our mixes have earned above the floor that the solver's mix ensures.

    It cannot go below 0. So, whatever the others know or do, the expected points of a match are
    at most OPENING + ALLOWANCE * rounds spans below that floor.
    """

    def __init__(self, rows: int) -> None:
        self.balance = np.full(rows, OPENING)

    def stake(self, edge: Array, swing: Array, risk: Array) -> Array:
        """Return the share (rows,) of the mix to move from the solver's play to the best reply.

        The reply is forecast to gain `edge` by that, its gain varies by `swing` with the others'
        play, and at worst it earns `risk` less than the floor. The share is Kelly's in form, so
        that weak reads are played softly, which also makes them hard to read back.
        """
        wanted = BOLDNESS * edge / np.maximum(swing * swing, 1e-30)
        affordable = MOST_RISKED / np.maximum(risk, 1e-30)
        return np.asarray(np.clip(self.balance * np.minimum(wanted, affordable), 0, 1))

    def settle(self, above_floor: Array) -> None:
        """Add a round's earnings above the floor, and the allowance, to the balance."""
        self.balance = np.clip(self.balance + above_floor + ALLOWANCE, 0, MOST_KEPT)
