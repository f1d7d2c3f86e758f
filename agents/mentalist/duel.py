"""Adds reads to the solver's play in the two-player magic duel. A pair is a hand and a cast."""

from typing import Any, NamedTuple

import numpy as np

from arena import BatchView

from ..arrays import Array, best
from .bank import Bank
from .reader import Reader
from .sums import DUST, add_up, shares

SITUATIONS = 61  # of rounds left and mana; beyond this many, they share their counts
DECAY = 0.97
SWING = 2.0  # of a reply's gain: a false read wastes mana, as well as this round's chance
SUREST = 1e4  # the longest odds on the opponent being readable, or on its playing as the solver


class DuelPlan(NamedTuple):
    """One round's reasoning. Each array is (hands, casts, rows)."""

    round: int
    read: Array  # the opponent's pair, by its habits
    solved: Array  # the same, if it plays as the solver does
    mix: Array  # our pair
    above_value: Array  # what `mix` earns against each of the opponent's pairs


class Duellist:
    """Best reply to a forecast of the opponent's pair, with mana left valued by the solver."""

    def __init__(self, view: BatchView, solver: Any, reader: Reader) -> None:
        game: Any = view.game
        self.solver, self.magic = solver, game.magic
        self.reader, self.bank = reader, Bank(view.rows)
        self.rows, self.other = np.arange(view.rows), 1 - view.seat
        self.parity = np.arange(game.moves) % 2
        self.hands = np.zeros((game.moves, view.rows))
        self.casts = np.zeros((len(self.magic.cost), view.rows))
        self.casts_by_situation = np.zeros((SITUATIONS, *self.casts.shape), np.float32)
        self.odds = np.ones(view.rows)  # that `read` describes the opponent, and not `solved`
        self.held = np.zeros(view.rows, np.int64)
        self._plan: DuelPlan | None = None

    def choose(self, view: BatchView) -> Array:
        held = add_up(self.plan(view).mix.swapaxes(0, 1))
        if not self.solver.noise:
            return held
        return np.asarray(np.maximum(held - self.solver.noise / len(held), 0) + DUST)

    def cast(self, view: BatchView) -> Array:
        self.held = view.move
        weights = self.plan(view).mix[view.move, :, self.rows]
        weights[:, 0] += ~weights.any(axis=1)  # a hand that it would not have held
        return weights

    def plan(self, view: BatchView) -> DuelPlan:
        """Work out this round's mix over pairs, or return the plan already made for it."""
        if self._plan and self._plan.round == view.round:
            return self._plan
        solver, seat = self.solver, view.seat
        ours, theirs = (self._affordable(view, each) for each in (seat, self.other))
        read, solved = self._read(view, theirs), solver.pairs(view, self.other)
        expected = solver.gains(view, seat, (self.odds * read + solved) / (self.odds + 1))
        legal = np.broadcast_to(ours, expected.shape)
        reply = shares(best(_flat(expected), _flat(legal))).reshape(expected.shape)
        if solver.noise:  # any hand may be forced on it, and then gets its own best cast
            forced = shares(best(expected.swapaxes(0, 1), legal.swapaxes(0, 1))).swapaxes(0, 1)
            reply = (1 - solver.noise) * reply + solver.noise * forced / len(forced)
        safe = solver.pairs(view, seat)

        by_reply, by_safe = (-solver.gains(view, self.other, mix) for mix in (reply, safe))
        risk = -_flat(np.where(theirs, by_reply, np.inf)).min(axis=0)
        edge = add_up(_flat((reply - safe) * expected))
        stake = self.bank.stake(edge, np.full(view.rows, SWING), risk)
        mix, above_value = (
            (1 - stake) * safe + stake * reply,
            by_safe + stake * (by_reply - by_safe),
        )
        self._plan = DuelPlan(view.round, read, solved, mix, above_value)
        return self._plan

    def learn(self, last: BatchView) -> None:
        plan, cast = self.plan(last), last.casts[self.rows, self.other]
        possible = self._possible_hands(last)
        # A spell can hide the hand that was held. The bank then assumes the worst.
        earned = plan.above_value[:, cast, self.rows]
        self.bank.settle(np.where(possible, earned, np.inf).min(axis=0))
        read, solved = (pairs[:, cast, self.rows] * possible for pairs in (plan.read, plan.solved))
        ratio = (add_up(read) + 1e-9) / (add_up(solved) + 1e-9)
        self.odds = np.clip(self.odds * ratio, 1 / SUREST, SUREST)

        self.hands = DECAY * self.hands + shares(possible * (read + 1e-9))
        seen = np.arange(len(self.casts))[:, None] == cast
        self.casts = DECAY * self.casts + seen
        situation = (self._situation(last), slice(None), self.rows)
        self.casts_by_situation[situation] = DECAY * self.casts_by_situation[situation] + seen.T
        miscounted = self.parity[:, None] != last.rest
        self.reader.learn(last, telling=~(possible & miscounted).any(axis=0))

    def _read(self, view: BatchView, affordable: Array) -> Array:
        """Forecast the opponent's pair from its habits.

        The parity is the reader's forecast. The hand within that parity, and the cast, come from
        counts.
        """
        hands = self.hands + 2 / len(self.hands)
        within = np.array([add_up(hands[0::2]), add_up(hands[1::2])])
        hands *= (self.reader.forecast(view) / within)[self.parity]
        usual = shares((self.casts + 1 / len(self.casts)) * affordable)
        here = self.casts_by_situation[self._situation(view), :, self.rows].T
        return np.asarray(hands[:, None] * shares((here + usual) * affordable))

    def _affordable(self, view: BatchView, seat: Array) -> Array:
        """Return a mask (casts, rows) of the casts that `seat` can pay for."""
        return np.asarray(self.magic.cost[:, None] <= view.mana[self.rows, seat])

    def _situation(self, view: BatchView) -> Array:
        """Return each row's situation: an index for the opponent's mana and the rounds left."""
        refill = self.magic.refill
        mana = view.mana[self.rows, self.other]
        return np.asarray((mana * refill + view.round % refill) % SITUATIONS)

    def _possible_hands(self, last: BatchView) -> Array:
        """Mark (hands, rows) the opponent's hands that the spells would turn into the count."""
        tried = np.arange(len(self.parity))[:, None]
        hands = np.where(np.arange(2)[:, None, None] == self.other, tried, self.held)
        casts = np.broadcast_to(last.casts.T[:, None], hands.shape)
        counted = self.magic.resolve(hands.reshape(2, -1), casts.reshape(2, -1))
        possible = (counted.reshape(hands.shape) == last.moves.T[:, None]).all(axis=0)
        return np.asarray(possible | ~possible.any(axis=0))


def _flat(by_pair: Array) -> Array:
    """Join the axes of hands and casts into one axis of pairs."""
    return by_pair.reshape(-1, by_pair.shape[-1])
