"""Arena: an AI opponent and strategy tournaments for three folk games.

The names in `__all__` are the public API. Every module below this one is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from arena.agent import Agent, BatchAgent
from arena.arrays import ordered_sum
from arena.errors import InputError
from arena.games.field import Field
from arena.games.game import Dealer, Game, Outcome
from arena.games.spells import Cast, Casts, Spell
from arena.view import BatchView, Round, View

if TYPE_CHECKING:
    from arena.api import load, run, solve
    from arena.report.results import Results
    from arena.solvers import equilibrium, register_solver

__all__ = [
    "Agent",
    "BatchAgent",
    "BatchView",
    "Cast",
    "Casts",
    "Dealer",
    "Field",
    "Game",
    "InputError",
    "Outcome",
    "Results",
    "Round",
    "Spell",
    "View",
    "equilibrium",
    "load",
    "ordered_sum",
    "register_solver",
    "run",
    "solve",
]

# Loaded on first use, so that an agent's process pays for numpy and nothing heavier.
_LAZY = {
    "Results": "arena.report.results",
    "equilibrium": "arena.solvers",
    "load": "arena.api",
    "register_solver": "arena.solvers",
    "run": "arena.api",
    "solve": "arena.api",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'arena' has no attribute {name!r}")
        return getattr(import_module(_LAZY[name]), name)

    def __dir__() -> list[str]:
        return [*__all__, *(name for name in globals() if name.startswith("__"))]
