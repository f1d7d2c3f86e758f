"""Matching pennies against Axelrod's short-run-time strategies, in both roles."""

import warnings
from collections.abc import Callable

import axelrod  # type: ignore[import-not-found, import-untyped, unused-ignore]
import numpy as np

from agents.markov import Markov
from agents.mentalist import Mentalist
from agents.shannon import Shannon
from arena import BatchAgent
from arena.arrays import Floats
from arena.games.evens_and_odds import EvensAndOdds
from arena.hosting.axelrod_agent import class_of_player

from .matches import ByRow, Maker, mean_of, parser, play

ROUNDS = 200
RULES = EvensAndOdds(max_stones=1, calls="assigned")
ROLES = ("odds", "evens")  # by seat
STRATEGIES = [*map(class_of_player, axelrod.short_run_time_strategies)]


def win_shares(agent: Callable[[], BatchAgent], seat: int, matches: int, seed: int) -> Floats:
    """(strategies, matches)."""
    shares = []
    for own_seed in range(seed, seed + matches):
        agents: list[Maker] = [ByRow(STRATEGIES.__getitem__)]
        agents.insert(seat, agent)
        shares.append(play(RULES, agents, ROUNDS, range(len(STRATEGIES)), own_seed).score[seat])
    return np.array(shares).T


def main() -> None:
    options = parser(__doc__, matches=10).parse_args()
    warnings.filterwarnings("ignore", module="axelrod")
    print(f"Share of {ROUNDS} rounds won against {len(STRATEGIES)} strategies")
    print(" " * 12 + "".join(f"{role:>18}" for role in ROLES))
    for agent in (Mentalist, Markov, Shannon):
        shares = (win_shares(agent, seat, options.matches, options.seed) for seat in (0, 1))
        print(f"{agent.__name__.lower():12}" + "".join(f"{mean_of(s, 3):>18}" for s in shares))


if __name__ == "__main__":
    main()
