"""What each entrant scores in every company, which is all that evolution needs of the matches."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from arena.arrays import Floats, Ints
from arena.ratings import student
from arena.ratings.intervals import LEVEL
from arena.ratings.tally import Tally

NORMAL_CRITICAL = NormalDist().inv_cdf((1 + LEVEL) / 2)
FEW_DEGREES = 3  # of freedom: with fewer, a table's noise is also estimated from single matches


@dataclass(frozen=True)
class Payoffs:
    """Each entrant's mean score in each company: the holders of the other seats, in any order."""

    companies: Ints
    """(companies, players - 1): the entrants' places, sorted."""
    mean: Floats
    """(companies, entrants), in units of the span of a round's points."""
    noise: Floats | None = None
    """(tables, players, players): turns normal numbers into errors of a table's means."""
    cells: Ints | None = None
    """(tables, players): the index in the flattened `mean` of each seat's score."""
    origin: float = 0.0
    span: float = 1.0
    """A score in points a round is `origin + span * mean`."""

    @classmethod
    def of(cls, tally: Tally, span: float) -> "Payoffs":
        """Build the payoffs from a tally, which must have every table, including self-play."""
        places: dict[tuple[int, ...], int] = {}
        cells = [
            (places.setdefault((*members[:seat], *members[seat + 1 :]), len(places)), member)
            for members in tally.members.tolist()
            for seat, member in enumerate(members)
        ]
        flat = np.reshape(np.array(cells) @ [tally.entrants, 1], tally.members.shape)
        mean = np.zeros((len(places), tally.entrants))
        mean.flat[flat] = tally.mean
        # One's gain at a table is often another's loss, so its errors are drawn together.
        variances, axes = np.linalg.eigh(_covariance(tally))
        noise = axes * np.sqrt(variances.clip(0))[:, None] / span
        origin = float(mean.mean())
        return cls(np.array([*places]), (mean - origin) / span, noise, flat, origin, span)

    @property
    def entrants(self) -> int:
        return int(self.mean.shape[1])

    @cached_property
    def seats(self) -> Ints:
        """(companies, entrants): how many seats each entrant holds in each company."""
        return np.array([np.bincount(each, minlength=self.entrants) for each in self.companies])

    @cached_property
    def log_orders(self) -> Floats:
        """(companies,): the logarithm of the number of orders in which each company can sit."""
        return np.array(
            [
                math.lgamma(len(each) + 1) - sum(math.lgamma(n + 1) for n in Counter(each).values())
                for each in self.companies.tolist()
            ]
        )

    @cached_property
    def variance(self) -> Floats:
        """(companies, entrants): the variance of each mean's error."""
        variance = np.zeros(self.mean.shape)
        if self.noise is not None and self.cells is not None:
            variance.flat[self.cells] = (self.noise**2).sum(axis=2)
        return variance

    def plausible(self, count: int, random: np.random.Generator) -> Floats:
        """Draw (count, companies, entrants) payoffs that other matches might have given.

        They come in opposite pairs, so that together they lean to no side.
        """
        errors = np.zeros((count // 2, self.mean.size))
        if self.noise is not None and self.cells is not None:
            normal = random.standard_normal((len(errors), *self.cells.shape))
            errors[:, self.cells] = np.einsum("tij,ctj->cti", self.noise, normal)
        errors = errors.reshape(-1, *self.mean.shape)
        return np.asarray(self.mean + np.concatenate([errors, -errors]))


def _covariance(tally: Tally) -> Floats:
    """Return each table's covariance, widened so that normal errors give Student's intervals.

    A few repetitions often agree by luck, so then the larger of the two estimates serves.
    """
    coarse, fine = tally.noise, tally.match_noise
    few = coarse.freedom < FEW_DEGREES
    larger = np.einsum("tii->t", fine.covariance - coarse.covariance) > 0
    covariance = np.where((few & larger)[:, None, None], fine.covariance, coarse.covariance)
    freedom = np.where(few, np.maximum(coarse.freedom, fine.freedom), coarse.freedom)
    widening = student.critical(LEVEL, freedom) / NORMAL_CRITICAL
    return np.asarray(covariance * widening[:, None, None] ** 2)
