"""The house agent `shannon`: the mind-reading machine of 1953."""

import numpy as np

from arena import BatchView

from .arrays import Array, best
from .learner import Learner

SITUATIONS = 8
UNSEEN = -1


class Shannon(Learner):
    """Shannon's mind-reading machine of 1953: it bets on a reaction that it has seen twice.

    A situation is who won the last two rounds, and whether the others changed their play between
    them. If they reacted alike the last two times that it arose, the machine expects the same
    again. Otherwise it plays the solver's mix, which in matching pennies is a coin toss.
    """

    def prepare(self, rows: int, moves: int, rests: int) -> None:
        self.rests, self.rows = rests, np.arange(rows)
        self.rest = np.zeros(rows, np.int64)
        self.won = np.zeros(rows, bool)
        self.situation = np.zeros(rows, np.int64)
        # A reaction is a step from one play to the next: with two plays, "same" or "different".
        self.reaction = np.full((SITUATIONS, rows), UNSEEN)
        self.repeated = np.zeros((SITUATIONS, rows), bool)

    def start(self, view: BatchView) -> None:
        super().start(view)
        payoffs = view.game.payoffs
        self.halfway = 0.0 if payoffs is None else (payoffs.min() + payoffs.max()) / 2

    def learn(self, last: BatchView) -> None:
        rest = last.rest
        step = (rest - self.rest) % self.rests
        if last.round >= 2:
            cell = (self.situation, self.rows)
            self.repeated[cell] = self.reaction[cell] == step
            self.reaction[cell] = step
        won = last.own(last.points) > self.halfway
        self.situation = 4 * self.won + 2 * (step != 0) + won
        self.rest, self.won = rest, won

    def forecast(self, view: BatchView) -> Array:
        expected, sure = self._expected()
        return np.asarray((np.arange(self.rests)[:, None] == expected) & sure, float)

    def choose(self, view: BatchView) -> Array:
        expected, sure = self._expected()
        reply = best(view.payoffs[self.rows, :, expected].T, view.legal.T)
        return np.where(sure, reply, self.policy.act(view).T)

    def _expected(self) -> tuple[Array, Array]:
        """The others' next play, and whether it has seen that reaction twice."""
        cell = (self.situation, self.rows)
        return (self.rest + self.reaction[cell]) % self.rests, self.repeated[cell]
