"""Which solver serves which game."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

from arena.agent import BatchAgent
from arena.games.game import Game
from arena.solvers.bundled import solve_bundled
from arena.solvers.policy import BorrowedPolicy, OwnPolicy, Policy
from arena.solvers.solving import solving_of

Solver = TypeVar("Solver", bound=Callable[[Any], BatchAgent | None])

_solvers: defaultdict[type, list[Callable[[Any], BatchAgent | None]]] = defaultdict(list)


def register_solver(game: type[Game]) -> Callable[[Solver], Solver]:
    """Return a decorator that registers a solver for this class of game and its subclasses.

    The solver is given the game. It returns a stateless `BatchAgent` that plays the solution,
    or None to leave this game to the next solver.
    """

    def register(solver: Solver) -> Solver:
        _solvers[game].append(solver)
        return solver

    return register


def equilibrium(game: Game) -> Policy:
    """Return the solver's play for `game`: a stateless `BatchAgent` whose mixes agents may borrow.

    It is solved once and kept with the game. Where no exact answer is in reach it is the
    fallback that docs/solvers.md describes.
    """
    solving = solving_of(game)
    if solving.policy is None:
        solving.policy = solving.fetch("policy") if solving.fetch else _solve(game)
    policy: Policy = solving.policy
    return policy


def _solve(game: Game) -> Policy:
    """Solve with the first solver that takes the game: nearest class first, then latest added."""
    for cls in type(game).__mro__:
        for solver in reversed(_solvers.get(cls, [])):
            if (own := solver(game)) is not None:
                return own if isinstance(own, Policy) else OwnPolicy(game, own)
        if found := solve_bundled(cls, game):
            return found if game._rules_known else BorrowedPolicy(game, found)
    return Policy(game)
