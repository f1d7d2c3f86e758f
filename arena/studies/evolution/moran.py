"""The Moran process: in a population of fixed size, one is copied and one is replaced at each step.

The one who is copied is drawn in proportion to exp(selection * score), which suits negative
scores too (Traulsen, Shoresh and Nowak 2008). A score is the mean over all companies that the rest
of the population could form. A generation has as many steps as the population has members.
"""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from arena.arrays import Floats, Ints
from arena.ratings import student
from arena.ratings.intervals import LEVEL
from arena.studies.evolution import doubt
from arena.studies.evolution.payoffs import NORMAL_CRITICAL, Payoffs

GROUPS, RUNS = 40, 25  # each group of runs has plausible payoffs of its own
DRAWS = 400  # of plausible payoffs, where there is a closed form
TRIAL_RUNS = 16  # in each group of the trials
STRAGGLERS = 0.05  # the trials end when only this share of them has three kinds or more
# Leaps serve where each would hold this many steps or more. With fewer, they are too coarse.
STEPS_IN_A_LEAP = 32
ENDS = ((1 - LEVEL) / 2, (1 + LEVEL) / 2)


class Fates(NamedTuple):
    """What became of populations that began with equal numbers."""

    shares: Floats
    """(generations + 1, entrants): the mean shares over all populations."""
    fixation: Floats
    """(3, entrants): the chance to take over for good, and its interval."""
    mixed: float
    """The share of populations that still had more than one kind when the generations ended."""
    undecided: float
    """The share of populations that still had three kinds or more. The intervals allow for it."""


