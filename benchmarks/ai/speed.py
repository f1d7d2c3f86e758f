"""Moves a CPU-second in rock-paper-scissors, beside Greenberg, and the cost of a long match."""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np

from agents.mentalist import Mentalist
from agents.uniform import Uniform
from arena import BatchAgent, BatchView, Game
from arena.arrays import Array, Floats
from arena.games.evens_and_odds import EvensAndOdds
from arena.games.multiples import Multiples

from .matches import parser, play
from .roshambo import BOTS, RULES, THROWS, Bots

REPEATS = 3
GAMES: dict[str, tuple[Game, int]] = {  # with the rounds
    "rock-paper-scissors": (RULES, THROWS),
    "evens and odds": (EvensAndOdds(), 200),
    "multiples": (Multiples(players=3, max_stones=3), 200),
}


class Timed(BatchAgent):
    """Adds up the CPU time that another agent takes in each round."""

    def __init__(self, agent: BatchAgent, seconds: Floats) -> None:
        self.agent, self.seconds = agent, seconds

    def start(self, view: BatchView) -> None:
        self.seconds[0] -= time.process_time()
        self.agent.start(view)
        self.seconds[0] += time.process_time()

    def act(self, view: BatchView) -> Array:
        before = time.process_time()
        answer = self.agent.act(view)
        self.seconds[view.round] += time.process_time() - before
        return answer

    def observe(self, last: BatchView) -> None:
        before = time.process_time()
        self.agent.observe(last)
        self.seconds[last.round] += time.process_time() - before


def seconds_a_move(
    agent: BatchAgent, opponent: Callable[[], BatchAgent], rows: int, rounds: int, seed: int
) -> Floats:
    """(rounds,)."""
    seconds = np.zeros(rounds)
    play(RULES, [partial(Timed, agent, seconds), opponent], rounds, range(rows), seed)
    return seconds / rows


def least_time(game: Game, rows: int, rounds: int, seed: int) -> float:
    """Return mentalist's seconds a move against `random`, in the quickest of several runs."""
    seconds = np.zeros((REPEATS, rounds))
    others = [Uniform] * (game.players - 1)
    for repeat in seconds:
        play(game, [partial(Timed, Mentalist(), repeat), *others], rounds, range(rows), seed)
    return float(seconds.mean(axis=1).min() / rows)


def peak_bytes(rows: int, rounds: int, seed: int) -> int:
    tracemalloc.start()
    play(RULES, [Mentalist, Uniform], rounds, range(rows), seed)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def main() -> None:
    seed = parser(__doc__).parse_args().seed
    bots, full = partial(Bots, BOTS), 256

    def rate(agent: BatchAgent, rows: int) -> float:
        runs = [seconds_a_move(agent, bots, rows, THROWS, seed).mean() for _ in range(REPEATS)]
        return float(1 / np.median(runs))

    greenberg = rate(Bots(["greenberg"]), len(BOTS))
    print(f"greenberg            {greenberg:9,.0f} moves a CPU-second against the 43 bots")
    for rows in (full, len(BOTS), 1):
        ours = rate(Mentalist(), rows)
        print(f"mentalist, {rows:3} rows  {ours:9,.0f}, or {ours / greenberg:.1f} times as many")

    for name, (game, rounds) in GAMES.items():
        for rows in (full, 1):
            print(f"{name}, {rows} rows: {least_time(game, rows, rounds, seed) * 1e6:.1f} µs")

    seconds = seconds_a_move(Mentalist(), Uniform, full, 10_000, seed)
    # The lowest decile, since other work on the machine slows whole stretches of rounds.
    early, late = np.quantile([seconds[:2000], seconds[-2000:]], 0.1, axis=1) * 1e6
    print(f"{early:.1f} µs a move in the first 2,000 of 10,000 rounds, and {late:.1f} in the last")
    for rounds in (100, 10_000):
        print(f"{rounds:,} rounds: {peak_bytes(full, rounds, seed) / 1e6:.1f} MB for {full} rows")


if __name__ == "__main__":
    main()
