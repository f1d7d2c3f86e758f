"""Measures how often the intervals of a thin sample hold, by simulation with known truth.

    python -m benchmarks.thin

An entrant scores its strength, less the mean of its table's, plus a term for that table and noise.
"""

from itertools import combinations

import numpy as np

from arena.ratings.intervals import estimate
from arena.ratings.tally import tally_of_units
from arena.tournament.sample import draw_sample

ENTRANTS, FIELDS, SAMPLES = 60, 10, 20
STRENGTHS = {
    "normal": lambda random: random.normal(0, 0.04, ENTRANTS),
    "long-tailed": lambda random: 0.03 * random.lognormal(0, 1, ENTRANTS),
    "three far ahead": lambda random: 0.5 * (np.arange(ENTRANTS) < 3),
    "eight that always lose": lambda random: -0.6 * (np.arange(ENTRANTS) < 8),
    "two far ahead, two far behind": lambda random: np.r_[[0.4, -0.4] * 2, [0] * (ENTRANTS - 4)],
}


def simulate(kind: str, seats: int, each: int) -> tuple[float, float]:
    """Return the share of intervals that hold, and their mean half-width."""
    random, covered, margins = np.random.default_rng(2024), [], []
    tables = np.array([*combinations(range(ENTRANTS), seats)])
    places = {tuple(table): place for place, table in enumerate(tables.tolist())}
    drawn = np.array(draw_sample(seats, ENTRANTS * each // seats, 7, [], np.ones(ENTRANTS, bool)))
    for _ in range(FIELDS):
        means = STRENGTHS[kind](random)[tables] + random.normal(0, 0.015, tables.shape)
        means -= means.mean(axis=1, keepdims=True)
        truth = np.bincount(tables.ravel(), means.ravel()) / np.bincount(tables.ravel())
        for _ in range(SAMPLES):
            members = np.sort(random.permutation(ENTRANTS)[drawn])
            played = means[[places[tuple(table)] for table in members.tolist()]]
            units = played[:, None] + random.normal(0, 0.02, (len(played), 4, seats))
            counts = tally_of_units(members, [*units], 1, ENTRANTS)
            found = estimate(counts, len(members) / len(tables))
            covered.append(np.abs(found.score - truth) <= found.margin)
            margins.append(found.margin)
    return float(np.mean(covered)), float(np.mean(margins))


if __name__ == "__main__":
    for kind in STRENGTHS:
        for seats in (2, 3):
            found = {each: simulate(kind, seats, each) for each in (4, 10, 25)}
            cells = [
                f"{n} tables each {held:.1%} ± {wide:.3f}" for n, (held, wide) in found.items()
            ]
            print(f"{kind}, {seats} seats: {', '.join(cells)}")
