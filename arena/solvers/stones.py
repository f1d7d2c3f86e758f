"""Stones games in which no spell is needed: those without magic, and those neutralised anyway."""

from itertools import combinations

import numpy as np

from arena.arrays import Array, Floats, ordered_sum
from arena.games.stones import Stones
from arena.solvers import bouts, logit
from arena.solvers.calls import share_by_seat
from arena.solvers.normal_form import LOGIT_NOTE, ROUGH_NOTE
from arena.solvers.pairs import PairMix, Pairs
from arena.solvers.policy import EXACT, FALL_BACK, Policy, Solution
from arena.solvers.solving import solving_of
from arena.view import BatchView

MAX_FOLLOWED = 400  # players * moves
MAX_FOLLOWED_PLAYERS = 40
MAX_TRIED = 2_000_000  # joint moves, to see whether a user's spells can spoil a neutral table
TRACE = 1e-3  # a chance that may be only what the logit path has yet to lose


class StonesPolicy(Policy):
    """A mix for each role, which is the remainder that a seat wants."""

    game: Stones

    def __init__(self, game: Stones, mixes: Floats, revised: bool = False) -> None:
        super().__init__(game)
        self._mixes = mixes  # (modulus, moves), as intended before any noise
        self._neutral = neutral_mix(game) is not None
        self._gain, self._worth = _judge(game, mixes)
        self.exact = self._gain < EXACT and (self._neutral or not game.has_bouts)
        self.revised = frozenset(({"act"} if self._neutral else {"call", "act"}) if revised else ())

    def act(self, view: BatchView) -> Array:
        return self._mixes.T.take(view.own(self.game.roles(view)), axis=1).T

    def call(self, view: BatchView) -> Array:
        game = self.game
        worth = self._worth[np.arange(view.legal.shape[1]) % game.modulus]
        if game.has_bouts or (self._neutral and game.players > game.modulus):
            # Whoever is right in the smaller camp has fewer rivals left.
            worth = -np.stack([(view.calls == side).sum(axis=1) for side in (0, 1)], axis=1)
        worth = np.where(view.legal, worth, -np.inf)
        return np.asarray(worth >= worth.max(axis=1, keepdims=True) - 1e-9)

    def solution(self, rounds: int) -> Solution:
        game, gain = self.game, self._gain
        if game.has_bouts and not self._neutral:
            return self.estimate(rounds, FALL_BACK + "even or odd as nearly alike as noise allows.")
        values, notes = share_by_seat(game, self._worth.tolist()), self._notes()
        if game.calls == "ordered" and game.has_bouts:
            places = [game.calling_order(0).index(seat) for seat in range(game.players)]
            values = [bouts.ordered_value(game.players, place) for place in places]
            best = [bouts.ordered_value(game.players, place, deviates=True) for place in places]
            gain = max(gain, *np.subtract(best, values).tolist())
        elif game.has_bouts:
            values = [bouts.simultaneous_value(game.players)] * game.players
        roles = (np.arange(game.players) + 1) % game.modulus
        return Solution(
            values=values,
            strategies=self._mixes[roles].tolist(),
            exploitability=gain,
            exact=gain < EXACT,
            notes=notes,
        )

    def _notes(self) -> list[str]:
        game = self.game
        notes = [
            "Each mix makes every remainder equally likely. One such player neutralises the "
            "table: no choice of stones can then gain or lose."
        ]
        if not self._neutral:
            cause = "so few stones" if game.moves < game.modulus else "so much noise"
            notes = [f"With {cause} nobody can make every remainder equally likely."]
            if game.players == game.modulus:
                notes.append(LOGIT_NOTE if self.exact else ROUGH_NOTE)
        if game.magic:
            notes.append("Nobody casts: a spell can spoil one hand, and two others neutralise.")
        if game.has_bouts:
            side = "the less called side" if game.calls == "ordered" else "either side by a coin"
            notes.append(f"Call {side}. Values are for a long match.")
        if game.calls == "chosen":
            by_number = np.roll(self._worth, -1)
            worth = ", ".join(f"{n}: {value:.6f}" for n, value in enumerate(by_number, 1))
            notes.append(f"Pick the most valuable number left ({worth}).")
            notes.append("The mixes are by number: seat 0's is for number 1, and so on.")
        return notes


