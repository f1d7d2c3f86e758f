"""Stones games without magic, and the fall-back for magic that is too large to solve."""

from math import comb

import numpy as np

from arena.arrays import Array, Floats
from arena.games.evens_and_odds import STALL_LIMIT, EvensAndOdds
from arena.games.multiples import Multiples
from arena.games.stones import Stones
from arena.solvers import logit
from arena.solvers.normal_form import LOGIT_NOTE, ROUGH_NOTE
from arena.solvers.policy import EXACT, FALL_BACK, Policy, Solution
from arena.solvers.registry import register_solver
from arena.view import BatchView

MAX_FOLLOWED = 400  # players * moves
MAX_FOLLOWED_PLAYERS = 40


class StonesPolicy(Policy):
    """A mix for each role, which is the remainder that a seat wants."""

    game: Stones

    def __init__(self, game: Stones, mixes: Floats) -> None:
        super().__init__(game)
        self._mixes = mixes  # (modulus, moves)
        roles = np.arange(game.players) % game.modulus
        earned = _earnings(mixes[roles], roles, game.modulus)[0]
        self._gain = logit.exploitability(mixes[roles], earned)
        self._worth = (mixes[roles] * earned).sum(axis=1)[: game.modulus]

    def act(self, view: BatchView) -> Array:
        return self._mixes.T.take(view.own(self.game.roles(view)), axis=1).T

    def call(self, view: BatchView) -> Array:
        if isinstance(self.game, Multiples):
            worth = self._worth[np.arange(self.game.players + 1) % self.game.modulus]
        else:  # whoever is right in the smaller camp has fewer rivals left
            worth = -np.stack([(view.calls == side).sum(axis=1) for side in (0, 1)], axis=1)
        worth = np.where(view.legal, worth, -np.inf)
        return np.asarray(worth >= worth.max(axis=1, keepdims=True) - 1e-9)

    def solution(self, rounds: int) -> Solution:
        game = self.game
        bouts = isinstance(game, EvensAndOdds) and game.scoring == "elimination"
        if game.magic:
            return self.estimate(rounds, FALL_BACK + "as without magic, and no spell.")
        if bouts and game.calls == "ordered":
            return self.estimate(rounds, FALL_BACK + "the less called side, and even or odd alike.")
        roles = (np.arange(game.players) + 1) % game.modulus
        values = self._worth[roles]
        notes = [
            "Each mix makes every remainder equally likely. One such player neutralises the "
            "table: no choice of stones can then gain or lose."
        ]
        if game.moves < game.modulus:
            notes = ["With so few stones nobody can make every remainder equally likely."]
            notes.append(LOGIT_NOTE if self._gain < EXACT else ROUGH_NOTE)
        if bouts:
            values = np.full(game.players, 1 / (game.players * _bout_length(game.players)))
            notes.append("Call either side with equal chance. Values are for a long match.")
        if game.calls == "chosen":
            worth = ", ".join(f"{seat + 1}: {value:.6f}" for seat, value in enumerate(values))
            notes.append(f"Pick the most valuable number left ({worth}).")
            notes.append("The mixes are by number: seat 0's is for number 1, and so on.")
            values = np.full(game.players, values.mean())
        return Solution(
            values=values.tolist(),
            strategies=self._mixes[roles].tolist(),
            exploitability=self._gain,
            exact=self._gain < EXACT,
            notes=notes,
        )


@register_solver(Stones)
def solve(game: Stones) -> Policy:
    if game.moves >= game.modulus:
        # Every remainder alike is the one safest mix for every role.
        remainders = np.arange(game.moves) % game.modulus
        mix = 1 / game.modulus / np.bincount(remainders)[remainders]
        return StonesPolicy(game, np.tile(mix, (game.modulus, 1)))
    mixes = np.full((game.modulus, game.moves), 1 / game.moves)
    if mixes.size <= MAX_FOLLOWED and game.players <= MAX_FOLLOWED_PLAYERS:
        roles = np.arange(game.modulus)
        mixes = logit.follow(lambda now: _earnings(now, roles, game.modulus, True), mixes > 0)
    return StonesPolicy(game, mixes)


def _earnings(
    mixes: Floats, roles: Array, modulus: int, with_slopes: bool = False
) -> tuple[Floats, Floats]:
    """Return each hand's earnings and, if asked, their derivatives, as `logit.Earnings`.

    The Fourier transform of a total is the product of the hands' transforms.
    """
    players, moves = mixes.shape
    held, seats = np.arange(moves), np.arange(players)
    waves = mixes @ np.exp(-2j * np.pi * np.outer(held, np.arange(modulus)) / modulus)
    others = np.fft.ifft(_products_of_others(waves)).real  # (seat, remainder)
    earned = others[seats[:, None], (roles[:, None] - held) % modulus]
    if not with_slopes:
        return earned, np.empty(0)
    apart = ~np.eye(players, dtype=bool)[..., None]
    rest = np.fft.ifft(_products_of_others(np.where(apart, waves[:, None], 1))).real * apart
    seat, mine, other, theirs = np.ix_(seats, held, seats, held)
    return earned, rest[other, seat, (roles[seat] - mine - theirs) % modulus]


def _products_of_others(factors: Array) -> Array:
    """Return, for each place on the first axis, the product of all other places."""
    ones = np.ones_like(factors[:1])
    before = np.cumprod(np.concatenate([ones, factors[:-1]]), axis=0)
    after = np.cumprod(np.concatenate([ones, factors[:0:-1]]), axis=0)[::-1]
    return np.asarray(before * after)


def _bout_length(players: int) -> float:
    """Return the mean rounds in an elimination bout when each call is right with chance 1/2."""
    lengths = {1: 0.0, 2: 1.0}
    for left in range(3, players + 1):
        stall = 2 / 2**left  # all right or all wrong
        onward = sum(comb(left, right) / 2**left * lengths[right] for right in range(1, left))
        lengths[left] = (1 + onward) * sum(stall**stalls for stalls in range(STALL_LIMIT))
    return lengths[players]
