"""Arena: an AI opponent and strategy tournaments for three folk games.

The names in `__all__` are the public API. Every module below this one is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from arena.agent import Agent, BatchAgent
from arena.errors import InputError
from arena.games.game import Dealer, Game, Outcome
from arena.games.spells import Casts, Spell
from arena.view import BatchView, Cast, Round, View

if TYPE_CHECKING:
    from arena.api import load, run
    from arena.report.results import Results
    from arena.solvers import equilibrium
    from arena.tournament.solving import solve

__all__ = [
    "Agent",
    "BatchAgent",
    "BatchView",
    "Cast",
    "Casts",
    "Dealer",
    "Game",
    "InputError",
    "Outcome",
    "Results",
    "Round",
    "Spell",
    "View",
    "equilibrium",
    "load",
    "run",
    "solve",
]

# Loaded on first use, so that an agent's process pays for numpy and nothing heavier.
_LAZY = {
    "Results": "arena.report.results",
    "equilibrium": "arena.solvers",
    "load": "arena.api",
    "run": "arena.api",
    "solve": "arena.tournament.solving",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'arena' has no attribute {name!r}")
        return getattr(import_module(_LAZY[name]), name)