def solve(game: Stones) -> StonesPolicy:
    """Solve the game as if it had no magic."""
    noise = solving_of(game).noise
    if (mix := neutral_mix(game)) is not None:
        return StonesPolicy(
            game, np.tile(mix, (game.modulus, 1)), bool(noise and game.moves % game.modulus)
        )
    mixes = np.full((game.modulus, game.moves), 1 / game.moves)
    if game.players > game.modulus:
        # Noise favours evens. For points all call and hold those; in bouts odd hands offset it.
        parity = 1 if game.has_bouts else 0
        mixes = np.tile(np.arange(game.moves) % 2 == parity, (2, 1)) * 1.0
        return StonesPolicy(game, mixes / mixes.sum(axis=1, keepdims=True), revised=True)
    if mixes.size > MAX_FOLLOWED or game.players > MAX_FOLLOWED_PLAYERS:
        return StonesPolicy(game, mixes)

    def earnings(intended: Floats) -> tuple[Floats, Floats]:
        earned, slopes = _earnings(
            held(intended, noise), np.arange(game.modulus), game.modulus, True
        )
        return (1 - noise) * earned, (1 - noise) ** 2 * slopes

    mixes = logit.follow(earnings, mixes > 0)
    tidy = np.where(mixes > TRACE, mixes, 0)
    tidy /= tidy.sum(axis=1, keepdims=True)
    if np.abs(tidy - mixes).max() > 1e-7 and _judge(game, tidy)[0] < logit.GOAL:
        return StonesPolicy(game, tidy, revised=True)
    return StonesPolicy(game, mixes, revised=bool(noise))


def neutral_mix(game: Stones) -> Floats | None:
    """Return the mix that makes every remainder equally likely after noise, if one does."""
    if game.moves < game.modulus:
        return None
    remainders, noise = np.arange(game.moves) % game.modulus, solving_of(game).noise
    mix = np.asarray(1 / game.modulus / np.bincount(remainders)[remainders])
    if not (noise and game.moves % game.modulus):
        return mix
    return intended(mix, noise) if mix.min() >= noise / game.moves - 1e-12 else None


def stays_neutral(game: Stones) -> bool:
    """Say whether no one seat's spell can spoil a table at which three or more neutralise."""
    assert game.magic
    if (mix := neutral_mix(game)) is None:
        return False
    if game.magic.changes_only_targets:
        return True
    if game.moves**game.players * len(game.magic.casts) * 2**game.players > MAX_TRIED:
        return False
    casts, noise = len(game.magic.casts), solving_of(game).noise
    idle = PairMix(np.arange(game.moves) * casts, held(mix, noise))
    for count in range(3 if game.has_bouts else game.players, game.players + 1):
        for seats in combinations(range(game.players), count):
            pairs = Pairs(game, seats)
            for place, wanted in np.ndindex(count, game.modulus):
                chances = pairs.chances(place, [idle] * count, pairs.usable, wanted)
                if chances.max() > 1 / game.modulus + 1e-12:
                    return False
    return True


def held(intended: Floats, noise: float) -> Floats:
    """Return the chances of the hands that are held after noise. Moves are on the last axis."""
    return np.asarray((1 - noise) * intended + noise / intended.shape[-1]) if noise else intended


def intended(held: Floats, noise: float) -> Floats:
    """Return the mix to intend, so as to hold the hands with the chances `held` after noise."""
    if not noise:
        return held
    mix = np.maximum(held - noise / held.shape[-1], 0)
    mix = np.where(mix > 1e-13, mix, 0) + (mix.max(axis=-1, keepdims=True) <= 1e-13)
    return np.asarray(mix / ordered_sum(mix.T)[..., None])


def _judge(game: Stones, mixes: Floats) -> tuple[float, Floats]:
    """Return the most that a seat gains by other stones, and each role's chance of a right call."""
    noise, roles = solving_of(game).noise, np.arange(game.players) % game.modulus
    hands = held(mixes[roles], noise)
    earned = _earnings(hands, roles, game.modulus)[0]
    worth = (hands * earned).sum(axis=1)[: game.modulus].clip(0) + 0.0
    if game.players > game.modulus:  # all take the better side, so only that role is played
        better = roles == worth.argmax()
        return (1 - noise) * logit.exploitability(mixes[roles][better], earned[better]), worth
    return (1 - noise) * logit.exploitability(mixes[roles], earned), worth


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
