"""Equilibria, best replies and exact odds.

Each module registers a solver for its games, which gives a `Policy`. scipy is imported inside
the functions that solve, so a worker that only plays a solved policy never loads it.
"""

from arena.solvers import dice, duel, normal_form, stones  # noqa: F401 - each registers itself
from arena.solvers.registry import equilibrium, plays_at_random, register_solver

__all__ = ["equilibrium", "plays_at_random", "register_solver"]
