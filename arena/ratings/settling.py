"""Statistics for play that goes on until a question is answered, looking after every wave."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from arena.arrays import Floats, Ints
from arena.ratings import ranks, student
from arena.ratings.intervals import LEVEL, UNSEEN, Estimate
from arena.ratings.noise import Noise
from arena.ratings.tally import Tally

LEAST_GROWTH, GROWTH = 1.05, 1.5  # of all matches, from one wave to the next
SWEEPS = 25
# About 4 standard errors settle a gap, and its error is the root of 2 times an entrant's own.
SETTLING_ERRORS = 4 * 2**0.5
WIDER = 1.1
"""The factor that widens intervals, as play tends to stop when the noise happens to look small."""


class Doubts(NamedTuple):
    """The pairs of entrants that are not settled."""

    first: Ints
    second: Ints
    allowed: Floats
    """The variance of each gap at which the next look would settle it."""


def risk_at(look: int) -> float:
    """Return the risk that a look may take: 1/2, 1/6, 1/12... of the 5%, adding up to all of it."""
    return (1 - LEVEL) / (look * (look + 1))


def cautious(tally: Tally, unit: int) -> Tally:
    """Return the tally with one more observation at every table, as noisy as the field's mean.

    A table may give 0.5 nearly always and now and then 0.99. If its first matches showed no spread,
    it would get no more, and its rare results would never be seen.
    """
    units = np.maximum(tally.repetitions / unit, 1)[:, None, None]
    spread, freedom = tally.noise.covariance * units, tally.noise.freedom
    own = np.eye(spread.shape[1], dtype=bool)
    usual = np.where(own, spread[:, own].mean(), spread[:, ~own].mean())
    share = 1 / (freedom + 1)[:, None, None]
    covariance = (spread * (1 - share) + usual * share) / units
    return replace(tally, noise=Noise(covariance, freedom + 1))


def with_unseen_results(tally: Tally, bounds: tuple[float, float]) -> Tally:
    """Add noise, so that a rare result which has not shown yet cannot overturn a settled order."""
    variance = _unseen_shifts(tally, bounds) / SETTLING_ERRORS**2
    covariance = tally.noise.covariance + variance[:, :, None] * np.eye(variance.shape[1])
    return replace(tally, noise=tally.noise._replace(covariance=covariance))


def margins(scores: Estimate, tally: Tally, ranked: Ints, bounds: tuple[float, float]) -> Floats:
    """Return half the width of the intervals of the `ranked`, whose `scores` these are."""
    unseen = np.sqrt(tally.total(_unseen_shifts(tally, bounds))) / np.maximum(tally.tables, 1)
    return np.asarray(np.hypot(WIDER * scores.margin, unseen[ranked]))


def _unseen_shifts(tally: Tally, bounds: tuple[float, float]) -> Floats:
    """Return (tables, players): the square of how far an unseen result could move each mean.

    That result may be the lowest or the highest score, however calm the field looks. Where the
    rules give no bounds, the range of the tables' means serves. Allowing for one at every table
    would cost many matches, so an entrant's tables share one allowance, which goes mostly to
    the least played.
    """
    lowest, highest = bounds if np.isfinite(bounds).all() else (tally.mean.min(), tally.mean.max())
    reach = np.maximum(highest - tally.mean, tally.mean - lowest)
    squares = (UNSEEN * reach / (tally.repetitions * tally.members.shape[1])[:, None]) ** 2
    if tally.neutralised is not None:  # there the mixes left nothing to chance
        squares[tally.neutralised] = 0
    return np.asarray(squares * (squares / np.maximum(tally.total(squares), 1e-300)[tally.members]))


def doubts(estimate: Estimate, gap: float, look: int) -> Doubts:
    """Return the pairs of entrants that are not settled at this look.

    A pair is settled once the entrant behind is surely not better by more than `gap`.
    """
    first, second = np.triu_indices(len(estimate.score), 1)
    room = np.abs(estimate.score[first] - estimate.score[second]) + gap
    errors, freedom = ranks.gap_errors(estimate)[first, second], ranks.gap_freedom(estimate)
    pairs = max(1, len(first))
    unsettled = student.tails(room / np.maximum(errors, 1e-150), freedom) > risk_at(look) / pairs
    kinds, kind = np.unique(np.ceil(freedom[unsettled]), return_inverse=True)
    needed = student.critical(1 - risk_at(look + 1) / pairs, kinds)[kind]
    return Doubts(first[unsettled], second[unsettled], (room[unsettled] / needed) ** 2)


def allot(tally: Tally, open_pairs: Doubts, unit: int, pilot: int, most: int) -> Ints:
    """Return how many repetitions (tables,) each table should have after the next wave.

    They come in whole units, and are the fewest that would settle `open_pairs` if their gaps stayed
    as they are, but within `GROWTH` of the matches so far.
    """
    now, cap = tally.repetitions // unit, np.maximum(most, tally.repetitions) // unit
    need = _least_units(tally, open_pairs, now, cap)
    open_to_more = (need > 0) & (now < cap)
    if not open_to_more.any():
        return tally.repetitions
    enough = np.clip(need, now, cap).sum() / now.sum()
    wanted = max(now.sum() + 1, int(np.clip(enough, LEAST_GROWTH, GROWTH) * now.sum()))

    # A calm table may hide a rare result, which matters more the narrower the intervals get.
    # So once the run has 4 times the pilot's matches, every table has twice its own.
    least = np.clip(int(np.sqrt(pilot // unit * wanted / len(now))), now, cap)
    if tally.neutralised is not None:  # there the mixes left nothing to chance
        least = np.where(tally.neutralised, now, least)

    def shares(scale: float) -> Ints:
        return np.asarray(np.clip(np.floor(scale * need), least, cap), np.int64)

    low, high = 1e-9 / need.max(), (cap.max() + 1) / need[open_to_more].min()
    for _ in range(50):
        middle = np.sqrt(low * high)
        low, high = (middle, high) if shares(middle).sum() < wanted else (low, middle)
    return shares(high) * unit


def _least_units(tally: Tally, open_pairs: Doubts, now: Ints, cap: Ints) -> Floats:
    """Return the units (tables,) that each table needs to settle the open pairs.

    This is Neyman's (1934) allocation, by the root of each table's share in the gaps' noise. Every
    pair has a weight, which rises while its gap is too noisy and falls while it is not.
    """
    first, second, allowed = open_pairs
    members, tables = tally.members, tally.tables[tally.members]
    spread = tally.noise.covariance * now[:, None, None] / (tables[:, :, None] * tables[:, None])
    spread *= tally.counted[:, :, None] & tally.counted[:, None]
    weights = np.full(len(allowed), now.mean() / len(allowed))
    for _ in range(SWEEPS):
        form = np.zeros((tally.entrants, tally.entrants))  # of the weighted sum of squared gaps
        form[first, second] = form[second, first] = -weights / allowed
        np.fill_diagonal(form, -form.sum(axis=1))
        shares = (spread * form[members[:, :, None], members[:, None]]).sum(axis=(1, 2))
        need = np.sqrt(np.maximum(shares, 0))
        then = tally.pair_total(spread / np.clip(need, now, cap)[:, None, None])
        noise = then[first, first] + then[second, second] - 2 * then[first, second]
        weights *= np.clip(noise / allowed, 0.2, 5) ** 1.5
    return np.asarray(need)
