"""Picks the method for each form of Arena's own games, and imports no other."""

from arena.games.dice import EvenMinusOdd
from arena.games.game import Game
from arena.games.stones import Stones
from arena.solvers.policy import Policy


def solve_bundled(cls: type, game: Game) -> Policy | None:
    """Solve `game` as one of the class `cls`. Return None if Arena has no solver for that class."""
    if cls is Stones and isinstance(game, Stones):
        return _solve_stones(game)
    if cls is EvenMinusOdd and isinstance(game, EvenMinusOdd):
        from arena.solvers import dice

        return dice.solve(game)
    if cls is Game:
        from arena.solvers import normal_form

        return normal_form.solve(game)
    return None


def _solve_stones(game: Stones) -> Policy:
    from arena.solvers import stones

    if not game.magic:
        return stones.solve(game)
    from arena.solvers import crowd, duel, fallbacks, planting

    if game.players == 2:
        return duel.solve(game) or fallbacks.SmallDuels(game)
    if game.has_bouts:
        return crowd.solve(game) or fallbacks.SmallDuels(game)
    if stones.stays_neutral(game):
        return stones.solve(game)
    return planting.solve(game) or crowd.solve(game) or fallbacks.ScatteredSpells(game)
