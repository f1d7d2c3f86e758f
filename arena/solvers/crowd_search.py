"""Finds the tables that `crowd` plays, going backwards through the rounds between two refills.

Mana is reset after a stretch, but a bout goes on. So each sweep also finds the chance of each way
to start the next stretch, and from those the points a round in a long match.
"""

import math
from functools import reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np

from arena.arrays import Array, Floats, Ints
from arena.games.evens_and_odds import STALL_LIMIT
from arena.games.stones import State, Stones
from arena.solvers.calls import Calling, Calls, call_period
from arena.solvers.pairs import Pairs
from arena.solvers.solving import Tables, solving_of
from arena.solvers.stage import Budget, Stage
from arena.view import BatchView

MAX_FINALS, MAX_MELEES = 400_000, {3: 1500, 4: 1100}  # states, times the ways to call in each
MAX_PAIRS = 5000
MAX_SWEEPS = 8
TIE = 1e-9


class Situation(NamedTuple):
    """All that a round starts from, but for mana."""

    phase: int  # in the cycle of who calls first
    seats: tuple[int, ...]
    stalls: int


class StateKeys:
    """Numbers the states: a key for the rounds left and the calls, and a place for the mana."""

    def __init__(self, game: Stones) -> None:
        assert game.magic
        self.magic, self.period = game.magic, call_period(game)
        self.most = game.magic.useful_mana
        self._base = len(game.options["call"]) + 2

    def key(self, left: int, round: int, playing: Array, calls: Array) -> Ints:
        """Return the keys for `playing` and `calls`, which are (..., players)."""
        players = len(self.most)
        moment = (left * self.period + round % self.period) * self._base**players
        return np.asarray(moment + (playing * (calls + 2)) @ self._base ** np.arange(players))

    def place(self, mana: Ints) -> Ints:
        """Return the places of `mana` (..., players) in a list of all amounts."""
        by_seat = np.moveaxis(mana.clip(0, self.most), -1, 0)
        return np.asarray(np.ravel_multi_index(tuple(by_seat), self.most + 1))

    def of_view(self, view: BatchView) -> tuple[Ints, Ints]:
        left = self.magic.rounds_left(view.round, view.rounds)
        return self.key(left, view.round, view.playing, view.calls), self.place(view.mana)


def is_in_reach(game: Stones) -> bool:
    """Say whether the game is small enough to be solved in a few minutes at most."""
    magic = game.magic
    assert magic
    players, amounts = game.players, math.prod((magic.useful_mana + 1).tolist())
    if players > 6 or game.moves * len(magic.casts) > MAX_PAIRS:
        return False
    if game.has_bouts:
        sweeps = 1 if game.calls == "simultaneous" else players
        return magic.refill * amounts * players * (players - 1) * sweeps <= MAX_FINALS
    ways = 1 if game.calls == "assigned" else math.factorial(players) * call_period(game)
    return max(1, magic.refill - 1) * amounts * ways <= MAX_MELEES.get(players, 0)


def search(game: Stones) -> Tables:
    """Solve the game. Where calls decide who is left, sweep until the stretches fit together."""
    sweep = _Sweep(game)
    bonus = np.zeros((len(sweep.situations), game.players))
    for _ in range(MAX_SWEEPS):
        points, replies, onward = sweep.run(bonus)
        values, new_bonus = _long_run(points - onward @ bonus, onward)
        if not (game.has_bouts and game.calls == "ordered"):
            gains = replies - points
            break
        gains = replies - bonus - values[0]
        if np.abs(new_bonus - bonus).max() < TIE:
            break
        bonus = new_bonus
    assert game.magic
    by_round = {"values": values[0], "gain": np.maximum(gains, 0).max()}
    return sweep.tables() | {name: each / game.magic.refill for name, each in by_round.items()}


def _long_run(points: Floats, onward: Floats) -> tuple[Floats, Floats]:
    """Return a Markov chain's mean points a step, and what each start adds to them in all."""
    same = np.eye(len(onward))
    limit = (same + onward) / 2  # which has the same long run, but no cycles
    for _ in range(20):
        limit = limit @ limit
        limit /= limit.sum(axis=1, keepdims=True)
    mean = limit @ points
    return mean, np.asarray(np.linalg.solve(same - onward + limit, points - mean), float)


