"""Equilibria, best replies and exact odds.

Each solver is a `Policy`. scipy is imported inside the functions that solve, so a worker that
only plays a solved policy never loads it.
"""

from arena.games.dice import EvenMinusOdd
from arena.games.game import Game
from arena.games.stones import Stones
from arena.solvers import dice, duel, normal_form, stones
from arena.solvers.policy import Policy


def equilibrium(game: Game) -> Policy:
    """The solver's play for `game`: a stateless `BatchAgent` whose mixes any agent may borrow.

    It is solved once and kept with the game. Where no exact answer is in reach it is the
    fall-back that docs/solvers.md describes.
    """
    if game._solution is None:
        game._solution = _solve(game)
    policy: Policy = game._solution
    return policy


def _solve(game: Game) -> Policy:
    if isinstance(game, Stones):
        return (duel.solve(game) if game.magic and game.players == 2 else None) or stones.solve(
            game
        )
    if isinstance(game, EvenMinusOdd):
        return dice.solve(game)
    return normal_form.solve(game)
