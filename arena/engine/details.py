"""What a viewer shows of a match besides its records. No agent is ever given any of it."""

from typing import NamedTuple

import numpy as np

from arena.arrays import Ints

DETAILED_ROUNDS = 1000  # of a stored match
NEVER = -1


class Details(NamedTuple):
    """The details of one match. Each is None if the match has none, or they were not kept."""

    forfeit_rounds: Ints | None = None
    """By seat, the round in which it forfeited, or `NEVER`."""
    held: Ints | None = None
    """The hands (rounds, players) before the spells. -1 is one that the reader may not know."""
    throws: Ints | None = None
    """A column for each throw of the dice, with its round and then the values of `Throws`."""

    def first(self, rounds: int) -> "Details":
        """Return a copy of the details of the first so many rounds."""
        held, throws = self.held, self.throws
        if held is not None:
            held = held[:rounds].copy()
        if throws is not None:
            throws = throws[:, : np.searchsorted(throws[0], rounds)].copy()
        return Details(self.forfeit_rounds, held, throws)