class Moran:
    """The Moran process for a population of one size."""

    def __init__(self, payoffs: Payoffs, size: int, selection: float, seed: int) -> None:
        self._payoffs, self._size, self._selection = payoffs, size, selection
        self._random = np.random.default_rng(seed)
        self._others = others = payoffs.companies.shape[1]
        # (factors, companies): each kind in a company, as a column of `_ways_to_seat`.
        kinds = np.argsort(-payoffs.seats, axis=1)[:, :others]
        self._factors = (kinds * (others + 1) + np.take_along_axis(payoffs.seats, kinds, 1)).T
        self._orders = np.exp(
            payoffs.log_orders - np.log(1 - np.arange(1, others + 1) / size).sum()
        )
        # Stronger selection and more seats change the scores faster.
        self._leaps = math.ceil(max(2, selection * max(2, self._others) * np.ptp(payoffs.mean)))

    @cached_property
    def _tables(self) -> Floats:
        """The measured payoff table, followed by `DRAWS` plausible ones."""
        payoffs = self._payoffs
        return np.concatenate([payoffs.mean[None], payoffs.plausible(DRAWS, self._random)])

    def invasion(self, pairs: Iterable[tuple[int, int]]) -> Floats:
        """Return (3, mutant, resident): a single mutant's chance to take over, and its interval."""
        chances = np.full((3, *[self._payoffs.entrants] * 2), np.nan)
        for one, other in pairs:
            curves = self._fixation_curves(one, other)
            chances[:, one, other] = _with_interval(curves[:, 1])
            chances[:, other, one] = _with_interval(1 - curves[:, -2])
        return chances

    def fates(self, generations: Iterable[int]) -> Fates:
        """Simulate many populations that start with equal numbers, and return their fates.

        Runs that are down to two kinds when the generations end are finished in closed form.
        """
        payoffs, size = self._payoffs, self._size
        tables = payoffs.plausible(GROUPS, self._random)
        # The trials are further runs, which only measure how much the payoffs' errors matter.
        varies = payoffs.entrants > 2 and np.ptp(tables, axis=0).max() > 1e-9
        magnified = doubt.magnified_payoffs(payoffs, GROUPS, self._random)
        counts = self._even_start(len(tables), RUNS)
        trials = self._even_start(len(magnified), TRIAL_RUNS)
        shares = [np.full(payoffs.entrants, 1 / payoffs.entrants)]
        for _ in generations:
            counts = self._advance(counts, tables, until_kinds=1)
            if varies and ((trials > 0).sum(axis=2) > 2).mean() > STRAGGLERS:
                trials = self._advance(trials, magnified, until_kinds=2)
            shares.append(counts.mean(axis=(0, 1)) / size)
        mixed = float((counts.max(axis=2) < size).mean())
        if payoffs.entrants == 2:
            first = self._fixation_curves(0, 1)[:, [size // 2, size - size // 2]].mean(axis=1)
            both = np.stack([_with_interval(first), _with_interval(1 - first)], axis=1)
            return Fates(np.array(shares), both, mixed, 0.0)
        variance = doubt.variance(self._outcomes(trials, magnified)) if varies else 0.0
        undecided = float(((counts > 0).sum(axis=2) > 2).mean())
        return Fates(np.array(shares), self._fixation(counts, tables, variance), mixed, undecided)

    def scores(self, counts: Ints | Floats, tables: Floats) -> Floats:
        """Return each kind's expected score in each population, as (groups, runs, entrants).

        `counts` has the same shape, and `tables` has a payoff table for each group.
        """
        ways, met = self._ways_to_seat(counts), self._orders
        for factor in self._factors:
            met = met * ways.take(factor, axis=2)
        # Nobody meets themselves. That takes the share seats / count out of each company's chance.
        own = met @ (tables * self._payoffs.seats) / np.maximum(counts, 1)
        return np.asarray(met @ tables - own)

    def _ways_to_seat(self, counts: Ints | Floats) -> Floats:
        """Return n (n - 1) ... over size ** seats, for each kind's n and each number of seats."""
        ways = np.ones((*counts.shape, self._others + 1))
        for seat in range(self._others):
            ways[..., seat + 1] = ways[..., seat] * (counts - seat) / self._size
        return ways.reshape(*counts.shape[:2], -1)

    def _even_start(self, groups: int, runs: int) -> Ints:
        """Return (groups, runs, entrants) counts that are as equal as the size allows."""
        kinds = self._payoffs.entrants
        places = self._random.random((groups, runs, kinds)).argsort(axis=2)
        return self._size // kinds + (places < self._size % kinds)

    def _advance(self, counts: Ints, tables: Floats, until_kinds: int) -> Ints:
        """Return the counts a generation later, for every run that has over `until_kinds` kinds."""
        is_open = (counts > 0).sum(axis=2) > until_kinds
        counts = np.take_along_axis(counts, (~is_open).argsort(axis=1, kind="stable")[..., None], 1)
        if len(groups := np.flatnonzero(is_open.any(axis=1))):
            runs = is_open.sum(axis=1).max()
            living = counts[groups, :runs]
            self._live_a_generation(living, tables[groups])
            counts[groups, :runs] = living
        return counts

    def _live_a_generation(self, counts: Ints, tables: Floats) -> None:
        if self._size < STEPS_IN_A_LEAP * self._leaps:
            self._step_through_a_generation(counts, tables)
        else:
            for _ in range(self._leaps):
                counts[:] = self._leap(counts, tables, 1 / self._leaps)

    def _fitness(self, counts: Ints | Floats, tables: Floats) -> Floats:
        """Return each kind's fitness, with 1 for the fittest and 0 for those that died out."""
        scores = np.where(counts, self._selection * self.scores(counts, tables), -np.inf)
        return np.asarray(np.exp(scores - scores.max(axis=2, keepdims=True)))

    def _birth_rates(self, counts: Ints | Floats, tables: Floats) -> Floats:
        """Return how often a member of each kind is copied in a generation."""
        fitness = self._fitness(counts, tables)
        return np.asarray(fitness * self._size / (counts * fitness).sum(axis=2, keepdims=True))

    def _leap(self, counts: Ints, tables: Floats, time: float) -> Ints:
        """Return the counts `time` generations later, drawn at once.

        While the scores stand still, each member founds a line with births at a fixed rate and
        deaths at the rate 1. Such a line dies out or has a geometric size (Kendall 1948), so rare
        kinds are lost as often as they should be. The sizes are then corrected to the rates of the
        leap's middle, since those of its start would drive circling shares outwards.
        """
        alive, rates = counts > 0, self._birth_rates(counts, tables)
        births = rates[alive]
        growth = np.where(births == 1, 1e-12, births - 1)
        spread = births * np.expm1(growth * time) / growth  # a living line's mean size, less 1
        survival = np.minimum(np.exp(growth * time) / (1 + spread), 1)
        lines = self._random.binomial(counts[alive], survival)
        after = np.zeros(counts.shape)
        after[alive] = lines + self._random.poisson(self._random.gamma(lines, spread))
        middle = np.maximum((counts + after * self._size / after.sum(2, keepdims=True)) / 2, alive)
        after *= np.exp((self._birth_rates(middle, tables) - rates) * time)
        # The total has drifted a little. Rounding with one random offset restores it without bias.
        running, offset = after.cumsum(axis=2), self._random.random((*counts.shape[:2], 1))
        running = running / running[..., -1:] * self._size + offset
        return np.asarray(np.diff(running.astype(np.int64), axis=2, prepend=0))

    def _step_through_a_generation(self, counts: Ints, tables: Floats) -> None:
        kinds = np.arange(counts.shape[2])
        for _ in range(self._size):
            fitness = (counts * self._fitness(counts, tables)).cumsum(axis=2)
            birth, death = self._random.random((2, *counts.shape[:2], 1))
            born = (fitness <= birth * fitness[..., -1:]).sum(axis=2, keepdims=True)
            died = (counts.cumsum(axis=2) <= death * self._size).sum(axis=2, keepdims=True)
            counts += kinds == born
            counts -= kinds == died

    def _outcomes(self, counts: Ints, tables: Floats) -> Floats:
        """Return each kind's chance to take over each run: exact if at most two kinds are left."""
        outcomes = counts / self._size
        groups, runs = np.nonzero((counts > 0).sum(axis=2) == 2)
        pairs = np.nonzero(counts[groups, runs])[1].reshape(-1, 2)
        for one, other in np.unique(pairs, axis=0).tolist():
            chosen = (pairs == (one, other)).all(axis=1)
            group, run = groups[chosen], runs[chosen]
            needed, place = np.unique(group, return_inverse=True)
            curves = self._fixation_curves(one, other, tables[needed])
            chance = curves[place, counts[group, run, one]]
            outcomes[group, run, one], outcomes[group, run, other] = chance, 1 - chance
        return outcomes

    def _fixation(self, counts: Ints, tables: Floats, variance: Floats | float) -> Floats:
        """Return the chances to take over, with intervals.

        Those allow for the luck of the runs, and for the `variance` that is due to the payoffs.
        """
        outcomes, runs = self._outcomes(counts, tables), GROUPS * RUNS
        chance, luck = outcomes.mean(axis=(0, 1)), outcomes.var(axis=1, ddof=1).mean(axis=0)
        quantile = student.critical(LEVEL, np.array([GROUPS - 1.0]))[0]
        # As in Wilson's interval, an outcome that no run had may still be possible.
        floor = NORMAL_CRITICAL**2 / runs
        margin = np.hypot(quantile * np.sqrt(variance + luck / runs), floor)
        unsure = ((counts > 0).sum(axis=2) > 2)[..., None] & (counts > 0)
        low = chance - margin - (unsure * outcomes).mean(axis=(0, 1))
        high = chance + margin + (unsure * (1 - outcomes)).mean(axis=(0, 1))
        return np.asarray(np.clip([chance, low, high], 0, 1))

    def _fixation_curves(self, one: int, other: int, tables: Floats | None = None) -> Floats:
        """Return (tables, size + 1): the chance that `one` takes over from `other`, by count."""
        payoffs, size, pair = self._payoffs, self._size, [one, other]
        rows = np.flatnonzero(payoffs.seats[:, pair].sum(axis=1) == self._others)
        cells = rows[:, None], np.array(pair)
        two = Payoffs(np.sort(payoffs.companies[rows] == other) * 1, payoffs.mean[cells])
        tables = (self._tables if tables is None else tables)[:, cells[0], cells[1]]
        numbers = np.arange(1, size)
        counts = np.stack([numbers, size - numbers], axis=1)[None]
        scores = Moran(two, size, self._selection, 0).scores(counts, tables)
        # Nowak 2006, equation 6.4, in logarithms.
        odds = np.cumsum(self._selection * (scores[..., 1] - scores[..., 0]), axis=1)
        sums = np.logaddexp.accumulate(np.pad(odds, ((0, 0), (1, 0))), axis=1)
        return np.pad(np.exp(sums - sums[:, -1:]), ((0, 0), (1, 0)))


def _with_interval(chances: Floats) -> Floats:
    """Return the first chance with an interval.

    It is from the measured payoffs, and the rest are from plausible ones.
    """
    low, high = np.quantile(chances[1:], ENDS)
    return np.array([chances[0], min(low, chances[0]), max(high, chances[0])])
