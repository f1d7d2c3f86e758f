"""The training environments beside PettingZoo's own rock-paper-scissors.

python -m benchmarks.training

A step is one round for one learner. In PettingZoo's game that takes a move from each of two agents.
"""

import statistics
import time
from collections.abc import Callable

import numpy as np
from pettingzoo.classic.rps import rps

from arena import rl
from arena.report.scenes import SIGNS
from benchmarks.measure import in_turns, one_core

ROUNDS, MATCHES, TURNS = 200, 4096, 9
CONFIG = {"rounds": ROUNDS, "game": {"name": "matrix"} | SIGNS}
MOVES = np.random.default_rng(0).integers(3, size=(ROUNDS, MATCHES))
PAIRS = MOVES[:, :2].tolist()


def rate(episode: Callable[[], None], steps: int) -> Callable[[], float]:
    """Steps a second, with the resets."""

    def measure() -> float:
        start, episodes = time.perf_counter(), 0
        while time.perf_counter() < start + 0.4:
            episode()
            episodes += 1
        return episodes * steps / (time.perf_counter() - start)

    return measure


def by_turns(env) -> Callable[[], float]:
    def episode() -> None:
        env.reset()
        for pair in PAIRS:
            for move in pair:
                env.last()
                env.step(move)

    return rate(episode, ROUNDS)


def at_once(env) -> Callable[[], float]:
    def episode() -> None:
        env.reset()
        for pair in PAIRS:
            env.step(dict(zip(env.agents, pair, strict=True)))

    return rate(episode, ROUNDS)


def learner(env, moves) -> Callable[[], float]:
    def episode() -> None:
        env.reset()
        for move in moves:
            env.step(move)

    return rate(episode, np.size(moves))


if __name__ == "__main__":
    own = MOVES[:, 0].tolist()
    measures = {
        "PettingZoo's env": by_turns(rps.env(max_cycles=ROUNDS)),
        "PettingZoo's parallel_env": at_once(rps.parallel_env(max_cycles=ROUNDS)),
        "env, against random": learner(rl.env(CONFIG, "random"), own),
        "env, against markov": learner(rl.env(CONFIG, "markov"), own),
        "aec_env": by_turns(rl.aec_env(CONFIG)),
        "parallel_env": at_once(rl.parallel_env(CONFIG)),
        "vector_env, against random": learner(rl.vector_env(CONFIG, MATCHES, "random"), MOVES),
        "vector_env, against markov": learner(rl.vector_env(CONFIG, MATCHES, "markov"), MOVES),
    }
    with one_core():
        rates = in_turns(TURNS, *measures.values())
    for name, each in zip(measures, rates, strict=True):
        ratios = [statistics.median(np.divide(each, peer)) for peer in rates[:2]]
        print(f"{name:28}{statistics.median(each):12,.0f} steps a second", end="")
        print(f"{ratios[0]:9.2f} times their env,{ratios[1]:8.2f} times their parallel_env")
