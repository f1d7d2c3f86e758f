"""How far each entrant's score may be from what endless play at all tables would give."""

from typing import NamedTuple

import numpy as np

from arena.arrays import Bools, Floats, Ints
from arena.ratings import student
from arena.ratings.tally import Tally

LEVEL = 0.95
# A table stands out if its variance is so many times the mean of the entrant's other tables,
# and at least this share of the entrant's whole variance.
OUTLYING_RATIO = 5
OUTLYING_SHARE = 0.2
# The rule of three: what n trials did not show may still happen 3 times in n, at 95%.
UNSEEN = 3


class Estimate(NamedTuple):
    """The entrants' scores, and how uncertain they are."""

    score: Floats  # (entrants,)
    covariance: Floats  # (entrants, entrants): one's gain at a table is another's loss
    freedom: Floats  # (entrants,): degrees of freedom

    def of(self, some: Ints) -> "Estimate":
        """Return the estimate for only the entrants at these places."""
        return Estimate(self.score[some], self.covariance[np.ix_(some, some)], self.freedom[some])

    @property
    def margin(self) -> Floats:
        """Half the width of each interval."""
        quantile = student.critical(LEVEL, self.freedom)
        return np.asarray(quantile * np.sqrt(self.covariance.diagonal()))


def estimate(tally: Tally, coverage: float) -> Estimate:
    """Estimate the scores and their noise. `coverage` is the share of possible tables played."""
    score = tally.average(tally.mean)
    players = tally.members.shape[1]
    within, within_freedom = _within_tables(tally)
    # One repetition shows only one seating order, and with three or more the order matters.
    repeated = players == 2 or tally.repetitions.min() > 1
    if coverage == 1 and repeated:
        return Estimate(score, within, within_freedom)
    between, between_freedom = _between_tables(tally, score)
    if not repeated:
        return _with_unseen_tables(Estimate(score, between, between_freedom), tally, coverage)
    # Two-stage sampling (Cochran 1977, chapter 10).
    covariance = (1 - coverage) * between + coverage * within
    # In a dense sample most of the variance is `within`, which may rest on one noisy table.
    share = coverage * within.diagonal() / np.maximum(covariance.diagonal(), 1e-300)
    freedom = np.minimum(between_freedom, within_freedom / np.maximum(share**2, 1e-12))
    return _with_unseen_tables(Estimate(score, covariance, freedom), tally, coverage)


def _with_unseen_tables(found: Estimate, tally: Tally, coverage: float) -> Estimate:
    """Widen the intervals for rare tables that an entrant's sample may have missed.

    One who never met the few strong entrants has both too high a mean and too little spread.
    """
    unseen = UNSEEN * _rare_deviation(tally, found.score) / np.maximum(tally.tables, 1)
    variance = (1 - coverage) * (unseen / student.critical(LEVEL, found.freedom)) ** 2
    return found._replace(covariance=found.covariance + np.diag(variance))


def _rare_deviation(tally: Tally, score: Floats) -> float:
    """Estimate from the whole field how far a rare table lies from an entrant's usual ones.

    For rare jumps of size J, both the third cumulant over the second and the root of the fourth
    over the second are about J. The fourth also finds jumps that go both ways. For a normal
    spread both are 0.
    """
    tables = tally.tables[tally.members]
    telling = tally.counted & (tables > 1)
    spread, size = (tally.mean - score[tally.members])[telling], tables[telling]
    if np.abs(spread).max(initial=0) < 1e-12:
        return 0.0
    # An entrant's own mean lies nearer to its tables than the truth does. The factors undo that.
    squares = spread**2 * size / (size - 1)
    third = (spread**3 * size**2 / np.maximum((size - 1) * (size - 2), 1)).mean()
    second = squares.mean()
    fourth = (squares**2).mean() - 3 * second**2
    # A normal spread would give each this standard error, and so much is put down to chance.
    third = abs(third) - np.sqrt(6 / len(spread)) * second**1.5
    fourth -= np.sqrt(24 / len(spread)) * second**2
    return float(max(third / second, np.sqrt(max(fourth, 0) / second)))


def _within_tables(tally: Tally) -> tuple[Floats, Floats]:
    """Return the scores' covariance and degrees of freedom from the noise at each table.

    The tables are taken as fixed, so how they differ does not count.
    """
    coarse, fine, outlying = tally.noise, tally.match_noise, _outlying(tally)
    # Two repetitions often agree by luck. That must not hide the table that matters most.
    # So such a table takes its noise from single matches, raised to the larger of the two sizes.
    coarse_size, fine_size = (np.einsum("tii->t", part.covariance) for part in (coarse, fine))
    noise, loud = coarse.covariance.copy(), outlying.any(axis=1)
    raised = np.maximum(coarse_size[loud] / fine_size[loud], 1)
    noise[loud] = fine.covariance[loud] * raised[:, None, None]
    hidden = loud & (fine_size > coarse_size)
    each = np.broadcast_to(np.where(hidden, fine.freedom, coarse.freedom)[:, None], outlying.shape)
    parts = noise.diagonal(axis1=1, axis2=2)
    parts = parts / (parts.max() or 1)
    whole = tally.total(parts)
    # Welch and Satterthwaite's rule, in the form that stays fair with few repetitions a table.
    freedom = whole**2 / np.maximum(tally.total(parts**2 / (each + 2)), 1e-300) - 2
    freedom = np.clip(freedom, 1, np.maximum(tally.total(each), 1))
    # That rule trusts the tables' shares, so one that stands out counts for its full doubt.
    shares = outlying * parts / np.maximum(whole, 1e-300)[tally.members]
    doubt = tally.total(shares / fine.freedom[:, None]) + (1 - tally.total(shares)) / freedom
    tables = np.maximum(tally.tables, 1)
    return tally.pair_total(noise) / np.outer(tables, tables), np.minimum(freedom, 1 / doubt)


def _outlying(tally: Tally) -> Bools:
    """Mark (tables, players) each table of few units far noisier than the entrant's others."""
    own = tally.match_noise.covariance.diagonal(axis1=1, axis2=2)
    whole, others = tally.total(own)[tally.members], tally.tables[tally.members] - 1
    stands_out = (own * others > OUTLYING_RATIO * (whole - own)) & (own > OUTLYING_SHARE * whole)
    return np.asarray(stands_out & (tally.noise.freedom < 3)[:, None])


def _between_tables(tally: Tally, score: Floats) -> tuple[Floats, Floats]:
    """Return the scores' covariance and degrees of freedom from how much the tables differ.

    The tables are taken as a sample, and their spread takes in the noise at each.
    """
    tables = tally.tables
    spread = tally.mean - score[tally.members]
    scale = np.sqrt(np.maximum(tables * (tables - 1), 1))
    covariance = tally.pair_total(spread[:, :, None] * spread[:, None]) / np.outer(scale, scale)
    # One table shows no spread, so such an entrant is given that of all scores at all tables.
    lone = np.flatnonzero(tables == 1)
    covariance[lone, lone] = tally.mean.var(ddof=1) + tally.noise.covariance.max()
    return covariance, np.where(tables == 1, len(spread), np.maximum(tables - 1, 1))
