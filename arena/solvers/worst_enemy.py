"""The play of all other seats that leaves one seat least, given a forecast of its answers."""

from itertools import product
from typing import Any

import numpy as np

from arena.arrays import Array, Bools, Floats, Ints
from arena.games.game import Game
from arena.games.stones import Stones

MAX_TRIED_CASTS = 64  # the cheapest, for each seat of the victim
MAX_KNOWN = 20_000


class WorstEnemy:
    """Picks the plan for the other seats that leaves one seat, the victim, the fewest points.

    A plan is a move for each other seat, in the order of the seats after the victim's. With magic,
    the first of them may cast a spell too. It looks one round ahead, and of equally good plans
    takes the one that costs least mana.
    """

    def __init__(self, game: Game) -> None:
        self._game, others = game, game.players - 1
        self.magic = game.magic if isinstance(game, Stones) else None
        if isinstance(game, Stones):  # only the remainder of their total matters
            totals = np.arange(min(game.modulus, others * game.max_stones + 1))[:, None]
            self._plans = np.clip(totals - game.max_stones * np.arange(others), 0, game.max_stones)
        else:
            self._plans = np.array([*product(range(game.moves), repeat=others)])
        self._known: dict[tuple[int, ...], Array] = {}

    @staticmethod
    def knows(game: Game) -> bool:
        """Return whether the game's rules are known well enough to plan against a seat."""
        return game.payoffs is not None and game._rules_known

    def moves(self, victim: Any, forecast: Floats, legal: Bools) -> Ints:
        """Return the moves (rows, others) that do the victim most harm.

        `victim` is its batch view, and `forecast` (rows, moves) is its expected mix. `legal` (rows,
        others, moves) is what the others may play.
        """
        earned = np.einsum("rm,rmk->rk", forecast, victim.payoffs)
        earned = np.take_along_axis(earned, self._rests(victim.seat), axis=1)
        allowed = legal[:, np.arange(legal.shape[1]), self._plans].all(axis=2)
        return np.asarray(self._plans[np.where(allowed, earned, np.inf).argmin(axis=1)])

    def moves_and_cast(self, victim: Any, moves: Ints, casts: Floats) -> tuple[Ints, Ints]:
        """Return the moves and the cast that do the victim most harm, in a game with magic.

        The forecast is some `moves` (rows, guesses), each with a mix of `casts`.
        """
        game = self._game
        assert self.magic and isinstance(game, Stones)
        plans, chosen = np.zeros((2, victim.rows), np.int64)
        wanted = game.remainder(victim.own(victim.calls)).tolist()
        for row, seat in enumerate(victim.seat.tolist()):
            tried, wins = self._casts_tried(seat), np.zeros(1)
            for guess, cast in np.argwhere(casts[row]).tolist():
                remainders = self._remainders(seat, int(moves[row, guess]), cast)
                wins = wins + casts[row, guess, cast] * (remainders == wanted[row])
            affordable = self.magic.cost[tried] <= victim.mana[row, (seat + 1) % game.players]
            cost = np.where(affordable[:, None], wins.round(9), np.inf)
            best, plans[row] = np.unravel_index(cost.argmin(), (len(tried), len(self._plans)))
            chosen[row] = tried[best]
        return self._plans[plans], chosen

    def _rests(self, seats: Ints) -> Ints:
        """Return each plan as an index (rows, plans) into the last axis of the payoffs."""
        game = self._game
        if isinstance(game, Stones):
            return np.broadcast_to(np.arange(len(self._plans)), (len(seats), len(self._plans)))
        digits = game.moves ** np.arange(game.players - 1)[::-1]
        by_seat = [np.roll(self._plans, seat, axis=1) @ digits for seat in range(game.players)]
        return np.array(by_seat)[seats]

    def _casts_tried(self, seat: int) -> Ints:
        """Return the casts to try, cheapest first: on the victim's hand or the caster's own."""
        assert self.magic
        if (seat,) not in self._known:
            hands, casts = (seat, (seat + 1) % self._game.players), self.magic.casts
            useful = np.flatnonzero([not cast or cast.target in hands for cast in casts])
            cheapest = self.magic.cost[useful].argsort(kind="stable")[:MAX_TRIED_CASTS]
            self._known[seat,] = useful[cheapest]
        return self._known[seat,]

    def _remainders(self, seat: int, move: int, cast: int) -> Ints:
        """Return the remainders (casts tried, plans) if the victim plays `move` and `cast`."""
        game = self._game
        assert self.magic and isinstance(game, Stones)
        if len(self._known) > MAX_KNOWN:
            self._known.clear()
        if (key := (seat, move, cast)) not in self._known:
            tried = self._casts_tried(seat)
            hands, casts = np.zeros((2, game.players, len(tried), len(self._plans)), np.int64)
            hands[0], hands[1:] = move, self._plans.T[:, None]
            casts[0], casts[1] = cast, tried[:, None]
            seated = (np.roll(each, seat, axis=0).reshape(len(each), -1) for each in (hands, casts))
            total = self.magic.resolve(*seated).sum(axis=0)
            self._known[key] = game.remainder(total).reshape(len(tried), -1)
        return self._known[key]


def best_move_in_table(game: Game, seats: Ints, theirs: Floats, legal: Bools) -> Ints:
    """Return each row's move that earns most in a game of one table.

    `theirs` (rows, others, moves) has the mixes of the seats after the row's own, in order.
    """
    assert game._table is not None
    moves = np.zeros(len(seats), np.int64)
    for seat in np.unique(seats).tolist():
        rows = np.flatnonzero(seats == seat)
        earned = game._table[seat].transpose(np.roll(range(game.players), -seat))[None]
        for other in reversed(range(game.players - 1)):
            mix = theirs[rows, other].reshape(len(rows), *[1] * (earned.ndim - 2), -1)
            earned = (earned * mix).sum(axis=-1)
        moves[rows] = np.where(legal[rows], earned, -np.inf).argmax(axis=1)
    return moves
