"""Looks for an equilibrium that favours other seats than the one that was found."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from arena.arrays import Floats
from arena.games.game import Game
from arena.games.multiples import Multiples
from arena.games.stones import Stones
from arena.solvers import stones
from arena.solvers.normal_form import blend_in_noise, intended_table
from arena.solvers.small_game import SmallGame
from arena.solvers.solving import solving_of

TRIES = 20
MAX_MOVES, MAX_JOINT = 100, 10_000  # of all seats, for a search from random mixes


def favoured(values: Sequence[float], margin: float = 1e-6) -> list[int]:
    """Return the places whose value is within `margin` of the best."""
    return [place for place, value in enumerate(values) if value >= max(values) - margin]


def favours_differ(game: Game, values: Sequence[float]) -> bool:
    """Say whether some equilibrium favours other seats than the one with these `values`."""
    return any(favoured(other) != favoured(values) for other in _equilibrium_values(game))


def _equilibrium_values(game: Game) -> Iterator[list[float]]:
    """Yield the values of the equilibria that are easy to find."""
    if isinstance(game, Stones):
        if not isinstance(game, Multiples) or game.magic or game.calls != "assigned":
            return
        if stones.neutral_mix(game) is not None:
            return
        noise = solving_of(game).noise
        yield from () if noise else _sure_wins(game)
        if game.moves**game.players <= MAX_JOINT:
            yield from _of_table(_table_of(game, noise))
    elif game._table is not None and (game.players > 2 or game.total is None):
        table, legal = intended_table(game)
        yield from _of_table(table[:, *map(slice, legal.sum(axis=1))])


def _sure_wins(game: Multiples) -> Iterator[list[float]]:
    """Yield each equilibrium in which one seat always wins, as no loser can mend its hand."""
    players, top = game.players, game.max_stones
    gaps = range(1, players)  # from the winning number up to a loser's
    least = sum(max(0, top - gap + 1) for gap in gaps)
    most = top + sum(min(top, players - gap - 1) for gap in gaps)
    for seat in range(players):
        if (seat + 1 - least) % players <= most - least:
            yield [float(other == seat) for other in range(players)]


def _table_of(game: Multiples, noise: float) -> Floats:
    """Return the points (players, moves, ..., moves) of the hands that are intended."""
    total = np.indices((game.moves,) * game.players).sum(axis=0)
    table = np.array([(total - 1) % game.players == seat for seat in range(game.players)], float)
    return blend_in_noise(table, table.shape[1:], noise)


def _of_table(table: Floats) -> Iterator[list[float]]:
    """Yield the values of the pure equilibria, and of those found from some random mixes."""
    stable = [own >= own.max(axis=seat, keepdims=True) for seat, own in enumerate(table)]
    yield from np.unique(table[:, np.all(stable, axis=0)].T, axis=0).tolist()
    sizes, luck = table.shape[1:], np.random.default_rng(0)
    if sum(sizes) > MAX_MOVES or table[0].size > MAX_JOINT:
        return
    scaled = np.array([(own - own.mean()) / (np.ptp(own) or 1) for own in table])
    game = SmallGame(scaled, np.repeat(range(len(sizes)), sizes), np.ones(len(sizes)))
    for _ in range(TRIES):
        chances = game.search(luck.exponential(size=sum(sizes)), 1e-10, luck)
        if game.gain(chances) <= 1e-10:
            joint = reduce(np.multiply.outer, np.split(chances, np.cumsum(sizes)[:-1]))
            yield (table.reshape(len(table), -1) @ joint.ravel()).tolist()
