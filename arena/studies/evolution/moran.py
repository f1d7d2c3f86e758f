"""The Moran process: in a population of fixed size, one is copied and one is replaced at each step.

The one who is copied is drawn in proportion to exp(selection * score), which suits negative
scores too (Traulsen, Shoresh and Nowak 2008). A score is the mean over all companies that the rest
of the population could form. A generation has as many steps as the population has members.
"""

from collections.abc import Iterable
from functools import cached_property
from itertools import combinations
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from arena.arrays import Floats, Ints
from arena.ratings import student
from arena.ratings.intervals import LEVEL
from arena.studies.evolution.payoffs import Payoffs

GROUPS, RUNS = 20, 50  # each group of runs has plausible payoffs of its own
DRAWS = 400  # of plausible payoffs, where there is a closed form
ENDS = ((1 - LEVEL) / 2, (1 + LEVEL) / 2)


class Fates(NamedTuple):
    """What became of populations that began with equal numbers."""

    shares: Floats
    """(generations + 1, entrants): the mean over all of them."""
    fixation: Floats
    """(3, entrants): the chance to take over for good, and its interval."""
    mixed: float
    """The share of them that still had more than one kind when the generations ended."""
    undecided: float
    """The share of them that still had three kinds or more. The intervals allow for those."""


class Moran:
    """For one population's size."""

    def __init__(self, payoffs: Payoffs, size: int, selection: float, seed: int) -> None:
        self._payoffs, self._size, self._selection = payoffs, size, selection
        self._random = np.random.default_rng(seed)
        companies, self._others = payoffs.companies, payoffs.companies.shape[1]
        # For each seat of a company, how many earlier seats the same entrant holds.
        self._repeats = np.tril(companies[:, :, None] == companies[:, None], -1).sum(axis=2)
        self._left = size - 1.0 - np.arange(self._others)
        self._orders = np.exp(payoffs.log_orders)

    @cached_property
    def _tables(self) -> Floats:
        """The measured payoffs, and then plausible ones."""
        payoffs = self._payoffs
        return np.concatenate([payoffs.mean[None], payoffs.plausible(DRAWS, self._random)])

    def invasion(self) -> Floats:
        """(3, mutant, resident): the chance that a single mutant takes over, and its interval."""
        chances = np.full((3, *[self._payoffs.entrants] * 2), np.nan)
        for one, other in combinations(range(self._payoffs.entrants), 2):
            curves = self._fixation_curves(one, other)
            chances[:, one, other] = _with_interval(curves[:, 1])
            chances[:, other, one] = _with_interval(1 - curves[:, -2])
        return chances

    def fates(self, generations: Iterable[int]) -> Fates:
        """Runs that are down to two kinds when the generations end are finished in closed form."""
        payoffs, size = self._payoffs, self._size
        tables = payoffs.plausible(GROUPS, self._random)
        places = self._random.random((GROUPS, RUNS, payoffs.entrants)).argsort(axis=2)
        counts = size // payoffs.entrants + (places < size % payoffs.entrants)
        shares = [np.full(payoffs.entrants, 1 / payoffs.entrants)]
        for _ in generations:
            counts = np.take_along_axis(counts, counts.max(axis=2).argsort(axis=1)[..., None], 1)
            if open_runs := (counts.max(axis=2) < size).sum(axis=1).max():
                self._live_a_generation(counts[:, :open_runs], tables)
            shares.append(counts.mean(axis=(0, 1)) / size)
        mixed = float((counts.max(axis=2) < size).mean())
        if payoffs.entrants == 2:
            first = self._fixation_curves(0, 1)[:, [size // 2, size - size // 2]].mean(axis=1)
            both = np.stack([_with_interval(first), _with_interval(1 - first)], axis=1)
            return Fates(np.array(shares), both, mixed, 0.0)
        fixation, undecided = self._fixation(counts, tables)
        return Fates(np.array(shares), fixation, mixed, undecided)

    def scores(self, counts: Ints, tables: Floats) -> Floats:
        """(groups, runs, entrants), for populations of that shape and a table for each group."""
        companies = self._payoffs.companies
        met = np.broadcast_to(self._orders, (*counts.shape[:2], len(companies)))
        for seat in range(self._others):
            met = (
                met * (counts[..., companies[:, seat]] - self._repeats[:, seat]) / self._left[seat]
            )
        # Nobody meets themselves. That takes the share seats / count out of each company's chance.
        own = met @ (tables * self._payoffs.seats) / np.maximum(counts, 1)
        return np.asarray(met @ tables - own)

    def _live_a_generation(self, counts: Ints, tables: Floats) -> None:
        kinds = np.arange(counts.shape[2])
        for _ in range(self._size):
            scores = np.where(counts, self._selection * self.scores(counts, tables), -np.inf)
            fitness = (counts * np.exp(scores - scores.max(axis=2, keepdims=True))).cumsum(axis=2)
            birth, death = self._random.random((2, *counts.shape[:2], 1))
            born = (fitness <= birth * fitness[..., -1:]).sum(axis=2, keepdims=True)
            died = (counts.cumsum(axis=2) <= death * self._size).sum(axis=2, keepdims=True)
            counts += kinds == born
            counts -= kinds == died

    def _fixation(self, counts: Ints, tables: Floats) -> tuple[Floats, float]:
        outcomes, kinds = counts / self._size, (counts > 0).sum(axis=2)
        for group, run in np.argwhere(kinds == 2).tolist():
            one, other = np.flatnonzero(counts[group, run]).tolist()
            (curve,) = self._fixation_curves(one, other, tables[[group]])
            outcomes[group, run, [one, other]] = [
                chance := curve[counts[group, run, one]],
                1 - chance,
            ]
        means, chance, runs = outcomes.mean(axis=1), outcomes.mean(axis=(0, 1)), GROUPS * RUNS
        # The groups differ by the luck of their runs, and beyond that by the doubt in the payoffs.
        luck = outcomes.var(axis=1, ddof=1).mean(axis=0)
        doubt = np.maximum(means.var(axis=0, ddof=1) - luck / RUNS, 0)
        doubt *= np.ptp(tables, axis=0).max() > 1e-9
        quantile = student.critical(LEVEL, np.array([GROUPS - 1.0]))[0]
        # As in Wilson's interval, an outcome that no run had may still be possible.
        floor = NormalDist().inv_cdf(ENDS[1]) ** 2 / runs
        margin = np.hypot(quantile * np.sqrt(doubt + luck / runs), floor)
        unsure = (kinds > 2)[..., None] & (counts > 0)
        low = chance - margin - (unsure * outcomes).mean(axis=(0, 1))
        high = chance + margin + (unsure * (1 - outcomes)).mean(axis=(0, 1))
        return np.clip([chance, low, high], 0, 1), float((kinds > 2).mean())

    def _fixation_curves(self, one: int, other: int, tables: Floats | None = None) -> Floats:
        """(tables, size + 1): the chance that `one` takes over from `other`, by its number."""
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
    """The first is from the measured payoffs, and the rest from plausible ones."""
    low, high = np.quantile(chances[1:], ENDS)
    return np.array([chances[0], min(low, chances[0]), max(high, chances[0])])
