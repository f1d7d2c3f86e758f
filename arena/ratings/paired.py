"""How much better one version of an agent is than another that had the same luck."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arena.arrays import Floats, Ints
from arena.ratings import settling, student
from arena.ratings.intervals import LEVEL, estimate
from arena.ratings.tally import tally_of_units

DIGITS = 12


class Difference(NamedTuple):
    """The gap between two versions' scores, in points a round, with its interval."""

    difference: float
    low: float
    high: float

    def verdict(self, within: float) -> str:
        """Return "better", "worse", "equal" (the interval is inside ±`within`) or "unsettled"."""
        if self.low > 0 or self.high < 0:
            return "better" if self.low > 0 else "worse"
        return "equal" if -within <= self.low and self.high <= within else "unsettled"


def paired(
    opponents: Ints, units: Sequence[Floats], coverage: float, risk: float
) -> tuple[Difference, dict[int, Difference]]:
    """Estimate the difference between two versions, overall and by opponent.

    The overall interval errs with the chance `risk`, and those by opponent are at 95%. `opponents`
    (tables, players - 1) holds numbers from 0, and `units` each table's differences.
    """
    # With the difference as everyone's score, an opponent's mean is that of its own tables.
    members = np.column_stack([np.zeros(len(opponents), np.int64), opponents + 1])
    alike = [each[:, None].repeat(members.shape[1], axis=1) for each in units]
    counts = settling.cautious(tally_of_units(members, alike, 1, members.max() + 1), 1)
    found = estimate(counts, coverage)
    errors = np.sqrt(found.covariance.diagonal())
    margins = student.critical(LEVEL, found.freedom) * errors
    margins[0] = student.critical(1 - risk, found.freedom[:1])[0] * errors[0]
    rows = (found.score + np.outer([0, -1, 1], margins)).round(DIGITS).T + 0.0
    overall, *each = (Difference(*row) for row in rows.tolist())
    return overall, {number: each[number] for number in np.unique(opponents).tolist()}
