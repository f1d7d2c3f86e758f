"""What each seat can be sure of against all the others together, whatever they know of its plan."""

from itertools import combinations_with_replacement
from math import comb

import numpy as np

from arena.games.dice import EvenMinusOdd
from arena.games.game import Game
from arena.games.stones import Stones
from arena.solvers import bouts, dice, rerolls, stones
from arena.solvers.calls import share_by_seat
from arena.solvers.coalition import guarantee
from arena.solvers.normal_form import own_tables
from arena.solvers.solving import solving_of
from arena.solvers.zero_sum import value_for_row

MAX_JOINT = 5000  # ways for the others to choose their hands


def ensured_values(game: Game) -> list[float] | None:
    """Return the points a round, by seat or for dice by turn order. None if out of reach."""
    if not game._rules_known:
        return None
    if isinstance(game, EvenMinusOdd):
        return _in_dice(game) if dice.is_in_reach(game) else None
    if not isinstance(game, Stones):
        return None if game._table is None else [*map(value_for_row, own_tables(game))]
    if game.magic:
        found = guarantee(game)
        return found.ensured() if found else None
    if game.has_bouts:
        return _in_bouts(game)
    if stones.neutral_mix(game) is not None:
        return [1 / game.modulus] * game.players
    return _in_stones(game)


def _in_dice(game: EvenMinusOdd) -> list[float]:
    positions = rerolls.Positions(game)
    table = positions.settled(rerolls.ganging_up_on(None), positions.first_table(), 1e-8)
    return [*rerolls.opening(table).tolist()]


def _in_bouts(game: Stones) -> list[float] | None:
    # Under noise the others cannot drag out a bout at will.
    if solving_of(game).noise or game.players > bouts.MAX_ENSURED_PLAYERS:
        return None
    if game.calls == "simultaneous":
        return [bouts.ensured_value(game.players, None)] * game.players
    places = map(game.calling_order(0).index, range(game.players))
    return [bouts.ensured_value(game.players, place) for place in places]


def _in_stones(game: Stones) -> list[float] | None:
    """Solve one hand against the others' hands, in a game that nobody can neutralise."""
    noise, others = solving_of(game).noise, game.players - 1
    if not noise:  # the others can make a total that no hand of ours puts right
        return [0.0] * game.players
    if comb(game.moves + others - 1, others) > MAX_JOINT:
        return None
    remainders = np.arange(game.moves)[:, None] % game.modulus == np.arange(game.modulus)
    waves = np.fft.fft(stones.held(np.eye(game.moves), noise) @ remainders)
    theirs = [*combinations_with_replacement(range(game.moves), others)]
    chances = np.fft.ifft(waves[:, None] * waves[np.array(theirs)].prod(axis=1)).real
    return share_by_seat(game, [value_for_row(each) for each in np.moveaxis(chances, 2, 0)])
