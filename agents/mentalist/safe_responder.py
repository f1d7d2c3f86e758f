"""Turns a forecast into a mix."""

from typing import Any

import numpy as np

from arena import BatchView

from ..arrays import Array, best
from .bank import Bank
from .reader import Reader
from .steering import MOST_STATES, Steering
from .sums import add_up, matvec, shares


class SafeResponder:
    """The solver's safest mix, moved toward the best reply as far as the bank allows."""

    def __init__(self, view: BatchView, policy: Any, reader: Reader, steer: bool) -> None:
        self.policy, self.noise = policy.safest(), policy.noise
        self.reader, self.bank = reader, Bank(view.rows)
        self.payoffs = reader.opponents.payoffs
        rests, moves, _ = self.payoffs.shape
        steerable = view.players == 2 and rests * moves <= MOST_STATES
        self.steering = Steering(rests, moves, view.rows) if steer and steerable else None
        # What the rows that took part in this round could play, and would earn against each rest.
        self.legal = np.ones((moves, view.rows), bool)
        self.above_floor = np.zeros((rests, view.rows))

    def choose(self, view: BatchView) -> Array:
        payoffs = self._payoffs(view)
        moves = payoffs.shape[1]
        legal = view.legal.T[:moves]
        worth = payoffs + self.steering.prospects() if self.steering else payoffs
        expected = matvec(worth, self.reader.forecast(view))
        mix = self._solver_mix(view)
        reply, safe = shares(best(expected, legal | ~legal.any(axis=0))), _join(mix, moves)

        played = np.stack([reply, safe], axis=1)
        if self.noise:
            forced = _join(shares(view.legal.T + 1e-30), moves)
            played = (1 - self.noise) * played + self.noise * forced[:, None]
        earned = matvec(payoffs.swapaxes(0, 1), played)
        by_reply, by_safe = (earned - earned[:, 1].min(axis=0)).swapaxes(0, 1)  # above the floor
        gain = by_reply - by_safe
        edge = add_up((reply - safe) * expected)
        stake = self.bank.stake(edge, gain.max(axis=0) - gain.min(axis=0), -by_reply.min(axis=0))
        np.copyto(self.above_floor, by_safe + stake * gain, where=view.active)
        np.copyto(self.legal, legal, where=view.active & legal.any(axis=0))
        mix *= 1 - stake
        mix[:moves] += stake * reply
        return mix

    def learn(self, last: BatchView) -> None:
        rest = last.rest
        self.bank.settle(self.above_floor[rest, np.arange(last.rows)])
        self.above_floor[...] = 0
        if self.steering:
            self.steering.learn(last.own(last.moves), rest, self._payoffs(last), self.legal)
        self.reader.learn(last)

    def _payoffs(self, view: BatchView) -> Array:
        """Return the payoffs (rests, moves, rows) for each row's role in this round."""
        return np.asarray(self.payoffs.take(view.own(view.game.roles(view)), axis=-1))

    def _solver_mix(self, view: BatchView) -> Array:
        """Return the legal part of the solver's mix, as (all moves, rows).

        A user's game may forbid moves that its solver did not know about.
        """
        legal = view.legal.T
        mix = self.policy.act(view).T * legal
        return shares(mix + (legal | ~legal.any(axis=0)) * ~mix.any(axis=0))


def _join(mix: Array, moves: int) -> Array:
    """Add up the chances of hands that have the same remainder."""
    if len(mix) == moves:
        return mix
    padded = np.concatenate([mix, np.zeros((-len(mix) % moves, mix.shape[1]))])
    return add_up(padded.reshape(-1, moves, mix.shape[1]))
