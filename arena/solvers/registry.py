"""Which solver serves which game."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from arena.agent import BatchAgent
from arena.games.game import Game
from arena.solvers.policy import BorrowedPolicy, OwnPolicy, Policy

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
    fall-back that docs/ai.md describes.
    """
    if game._solution is None:
        game._solution = _solve(game)
    elif isinstance(game._solution, _SolvedElsewhere):
        game._solution = game._solution.fetch()
    policy: Policy = game._solution
    return policy


class _SolvedElsewhere(NamedTuple):
    """Holds a solution's place until it is needed."""

    fetch: Callable[[], Policy]


def solve_elsewhere(game: Game, fetch: Callable[[], Policy]) -> None:
    """Have `equilibrium` call `fetch`, unless the game is solved already."""
    game._solution = game._solution or _SolvedElsewhere(fetch)


def plays_at_random(game: Game) -> bool:
    """Return whether a solution was asked for and no solver took the game. This solves nothing."""
    return type(game._solution) is Policy and bool(game.options)


def _solve(game: Game) -> Policy:
    """Solve with the first solver that takes the game: nearest class first, then latest added."""
    for cls in type(game).__mro__:
        for solver in reversed(_solvers.get(cls, [])):
            found = solver(game)
            if isinstance(found, Policy):
                return found if game._rules_known else BorrowedPolicy(game, found)
            if found is not None:
                return OwnPolicy(game, found)
    return Policy(game)
