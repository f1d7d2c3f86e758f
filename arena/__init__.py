"""Arena: an AI opponent and strategy tournaments for three folk games.

The names in `__all__` are the public API. Every module below this one is internal.
"""

import sys

# `python -m arena` puts the working folder first on the path, where a student's random.py would
# be imported in place of Python's. This must come before any import that could be found there.
if (
    sys.argv[:1] == ["-m"]
    and sys.orig_argv[-len(sys.argv)] in ("arena", "-marena")
    and not sys.flags.safe_path
):
    del sys.path[0]

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena.agent import Agent, BatchAgent
    from arena.arrays import ordered_sum
    from arena.course.audit.run import audit
    from arena.course.entries import entries
    from arena.course.publish import grades
    from arena.engine.players.solver_mix import solver_mix
    from arena.errors import InputError
    from arena.games.field import Field
    from arena.games.game import Dealer, Game, Outcome
    from arena.games.spells import Cast, Casts, Spell
    from arena.report.results import Results
    from arena.solvers import equilibrium, register_solver
    from arena.studies.check.run import check
    from arena.studies.compare.run import compare
    from arena.studies.evolution.run import evolve
    from arena.studies.exploit.run import exploit
    from arena.studies.match import match
    from arena.studies.replay import replay
    from arena.studies.solve import solve
    from arena.studies.view_after import view_after
    from arena.tournament.run import load, run
    from arena.view import BatchView, Round, View

__version__ = "2.0.0"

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
    "audit",
    "check",
    "compare",
    "entries",
    "equilibrium",
    "evolve",
    "exploit",
    "grades",
    "load",
    "match",
    "ordered_sum",
    "register_solver",
    "replay",
    "run",
    "solve",
    "solver_mix",
    "view_after",
]

# Loaded on first use, so that an agent's process pays for numpy and nothing heavier, and the
# command can set numpy's threads before it is imported.
_MODULES = {
    "agent": ("Agent", "BatchAgent"),
    "course.audit.run": ("audit",),
    "studies.evolution.run": ("evolve",),
    "course.entries": ("entries",),
    "course.publish": ("grades",),
    "studies.check.run": ("check",),
    "studies.match": ("match",),
    "studies.compare.run": ("compare",),
    "studies.exploit.run": ("exploit",),
    "studies.replay": ("replay",),
    "studies.solve": ("solve",),
    "studies.view_after": ("view_after",),
    "tournament.run": ("load", "run"),
    "arrays": ("ordered_sum",),
    "engine.players.solver_mix": ("solver_mix",),
    "errors": ("InputError",),
    "games.field": ("Field",),
    "games.game": ("Dealer", "Game", "Outcome"),
    "games.spells": ("Cast", "Casts", "Spell"),
    "report.results": ("Results",),
    "solvers": ("equilibrium", "register_solver"),
    "view": ("BatchView", "Round", "View"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"arena.{module}"), name))
        if name == "rl":
            return import_module("arena.rl")
        raise AttributeError(f"module 'arena' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, *(name for name in globals() if name.startswith("__"))]
