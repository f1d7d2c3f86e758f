"""Rock-paper-scissors against the 43 bots in open-spiel, 1,000 throws a match."""

import ctypes
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pyspiel  # type: ignore[import-not-found, unused-ignore]

from agents.mentalist import Mentalist
from arena import BatchAgent, BatchView
from arena.arrays import Array, Floats
from arena.games.matrix import Matrix

from .matches import mean_of, parser, play

THROWS = 1000
RULES = Matrix([[0, -1, 1], [1, 0, -1], [-1, 1, 0]], moves=["rock", "paper", "scissors"])
BOTS: list[str] = pyspiel.roshambo_bot_names()
CLOSE = 30  # net wins a match, below which a bot gets more matches
MORE = 6  # times as many


class Bots(BatchAgent):
    """A new bot for each row, taking `names` in turn."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names

    def start(self, view: BatchView) -> None:
        game = pyspiel.load_game(f"repeated_game(stage_game=matrix_rps(),num_repetitions={THROWS})")
        self.states = [game.new_initial_state() for _ in range(view.rows)]
        self.bots = [
            pyspiel.make_roshambo_bot(seat, self.names[row % len(self.names)], THROWS)
            for row, seat in enumerate(view.seat.tolist())
        ]

    def act(self, view: BatchView) -> Array:
        return np.array([bot.step(now) for bot, now in zip(self.bots, self.states, strict=True)])

    def observe(self, last: BatchView) -> None:
        for state, moves in zip(self.states, last.moves.tolist(), strict=True):
            state.apply_actions(moves)


def net_wins(
    agent: Callable[[], BatchAgent], names: Sequence[str], repetitions: range, seed: int
) -> Floats:
    """(bots, repetitions): the agent's wins less its losses, as they fell."""
    wins = []
    step = max(1, Mentalist.max_rows // len(names))
    for first in repetitions[::step]:
        matches = range(first * len(names), min(first + step, repetitions.stop) * len(names))
        ctypes.CDLL(None).srandom(seed + 2 + first)  # the bots share libc's generator
        scores = play(RULES, [agent, partial(Bots, names)], THROWS, matches, seed)
        wins.append(scores.raw_score[0].reshape(-1, len(names)) * THROWS)
    return np.concatenate(wins).T


def main() -> None:
    options = parser(__doc__, matches=50).parse_args()
    contenders: dict[str, Callable[[], BatchAgent]] = {
        "mentalist": Mentalist,
        "steering": partial(Mentalist, steer=True),
        "greenberg": partial(Bots, ["greenberg"]),
    }
    first = range(options.matches)
    wins = {name: net_wins(agent, BOTS, first, options.seed) for name, agent in contenders.items()}
    print(" " * 18 + "".join(f"{name:>16}" for name in wins))
    for index, bot in enumerate(BOTS):
        print(f"{bot:18}" + "".join(f"{mean_of(each[index], 1):>16}" for each in wins.values()))
    print(f"{'return':18}" + "".join(f"{mean_of(each, 1):>16}" for each in wins.values()))

    # New matches, since the worst of 43 noisy means reads too low.
    close = [bot for bot, row in zip(BOTS, wins["mentalist"], strict=True) if row.mean() < CLOSE]
    again = range(options.matches, options.matches * (1 + MORE))
    print(f"\nmentalist against the closest bots, in {len(again)} more matches each")
    for bot, row in zip(close, net_wins(Mentalist, close, again, options.seed + 1), strict=True):
        print(f"{bot:18}{mean_of(row, 1):>16}")


if __name__ == "__main__":
    main()
