"""How far below the game's value the worst opponents can push mentalist in 1,000 rounds."""

from collections.abc import Callable
from functools import partial

import numpy as np

from agents.fixed import Fixed
from agents.mentalist import Mentalist
from arena import BatchAgent, BatchView, Game
from arena.arrays import Array, Ints
from arena.games.evens_and_odds import EvensAndOdds
from arena.games.matrix import Matrix
from arena.games.multiples import Multiples

from .matches import parser, play

ROUNDS = 1000
GAMES: dict[str, tuple[Game, float]] = {  # with seat 0's value
    "pennies": (EvensAndOdds(max_stones=1, calls="assigned"), 1 / 2),
    "evens and odds": (EvensAndOdds(), 1 / 2),
    "rock-paper-scissors": (Matrix([[0, -1, 1], [1, 0, -1], [-1, 1, 0]]), 0),
    "morra": (Matrix([[-2, 3], [3, -4]]), 1 / 12),
    "multiples": (Multiples(players=3, max_stones=3), 1 / 3),
}


class Counter(BatchAgent):
    """From seat 1, runs a copy of the mentalist in seat 0 and plays what hurts its mix most.

    As bait it plays move 0 for the first `bait` rounds of every `period`. Any further seats
    are taken to hold no stones.
    """

    def __init__(self, bait: int = 0, period: int = ROUNDS) -> None:
        self.bait, self.period, self.copy = bait, period, Mentalist()

    def start(self, view: BatchView) -> None:
        self.copy.start(from_seat_0(view))

    def observe(self, last: BatchView) -> None:
        self.copy.observe(from_seat_0(last))

    def act(self, view: BatchView) -> Array:
        theirs = from_seat_0(view)
        earned = (self.copy.act(theirs)[..., None] * theirs.payoffs).sum(axis=1)
        return np.asarray(earned.argmin(axis=1) * (view.round % self.period >= self.bait))


class Switcher(BatchAgent):
    """Repeats a move for `bait` rounds, then switches to what beats the reply to it, and so on."""

    def __init__(self, bait: int) -> None:
        self.bait = bait

    def start(self, view: BatchView) -> None:
        self.move: Ints = np.zeros(view.rows, np.int64)

    def act(self, view: BatchView) -> Array:
        if view.round % self.bait == 0:
            payoffs, rows = from_seat_0(view).payoffs, np.arange(view.rows)
            self.move = payoffs[rows, payoffs[rows, :, self.move].argmax(axis=1)].argmin(axis=1)
        return self.move


def from_seat_0(view: BatchView) -> BatchView:
    seat = np.zeros(view.rows, np.int64)
    return BatchView(view.game, view.round, view.rounds, seat, partial(getattr, view))


def main() -> None:
    options = parser(__doc__, matches=40).parse_args()
    families: dict[str, list[Callable[[], BatchAgent]]] = {
        "copy": [partial(Counter)],
        "bait, then copy": [partial(Counter, *n) for n in ((1, 2), (2, 10), (5, 50), (20, ROUNDS))],
        "bait and switch": [partial(Switcher, bait) for bait in (1, 2, 3, 5, 20, 100)],
    }
    print("Points a round above the value, in the worst single match of each family of opponents")
    print(" " * 20 + "".join(f"{family:>18}" for family in families))
    for name, (game, value) in GAMES.items():
        others, matches = [Fixed] * (game.players - 2), range(options.matches)
        worst = [
            min(
                play(game, [Mentalist, each, *others], ROUNDS, matches, options.seed).score[0].min()
                for each in family
            )
            for family in families.values()
        ]
        print(f"{name:20}" + "".join(f"{score - value:+18.4f}" for score in worst))


if __name__ == "__main__":
    main()
