"""Equilibria, best replies and exact odds.

`registry.equilibrium` gives a game's `Policy`, and `bundled` picks the method for Arena's own
games. Each method, and scipy, is imported only for a game that needs it.
"""

from arena.solvers.registry import equilibrium, register_solver

__all__ = ["equilibrium", "register_solver"]
