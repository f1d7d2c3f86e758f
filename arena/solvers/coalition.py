"""What one seat can ensure in magic for three, when the other two join against it.

`coalition_search` finds the tables. This module reads them, for an agent that would play safe.
"""

import numpy as np

from arena.arrays import Array, Bools, Floats, Ints, ordered_sum
from arena.games.game import Game
from arena.games.stones import Stones
from arena.solvers import coalition_search
from arena.solvers.calls import call_period
from arena.solvers.pairs import Pairs
from arena.solvers.solving import solving_of
from arena.view import BatchView

TIE = 1e-9
GRAIN = 2**52  # steps into which a chance of 1 is cut, since whole numbers add up alike anywhere


class Guarantee:
    """Each seat's safest play, and how any other play can fall short of it.

    The spells treat all seats alike, so everything is worked out from seat 0, with the next seats
    as 1 and 2. Mixes over pairs are (pairs, rows), with the game's own numbers.
    """

    def __init__(self, game: Stones) -> None:
        assert game.magic
        self._game, self._magic, self._pairs = game, game.magic, Pairs(game, range(3))
        self._most = int(game.magic.useful_mana.max())
        tables = solving_of(game).tables("guarantee", lambda: coalition_search.search(game))
        self._tables, self._side_value = tables, tables["side_value"]
        # Tables are by role, the rounds left and the three seats' mana; some by remainder first.
        self._value, self._mixes = tables["value"], (tables["pairs"], tables["chances"])
        self._turned = np.array([self._pairs.moved(np.roll(range(3), seat)) for seat in range(3)])
        """(seats, pairs): a pair's number as it would be if that seat were seat 0."""

    def ensured(self) -> list[float]:
        """Return each seat's points a round in a long match."""
        magic, period = self._magic, call_period(self._game)
        phases = sorted({stretch * magic.refill % period for stretch in range(period)})
        starts = [np.roll(magic.useful_mana, -seat) for seat in range(3)]
        return [
            float(
                np.mean(
                    [self._value[self._role(seat, phase), -1, *starts[seat]] for phase in phases]
                )
            )
            / magic.refill
            for seat in range(3)
        ]

    def best_calls(self, view: BatchView) -> Bools:
        """Return a mask (rows, calls) of the legal calls that ensure most."""
        worth = self._side_value[:, *self._state(view)][
            np.arange(view.legal.shape[1]) % self._game.modulus
        ]
        worth = np.where(view.legal, worth.T, -np.inf)
        return np.asarray(worth >= worth.max(axis=1, keepdims=True) - TIE)

    def safest(self, view: BatchView) -> Floats:
        """Return the mix over pairs that ensures most."""
        at = (self._wanted(view), *self._state(view))
        mixes, rows = np.zeros((view.rows, len(self._pairs.hand))), np.arange(view.rows)[:, None]
        np.add.at(mixes, (rows, self._mixes[0][at]), self._mixes[1][at])
        return np.asarray(mixes[rows, self._turned[view.seat]].T)

    def worst(self, view: BatchView) -> Floats:
        """Return the least (pairs, rows) that each pair can earn above what the seat can ensure."""
        pairs, onward = self._pairs, self._onward(view)
        least = self._tables["least"][self._wanted(view)[:, None], self._turned[view.seat]]
        rows = np.arange(view.rows)[:, None]
        return np.asarray((least + onward[rows, pairs.level]).min(axis=(2, 3)).T)

    def earned(self, last: BatchView, mix: Floats, possible: Bools) -> Floats:
        """Return what `mix` earned (rows,) above what the seat could ensure, in a finished round.

        `possible` (enemies, hands, rows) marks the hands that the next two seats may have held
        before the spells. The worst of those counts.
        """
        pairs, rows, seat = self._pairs, np.arange(last.rows), last.seat[:, None]
        casts = last.casts[rows[:, None], (seat + np.array([1, 2])) % 3]
        hands = np.arange(self._game.moves) * pairs.casts
        first, second = (self._turned[seat, hands + casts[:, [enemy]]] for enemy in (0, 1))
        row, one, other = np.nonzero(possible[0].T[:, :, None] & possible[1].T[:, None])
        plots = self._tables["number"][first[row, one], second[row, other]]
        turned = np.zeros((last.rows, len(pairs.hand)), np.int64)
        turned[rows[:, None], self._turned[last.seat]] = np.rint(mix.T * GRAIN)
        right = self._tables["remainders"][plots] == self._wanted(last)[row, None]
        wins = np.full(last.rows, np.inf)
        np.minimum.at(wins, row, (turned[row] * right).sum(axis=1) / GRAIN)
        spending = turned @ (pairs.level[:, None] == np.arange(len(pairs.prices))) / GRAIN
        onward = self._onward(last)[rows, :, pairs.level[casts[:, 0]], pairs.level[casts[:, 1]]]
        return np.asarray(wins + ordered_sum((spending * onward).T))

    def _role(self, seat: Array | int, round: int) -> Array:
        """Return what decides a seat's call: its number, or else its place in the order."""
        if self._game.calls == "chosen":
            return np.asarray((seat - round) % 3)
        return np.asarray(seat * (self._game.calls == "assigned"))

    def _wanted(self, view: BatchView) -> Ints:
        return self._game.remainder(view.own(view.calls))

    def _state(self, view: BatchView) -> tuple[Array | int, ...]:
        seats = (view.seat + np.arange(3)[:, None]) % 3
        mana = np.minimum(view.mana[np.arange(view.rows), seats], self._most)
        left = self._magic.rounds_left(view.round, view.rounds)
        return self._role(view.seat, view.round), left, *mana

    def _onward(self, view: BatchView) -> Floats:
        """Return what is to come less what is ensured now, by row and the price that each pays.

        It is infinite where an enemy cannot pay.
        """
        role, left, *mana = self._state(view)
        kept = [np.asarray(own)[:, None] - self._pairs.prices for own in mana]
        mine, first, second = (
            kept[0][..., None, None],
            kept[1][:, None, :, None],
            kept[2][:, None, None],
        )
        later = self._role(view.seat, view.round + 1)[:, None, None, None]
        onward = self._value[later, left - 1, mine.clip(0), first.clip(0), second.clip(0)]
        now = self._value[role, left, *mana][:, None, None, None]
        return np.where((first < 0) | (second < 0), np.inf, onward - now)


def guarantee(game: Game) -> Guarantee | None:
    """Return the safest play in magic for three, or None for another game or too large a one."""
    if not (isinstance(game, Stones) and game._rules_known and coalition_search.is_in_reach(game)):
        return None
    solving = solving_of(game)
    if solving.guarantee is None:
        solving.guarantee = solving.fetch("guarantee") if solving.fetch else Guarantee(game)
    found: Guarantee = solving.guarantee
    return found