class _Sweep:
    """Goes backwards through one stretch.

    A *worth* is (mana, columns): each seat's points to come, then what its best reply would get
    instead, and then the chance of each situation at the next refill.
    """

    def __init__(self, game: Stones) -> None:
        self._game, self._keys, self._solving = game, StateKeys(game), solving_of(game)
        self._mana = np.indices(tuple(self._keys.most + 1)).reshape(game.players, -1).T
        self._stages: dict[tuple[tuple[int, ...], Calls], Stage] = {}
        self._pairs: dict[tuple[int, ...], Pairs] = {}
        self._budget = Budget()
        everyone = range(game.players)
        counts = range(game.players, 1, -1) if game.has_bouts else [game.players]
        self.situations = [
            Situation(phase, seats, stalls)
            for phase in range(self._keys.period)
            for count in counts
            for seats in combinations(everyone, count)
            for stalls in range(STALL_LIMIT if game.has_bouts and count > 2 else 1)
        ]
        """The first is the one in which a match starts."""

    def run(self, bonus: Floats) -> list[Floats]:
        """Return the three parts of the worth at the start of a stretch, by situation.

        `bonus` is what each start of the next stretch is worth to each seat.
        """
        magic, players = self._keys.magic, self._game.players
        self._calls: dict[int, Ints] = {}
        self._profiles: dict[int, tuple[Stage, Ints]] = {}
        ends = np.c_[bonus, bonus, np.eye(len(bonus))]
        worth = {
            situation: np.tile(end, (len(self._mana), 1))
            for situation, end in zip(self.situations, ends, strict=True)
        }
        for left in self._solving.counted(range(1, magic.refill + 1), magic.refill):
            self._left, spent = left, (magic.refill - left) * magic.cost.max()
            self._reached = np.flatnonzero((self._mana >= self._keys.most - spent).all(axis=1))
            self._onward, worth = worth, {}
            for situation in self.situations:
                calling = Calling.of(self._game, situation.phase, situation.seats)
                worth[situation] = self._calling(situation, calling, calling.start)
        start = np.array([worth[situation][-1] for situation in self.situations])
        return np.split(start, [players, 2 * players], axis=1)

    def _calling(self, situation: Situation, calling: Calling, calls: Calls) -> Floats:
        """Return the worth after the `calls` so far, and note the next caller's best calls."""
        if (seat := calling.next_caller(calls)) is None:
            neutral = self._game.has_bouts and len(situation.seats) > 2
            return (self._neutral if neutral else self._staged)(situation, calling.completed(calls))
        branches = calling.branches(calls, seat)
        worths = np.array([self._calling(situation, calling, each) for each in branches.values()])
        own, bits = worths[..., seat], 1 << np.array([*branches])
        if calling.at_once:  # to swap everyone's sides changes nothing, so a coin is a best call
            return np.asarray(worths.mean(axis=0))
        # A view does not show the stalls, so the calls for none must serve for any number.
        best = bits @ (own >= own.max(axis=0) - TIE)
        taken = self._calls.setdefault(self._key(situation, calls), best) & bits[:, None] > 0
        worth = np.einsum("bm,bmc->mc", taken / taken.sum(axis=0), worths)
        reply = self._game.players + seat
        worth[:, reply] = worths[..., reply].max(axis=0)
        return np.asarray(worth)

    def _neutral(self, situation: Situation, calls: Calls) -> Floats:
        """Return the worth of a round in which either side is as likely, and nobody casts."""
        game, worth = self._game, np.zeros(self._onward[situation].shape)
        state = game.start(1)
        playing, wanted = np.array(calls)[:, None] >= 0, np.array(calls)[:, None]
        state = State(playing, state.mana, np.array([situation.stalls]), wanted, wanted)
        for remainder in (0, 1):
            after, points = game.settle(state, wanted, np.array([remainder]))
            seats = tuple(np.flatnonzero(after.playing).tolist())
            worth += self._onward[Situation(0, seats, int(after.stalls[0]))] / 2
            worth[:, : 2 * game.players] += np.tile(points.T / 2, 2)
        for seat in situation.seats:  # it might pay to be rid of mana
            replies = worth[:, game.players + seat].copy()
            for price in np.unique(self._keys.magic.cost):
                spent = price * (np.arange(game.players) == seat) * (self._mana >= price)
                poorer = replies[self._keys.place(self._mana - spent)]
                worth[:, game.players + seat] = np.maximum(worth[:, game.players + seat], poorer)
        return worth

    def _staged(self, situation: Situation, calls: Calls) -> Floats:
        """Solve a round that somebody wins, for every amount of mana, and return its worth."""
        game, seats = self._game, [*situation.seats]
        stage, mana = self._stage(situation.seats, calls), self._mana[self._reached]
        prices = stage.pairs.prices
        paid = np.zeros((*[len(prices)] * len(seats), game.players), np.int64)
        paid[..., seats] = np.moveaxis(prices[np.indices(paid.shape[:-1])], 0, -1)
        after = self._keys.place(mana[:, None] - paid.reshape(-1, game.players))
        phase = (situation.phase + 1) % self._keys.period
        onward = self._onward[Situation(phase, tuple(range(game.players)), 0)]
        replies = [game.players + seat for seat in seats]
        own, replying = (
            np.moveaxis(onward[:, each][after], -1, 1).reshape(len(mana), -1, *paid.shape[:-1])
            for each in (seats, replies)
        )
        chosen = stage.solve(own, mana[:, seats])
        worth, numbers = np.zeros(onward.shape), np.zeros(len(onward), np.int64)
        for number in np.unique(chosen):
            profile, states = stage.profiles[number], chosen == number
            spending = reduce(np.multiply.outer, profile.spending).ravel()
            ways = np.flatnonzero(spending)
            earned = spending[ways] @ onward[after[states][:, ways]]
            earned[:, seats] += profile.wins
            earned[:, replies] = stage.best_replies(
                profile, replying[states], mana[states][:, seats]
            )
            worth[self._reached[states]] = earned
        numbers[self._reached] = chosen
        self._profiles[self._key(situation, calls)] = stage, numbers
        return worth

    def _stage(self, seats: tuple[int, ...], calls: Calls) -> Stage:
        if (seats, calls) not in self._stages:
            pairs = self._pairs.setdefault(seats, Pairs(self._game, seats))
            wanted = tuple(calls[seat] % self._game.modulus for seat in seats)
            self._stages[seats, calls] = Stage(pairs, wanted, self._solving.noise, self._budget)
        return self._stages[seats, calls]

    def _key(self, situation: Situation, calls: Calls) -> int:
        playing = np.isin(np.arange(self._game.players), situation.seats)
        return int(self._keys.key(self._left, situation.phase, playing, np.array(calls)))

    def tables(self) -> Tables:
        """Return the last sweep's calls and profiles as arrays, with the keys in order."""
        listed: dict[tuple[Stage, int], int] = {}
        numbers = {}
        for key, (stage, own) in self._profiles.items():
            used, inverse = np.unique(own, return_inverse=True)
            places = [listed.setdefault((stage, number), len(listed)) for number in used.tolist()]
            numbers[key] = np.array(places)[inverse]
        widest = max(len(mix.pairs) for stage, n in listed for mix in stage.profiles[n].mixes)
        pairs = np.zeros((len(listed), self._game.players, widest), np.int64)
        chances = np.zeros(pairs.shape)
        for (stage, number), place in listed.items():
            for seat, mix in zip(stage.pairs.seats, stage.profiles[number].mixes, strict=True):
                at = (place, seat, slice(len(mix.pairs)))
                pairs[at], chances[at] = mix
        tables: Tables = {"pairs": pairs, "chances": chances}
        no_calls = {-1: np.zeros(len(self._mana), np.int64)}
        for name, by_key in (("call", self._calls or no_calls), ("profile", numbers)):
            tables[f"{name}_keys"] = np.array(sorted(by_key))
            tables[name] = np.array([by_key[key] for key in sorted(by_key)], np.int32)
        return tables
