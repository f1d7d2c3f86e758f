"""Solves the game of a config, which needs no agents."""

from typing import Any

from arena.config.rules import Rules, build_rules
from arena.config.settings import Config, ConfigSource, read_config
from arena.entrants.pickled_game import blame_the_rules
from arena.solvers import equilibrium
from arena.solvers.policy import Solution


def solve(config: ConfigSource) -> dict[str, Any]:
    """The equilibrium or the exact odds of a config's game, as `arena solve --json` prints them."""
    checked = read_config(config)
    return solve_rules(build_rules(checked), checked).as_dict()


def solve_rules(rules: Rules, config: Config) -> Solution:
    with blame_the_rules(bool(rules.foreign)):
        return equilibrium(rules.game).solution(config.settings.rounds)
