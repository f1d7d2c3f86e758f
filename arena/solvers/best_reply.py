"""The exact best reply to play that depends only on what a view shows, and not on the history."""

from typing import NamedTuple

import numpy as np

from arena.agent import BatchAgent
from arena.arrays import Floats
from arena.games.dice import EvenMinusOdd
from arena.games.game import Game
from arena.games.stones import Stones
from arena.solvers import dice, rerolls
from arena.solvers.dice_odds import list_positions, rolls
from arena.solvers.questions import MAX_QUESTIONS, Ask, OutOfReach


class BestReply(NamedTuple):
    """An enemy, and the points a round that the seat in question gets in a long match."""

    enemy: BatchAgent
    value: float


def best_reply(game: Game, seat: int, ask: Ask) -> BestReply:
    """Return the reply that earns most in `seat`. Raise `OutOfReach` if there is none to be had."""
    if game._rules_known and isinstance(game, Stones):
        from arena.solvers.stones_reply import StonesReply

        reply = StonesReply(game, seat, ask)
        return BestReply(reply, reply.value)
    positions, chances = _rerolls_of(game, ask)
    table = positions.settled(rerolls.replying_to(chances), positions.first_table(), 1e-10)
    enemy = dice.TabledRerolls(positions.game, positions.decided(table[..., 0]))
    return BestReply(enemy, float(rerolls.opening(table).mean()))


def worst_enemy(game: Game, seat: int, ask: Ask) -> BestReply:
    """Return the play of all other seats that leaves `seat` least, or raise `OutOfReach`."""
    if game.players == 2 and game.total is not None:
        enemy, value = best_reply(game, 1 - seat, ask)
        return BestReply(enemy, game.total - value)
    positions, chances = _rerolls_of(game, ask)
    table = positions.settled(rerolls.ganging_up_on(chances), positions.first_table(), 1e-10)
    by_place = [positions.decided(-table[..., place]) for place in range(game.players)]
    enemy = dice.GangedRerolls(positions.game, by_place, seat)
    return BestReply(enemy, float(rerolls.opening(table).mean()))


def _rerolls_of(game: Game, ask: Ask) -> tuple[rerolls.Positions, Floats]:
    """Ask about every roll in every position, and return the chance of a reroll by decision."""
    if not (game._rules_known and isinstance(game, EvenMinusOdd) and dice.is_in_reach(game)):
        raise OutOfReach
    positions, (values, chances) = rerolls.Positions(game), rolls(game)
    chips = list_positions(game.players, positions.total)
    throws = np.unique(game.values, return_index=True)[1]  # one for each value
    if (count := chips.shape[1] * len(throws)) > MAX_QUESTIONS:
        raise OutOfReach
    chips, throws = chips.repeat(len(throws), axis=1), np.tile(throws, chips.shape[1])
    roll, nobody = game.values[throws], np.zeros(count, np.int64)
    fields = {"seat": nobody, "active": nobody == 0, "legal": np.ones((count, 2), bool)}
    fields |= {"chips": chips.T, "centre": positions.total - chips.sum(axis=0), "first": nobody}
    again = ask("act", 0, fields | {"roll": roll, "dice": game.throws[:, throws].T})[:, 1]
    decision, weights = positions.decision(chips, roll), chances[roll - values[0]]
    thrown, met = (
        np.bincount(decision, w, positions.decisions) for w in (weights * again, weights)
    )
    return positions, thrown / np.maximum(met, 1e-300)
