"""Equilibria of one round with magic, given what the mana left over is worth to each seat."""

import math
from functools import reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from arena.arrays import Bools, Floats, Ints
from arena.solvers.pairs import PairMix, Pairs
from arena.solvers.planting import plants_on_self
from arena.solvers.small_game import SmallGame

GOAL = 1e-9  # the most that a seat may gain in one round
MAX_TRIES = 150
PATIENCE = 12  # tries, after which the search starts afresh
MAX_JOINT = 200_000  # joint moves of a small game
STEP_WORK, MAX_WORK = 100_000, 7e10  # in joint moves looked at: about two minutes in all
RECENT = 400  # profiles that are tried before a new one is sought


class Budget:
    """The work that one game's searches may still do. It is counted, so that no clock decides."""

    left = MAX_WORK


class MixProfile(NamedTuple):
    """A mix for each seat in play, and how it fares in this round whatever mana is worth."""

    mixes: list[PairMix]
    wins: Floats  # (seats,): the chance of a right call
    spending: Floats  # (seats, prices): the chance of paying each price
    best_wins: Floats  # (seats, hands, prices): the best chance of a right call with those


class Stage:
    """One round with given calls, to be solved for many states of mana.

    Most states share their solution with another, so the known profiles are tried first. A new one
    is sought in a small game of a few pairs, to which best replies are added until there are none.
    """

    def __init__(self, pairs: Pairs, wanted: tuple[int, ...], noise: float, budget: Budget) -> None:
        self.pairs, self._wanted, self._noise, self._budget = pairs, wanted, noise, budget
        self._seats, moves = range(len(wanted)), pairs.game.moves
        self._shares = np.r_[1 - noise, [noise / moves] * moves * bool(noise)]
        """A seat's chance of holding what it likes, then of having each hand forced on it."""
        self._luck = np.random.default_rng(0)
        self.profiles = [self._profile(mixes)[0] for mixes in self._first_guesses()]
        self._guesses = len(self.profiles)

    def _first_guesses(self) -> list[list[PairMix]]:
        """Return profiles of even hands. In a crowd, some seats also plant on their own."""
        pairs = self.pairs
        plants = plants_on_self(pairs.game)
        by_seat = []
        for seat in pairs.seats:
            kinds = [pairs.cast == 0, plants[seat, pairs.cast] & (len(pairs.seats) > 2)]
            chosen = [np.flatnonzero(kind) for kind in kinds if kind.any()]
            by_seat.append([PairMix(each, np.full(len(each), 1 / len(each))) for each in chosen])
        return [*map(list, product(*by_seat))]

    def solve(self, onward: Floats, mana: Ints) -> Ints:
        """Return the number of each state's profile: an equilibrium, or else the nearest found.

        `mana` is (states, seats). `onward` is (states, seats, prices, ..., prices): what is to come
        for each seat, by what all of them pay.
        """
        can = self.pairs.prices <= mana[..., None]
        chosen, least = np.zeros(len(mana), np.int64), np.full(len(mana), np.inf)

        def offer(number: int, states: Ints) -> None:
            gains = self._gains(self.profiles[number], onward[states], can[states])
            better = gains < least[states]
            states = states[better]
            chosen[states], least[states] = number, gains[better]

        for number in [*range(self._guesses), *range(self._guesses, len(self.profiles))[-RECENT:]]:
            if (unsolved := np.flatnonzero(least > GOAL)).size:
                offer(number, unsolved)
        for state in range(len(mana)):
            if least[state] > GOAL and self._budget.left > 0:
                nearest = self.profiles[chosen[state]]
                self.profiles.append(self._search(nearest, onward[state], can[state]))
                offer(len(self.profiles) - 1, state + np.flatnonzero(least[state:] > GOAL))
        return chosen

    def _gains(self, profile: MixProfile, onward: Floats, can: Bools) -> Floats:
        """Return the most that a seat gains by leaving the profile, in each state.

        The gain is infinite where a seat cannot pay.
        """
        later = self._by_own_price(profile.spending, onward)
        values = profile.wins + (later * profile.spending).sum(axis=2)
        too_dear = ((profile.spending > 0) & ~can).any(axis=(1, 2))
        return np.where(too_dear, np.inf, (self._best(profile, later, can) - values).max(axis=1))

    def best_replies(self, profile: MixProfile, onward: Floats, mana: Ints) -> Floats:
        """Return what each seat's best reply to the profile earns. Arguments are as for `solve`."""
        later = self._by_own_price(profile.spending, onward)
        return self._best(profile, later, self.pairs.prices <= mana[..., None])

    def _best(self, profile: MixProfile, later: Floats, can: Bools) -> Floats:
        by_hand = (profile.best_wins + np.where(can, later, -np.inf)[:, :, None]).max(axis=3)
        noise = self._noise
        return np.asarray((1 - noise) * by_hand.max(axis=2) + noise * by_hand.mean(axis=2))

    def _by_own_price(self, spending: Floats, onward: Floats) -> Floats:
        """Return what is to come (states, seats, prices) by a seat's own price."""
        later = np.empty((len(onward), *spending.shape))
        for seat in self._seats:
            others = reduce(np.multiply.outer, [*spending[:seat], *spending[seat + 1 :]])
            before = spending.shape[1] ** seat
            own_first = onward[:, seat].reshape(len(onward), before, spending.shape[1], -1)
            later[:, seat] = np.einsum("sbpa,ba->sp", own_first, others.reshape(before, -1))
        return later

    def _profile(self, mixes: list[PairMix]) -> tuple[MixProfile, Floats]:
        """Return the profile of `mixes`, and each seat's chance of a right call with every pair."""
        pairs = self.pairs
        wins = np.full((len(mixes), len(pairs.hand)), -np.inf)
        best_wins = np.full((len(mixes), pairs.game.moves, len(pairs.prices)), -np.inf)
        for seat, wanted in enumerate(self._wanted):
            wins[seat, pairs.usable] = pairs.chances(seat, mixes, pairs.usable, wanted)
            np.maximum.at(best_wins[seat], (pairs.hand, pairs.level), wins[seat])
        joint = _joint([mix.pairs for mix in mixes]) * len(pairs.usable) * pairs.effort
        self._budget.left -= 5 * STEP_WORK + 2 * joint
        own = np.array([wins[seat, mix.pairs] @ mix.chances for seat, mix in enumerate(mixes)])
        return MixProfile(mixes, own, np.array([*map(pairs.spending, mixes)]), best_wins), wins

    def _search(self, start: MixProfile, onward: Floats, can: Bools) -> MixProfile:
        """Return an equilibrium of one state, or else the least exploitable profile that is met."""
        pairs, best, least = self.pairs, start, np.inf
        affordable = [pairs.usable[own[pairs.level[pairs.usable]]] for own in can]
        whole = len(can) > 2 and not self._noise and _joint(affordable) <= MAX_JOINT
        mixes, tried = start.mixes, [mix.pairs for mix in start.mixes]
        for attempt in range(1, MAX_TRIES):
            profile, wins = self._profile(mixes)
            gain = self._gains(profile, onward[None], can[None])[0]
            if gain < least:
                best, least = profile, gain
            if gain <= GOAL or self._budget.left < 0:
                break
            later = self._by_own_price(profile.spending, onward[None])[0]
            earned = wins + np.where(can, later, -np.inf)[:, pairs.level]
            if whole and attempt % (2 * PATIENCE) == PATIENCE:
                mixes = self._solve_among(affordable, None, onward)
                tried = [mix.pairs for mix in mixes]
                continue
            if (len(can) > 2 and attempt % PATIENCE == 0) or _joint(tried) > MAX_JOINT / 4:
                tried = [mix.pairs for mix in mixes]
            replies = map(self._replies, earned, mixes)
            tried = [np.union1d(*both) for both in zip(tried, replies, strict=True)]
            mixes = self._solve_among(tried, mixes, onward)
        return best

    def _replies(self, earned: Floats, mix: PairMix) -> Ints:
        """Return a seat's best pair, if it beats the mix. Under noise, return one for each hand."""
        ranked = earned - 1e-11 * self.pairs.level + 1e-12 * self._luck.random(len(earned))
        if self._noise:
            by_hand = ranked.reshape(-1, self.pairs.casts).argmax(axis=1)
            return np.asarray(by_hand + self.pairs.casts * np.arange(len(by_hand)))
        best = np.array([ranked.argmax()])
        return np.asarray(best[earned[best] > earned[mix.pairs] @ mix.chances + GOAL / 10])

    def _solve_among(
        self, tried: list[Ints], last: list[PairMix] | None, onward: Floats
    ) -> list[PairMix]:
        """Solve the game in which each seat has only its `tried` pairs, near `last` if given."""
        pairs, copies = self.pairs, 2 if self._noise else 1
        moves = [np.tile(each, copies) for each in tried]  # as chosen, and again as forced
        groups = [
            seat * len(self._shares) + np.r_[0 * each, 1 + pairs.hand[each]][: len(each) * copies]
            for seat, each in enumerate(tried)
        ]
        remainders, levels = pairs.remainders(moves), np.ix_(*(pairs.level[each] for each in moves))
        payoffs = [(remainders == self._wanted[s]) + onward[s][levels] for s in self._seats]
        centred = np.array([each - each.mean() for each in payoffs])
        game = SmallGame(centred, np.concatenate(groups), np.tile(self._shares, len(tried)))
        if last is None:
            chances = game.follow(GOAL / 10, self._luck)
        else:
            guess = [np.bincount(*last[s], len(pairs.hand))[moves[s]] for s in self._seats]
            chances = game.search(np.concatenate(guess), GOAL / 10, self._luck)
        self._budget.left -= game.steps * (STEP_WORK + centred.size + len(chances) ** 2)
        by_seat = np.split(chances, np.cumsum([*map(len, moves)])[:-1])
        joined = [np.bincount(*each) for each in zip(moves, by_seat, strict=True)]
        return [PairMix(np.flatnonzero(each), each[each > 0].astype(float)) for each in joined]


def _joint(pairs: list[Ints]) -> int:
    """Return the number of ways to take one of each seat's pairs."""
    return math.prod(map(len, pairs))
