"""All that `arena solve` says of a game."""

from dataclasses import replace

from arena.games.game import Game
from arena.solvers.ensured import ensured_values
from arena.solvers.exploitability import measured
from arena.solvers.policy import Solution
from arena.solvers.registry import equilibrium
from arena.solvers.rival_equilibria import favours_differ

ROUNDING = 1e-12


def full_solution(game: Game, rounds: int) -> Solution:
    """Return the solver's own account, with what can be exploited and what can be ensured."""
    policy = equilibrium(game)
    solution = measured(policy, policy.solution(rounds), rounds)
    if (solution.exploitability or 0) < ROUNDING:
        solution = replace(solution, exploitability=0.0)
    if solution.ensured is None:
        solution = replace(solution, ensured=ensured_values(game))
    if solution.exact and favours_differ(game, solution.values):
        solution = replace(solution, one_of_many=True)
    return solution
