"""Matching pennies against Axelrod's short-run-time strategies, in both roles."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import axelrod  # type: ignore[import-not-found, import-untyped, unused-ignore]
import numpy as np

from agents.markov import Markov
from agents.mentalist import Mentalist
from agents.shannon import Shannon
from arena import BatchAgent, BatchView
from arena.arrays import Array, Floats
from arena.games.evens_and_odds import EvensAndOdds

from .matches import mean_of, parser, play

ROUNDS = 200
RULES = EvensAndOdds(max_stones=1, calls="assigned")
ROLES = ("odds", "evens")  # by seat
ACTIONS = (axelrod.Action.C, axelrod.Action.D)
STRATEGIES = axelrod.short_run_time_strategies


class Strategies(BatchAgent):
    """A row for each strategy. They take moves 0 and 1 for cooperating and defecting."""

    def __init__(self, seed: int) -> None:
        self.players: list[Any] = [strategy() for strategy in STRATEGIES]
        self.rivals = [axelrod.Player() for _ in STRATEGIES]  # only to hold our history
        for row, player in enumerate(self.players):
            player.set_match_attributes(length=ROUNDS)
            player.set_seed(seed * len(STRATEGIES) + row)

    def act(self, view: BatchView) -> Array:
        pairs = zip(self.players, self.rivals, strict=True)
        return np.array([ACTIONS.index(player.strategy(rival)) for player, rival in pairs])

    def observe(self, last: BatchView) -> None:
        moves = zip(last.own(last.moves).tolist(), last.rest.tolist(), strict=True)
        for player, rival, (own, other) in zip(self.players, self.rivals, moves, strict=True):
            player.update_history(ACTIONS[own], ACTIONS[other])
            rival.update_history(ACTIONS[other], ACTIONS[own])


def win_shares(agent: Callable[[], BatchAgent], seat: int, matches: int, seed: int) -> Floats:
    """(strategies, matches)."""
    shares = []
    for own_seed in range(seed, seed + matches):
        agents: list[Callable[[], BatchAgent]] = [partial(Strategies, own_seed)]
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
