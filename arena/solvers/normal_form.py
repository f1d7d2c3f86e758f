"""Matrix games, and users' games in which everyone moves once and at once."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import permutations

import numpy as np

from arena.arrays import Array, Bools, Floats
from arena.games.game import Game
from arena.games.matrix import Matrix
from arena.solvers import logit
from arena.solvers.policy import EXACT, Policy, Solution
from arena.solvers.solving import solving_of
from arena.solvers.zero_sum import minimax
from arena.view import BatchView

LOGIT_NOTE = "Of the equilibria, this is the one at the end of the logit path from uniform play."
ROUGH_NOTE = "These are the least exploitable mixes found, and the values are exact for them."


class SeatMixes(Policy):
    """One fixed mix for each seat."""

    def __init__(self, game: Game, mixes: Floats, solution: Solution) -> None:
        super().__init__(game)
        self._mixes, self._solution, self.exact = mixes, solution, solution.exact
        even = all(np.ptp(mix) < 1e-12 for mix in solution.strategies or ())
        self.revised = frozenset({"act"} if solving_of(game).noise and not even else ())

    def act(self, view: BatchView) -> Array:
        """Return each row's mix: its seat's chance of every move. No move is drawn here."""
        return self._mixes.T.take(view.seat, axis=1).T

    def safest(self) -> Policy:
        return self._safest

    @cached_property
    def _safest(self) -> Policy:
        """The same play, but that a seat whose mix does not ensure most has one that does."""
        if self.game.players == 2 and self.game.total is not None:
            return self
        mixes = self._mixes.copy()
        for mix, own in zip(mixes, own_tables(self.game), strict=True):
            floor, margin = (mix[: len(own)] @ own).min(), EXACT * np.ptp(own)
            if floor < own.max(axis=0).min() - margin:  # or else no mix could do better
                safe = minimax(own)[0]
                if floor < (safe @ own).min() - margin:
                    mix[: len(own)] = safe
        return SeatMixes(self.game, mixes, self._solution)

    def solution(self, rounds: int) -> Solution:
        return self._solution


def solve(game: Game) -> Policy | None:
    """Return an equilibrium of the game's table of points, or None if it has no table.

    If none is found, return the least exploitable mixes, marked as not exact.
    """
    if game._table is None:
        return None
    table, legal = intended_table(game)
    sizes = legal.sum(axis=1)
    regrets, tried = _regrets(table), []
    for mixes, note in _candidates(game, table, legal):
        tried.append(
            (logit.exploitability(mixes, _earnings(regrets, mixes)[0], legal), mixes, note)
        )
        if tried[-1][0] < EXACT:
            break
    relative_gain, mixes, note = min(tried, key=lambda found: found[0])
    earned = _earnings(table, mixes)[0]
    gain, exact = logit.exploitability(mixes, earned, legal), relative_gain < EXACT
    solution = Solution(
        values=(mixes * earned).sum(axis=1).tolist(),
        strategies=[mix[:size].tolist() for mix, size in zip(mixes, sizes, strict=True)],
        exploitability=gain,
        exact=exact,
        notes=[note if exact else ROUGH_NOTE],
    )
    return SeatMixes(game, mixes, solution)


def intended_table(game: Game) -> tuple[Floats, Bools]:
    """Return the expected points of the moves that the seats intend, and which of those are legal.

    The points are (players, moves, ..., moves), with the noise blended in.
    """
    table, noise = game._table, solving_of(game).noise
    assert table is not None
    sizes = game.tables.shape[1:] if isinstance(game, Matrix) else table.shape[1:]
    return blend_in_noise(table, sizes, noise), np.arange(game.moves) < np.array(sizes)[:, None]


def blend_in_noise(table: Floats, sizes: Sequence[int], noise: float) -> Floats:
    """Return the points of intended moves, where each seat has the first `sizes` moves."""
    for axis, size in enumerate(sizes if noise else (), 1):
        at_random = table.take(range(size), axis).mean(axis, keepdims=True)
        table = (1 - noise) * table + noise * at_random
    return table


def own_tables(game: Game) -> Iterator[Floats]:
    """Yield each seat's expected points, by its legal move and the others' joint move."""
    table, legal = intended_table(game)
    table = table[:, *map(slice, legal.sum(axis=1))]
    for seat, own in enumerate(table):
        yield np.moveaxis(own, seat, 0).reshape(own.shape[seat], -1)


def _candidates(game: Game, table: Floats, legal: Bools) -> Iterator[tuple[Floats, str]]:
    """Yield mixes that may be an equilibrium, each with its note, the preferred ones first."""
    if game.players == 2 and game.total is not None:
        rows, columns = legal.sum(axis=1)
        mixes = np.zeros(legal.shape)
        mixes[legal] = np.concatenate(minimax(table[0, :rows, :columns]))
        yield mixes, "Each mix earns at least its value, whatever the other player does."
    else:
        span = np.ptp(table.reshape(game.players, -1), axis=1).max()
        scaled = (table - table.min()) / (span or 1)
        yield logit.follow(partial(_earnings, scaled), legal), LOGIT_NOTE
    # On one scale for all, the path ends before a seat with tiny stakes has made up its mind.
    yield logit.follow(partial(_earnings, _regrets(table)), legal), LOGIT_NOTE


def _regrets(table: Floats) -> Floats:
    """Return each move's shortfall from the best reply, 0 to -1. The equilibria stay the same."""
    short = [own - own.max(axis=seat, keepdims=True) for seat, own in enumerate(table)]
    return np.array([own / (-own.min() or 1) for own in short])


def _earnings(table: Floats, mixes: Floats) -> tuple[Floats, Floats]:
    """Return each move's earnings against `mixes` and their derivatives, as `logit.Earnings`."""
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
