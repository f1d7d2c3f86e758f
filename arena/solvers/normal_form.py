"""Matrix games, and users' games in which everyone moves once and at once."""

from functools import partial
from itertools import permutations

import numpy as np

from arena.arrays import Array, Floats
from arena.games.game import Game
from arena.games.matrix import Matrix
from arena.solvers import logit
from arena.solvers.policy import EXACT, Policy, Solution
from arena.solvers.registry import register_solver
from arena.solvers.zero_sum import minimax
from arena.view import BatchView

LOGIT_NOTE = "Of the equilibria, this is the one at the end of the logit path from uniform play."
ROUGH_NOTE = "These are the least exploitable mixes found, and the values are exact for them."


class SeatMixes(Policy):
    """One fixed mix for each seat."""

    def __init__(self, game: Game, mixes: Floats, solution: Solution) -> None:
        super().__init__(game)
        self._mixes, self._solution = mixes, solution

    def act(self, view: BatchView) -> Array:
        return self._mixes.T.take(view.seat, axis=1).T

    def solution(self, rounds: int) -> Solution:
        return self._solution


@register_solver(Game)
def solve(game: Game) -> Policy | None:
    table = game._table
    if table is None:
        return None
    sizes = game.tables.shape[1:] if isinstance(game, Matrix) else table.shape[1:]
    legal = np.arange(game.moves) < np.array(sizes)[:, None]
    span = np.ptp(table.reshape(game.players, -1), axis=1)
    if game.players == 2 and game.total is not None:
        mixes = np.zeros(legal.shape)
        mixes[legal] = np.concatenate(minimax(table[0, : sizes[0], : sizes[1]]))
        note = "Each mix earns at least its value, whatever the other player does."
    else:
        scaled = (table - table.min()) / (span.max() or 1)
        mixes, note = logit.follow(partial(_earnings, scaled), legal), LOGIT_NOTE
    earned = _earnings(table, mixes)[0]
    gain = logit.exploitability(mixes, earned, legal)
    exact = bool(gain < EXACT * max(1, span.max()))
    solution = Solution(
        values=(mixes * earned).sum(axis=1).tolist(),
        strategies=[mix[:size].tolist() for mix, size in zip(mixes, sizes, strict=True)],
        exploitability=gain,
        exact=exact,
        notes=[note if exact else ROUGH_NOTE],
    )
    return SeatMixes(game, mixes, solution)


def _earnings(table: Floats, mixes: Floats) -> tuple[Floats, Floats]:
    players, moves = mixes.shape
    earned, slopes = np.zeros(mixes.shape), np.zeros((players, moves, players, moves))
    for seat, other in permutations(range(players), 2):
        pair = np.moveaxis(table[seat], (seat, other), (0, 1))
        for third in reversed(range(players)):
            if third not in (seat, other):
                pair = pair @ mixes[third]
        slopes[seat, :, other] = pair
        earned[seat] = pair @ mixes[other]
    return earned, slopes
