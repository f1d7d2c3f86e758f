"""One seat's best hand and cast for a single round of a stones game, given the others' mixes."""

import numpy as np

from arena.arrays import Floats
from arena.games.stones import Stones
from arena.solvers.pairs import PairMix, Pairs

MAX_JOINT = 100_000  # joint moves for one reply; beyond that, the least likely pairs are left out
MAX_TRIED = 1500  # of its own pairs
MAX_KNOWN = 5000


class RoundReply:
    """Picks the pair with the best chance of a remainder, less `price` for each point of mana."""

    def __init__(self, game: Stones, price: float) -> None:
        self._game, self._price = game, price
        self._pairs: dict[tuple[int, ...], Pairs] = {}
        self._known: dict[tuple[object, ...], Floats] = {}

    def best(self, seat: int, theirs: dict[int, Floats], wanted: int, mana: int) -> tuple[int, int]:
        """Return the hand and the cast. `theirs` has the chances of each other seat's pairs."""
        seats = tuple(sorted([seat, *theirs]))
        if seats not in self._pairs:
            self._pairs[seats] = Pairs(self._game, seats)
        pairs = self._pairs[seats]
        own = pairs.usable[:MAX_TRIED]
        key = (seat, seats, wanted, *(theirs[other].tobytes() for other in sorted(theirs)))
        if key not in self._known:
            if len(self._known) > MAX_KNOWN:
                self._known.clear()
            most = max(1, int((MAX_JOINT / pairs.effort / len(own)) ** (1 / len(theirs))))
            mixes = [_likeliest(theirs.get(each, np.ones(1)), most) for each in seats]
            self._known[key] = pairs.chances(seats.index(seat), mixes, own, wanted)
        cost = pairs.prices[pairs.level[own]]
        best = own[np.where(cost <= mana, self._known[key] - self._price * cost, -np.inf).argmax()]
        return int(pairs.hand[best]), int(pairs.cast[best])


def _likeliest(chances: Floats, most: int) -> PairMix:
    likely = np.flatnonzero(chances)
    likely = likely[np.argsort(-chances[likely], kind="stable")[:most]]
    return PairMix(likely, chances[likely] / chances[likely].sum())
