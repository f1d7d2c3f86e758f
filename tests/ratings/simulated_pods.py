"""Rates samples of made-up fields, in pods or free.

An entrant scores its strength, less the mean of its opponents', plus a term for each pair and
noise. So the truth is known. A few entrants are far stronger than the rest, as in a real class.
"""

from typing import NamedTuple

import numpy as np

from arena.ratings.intervals import estimate
from arena.ratings.pods import levelled
from arena.ratings.tally import tally
from arena.store.read import TableScores
from arena.tournament.sample import draw_in_pods, draw_sample


class Fairness(NamedTuple):
    coverage: float
    coverage_in_strong_pods: float
    ranks_lost_in_strong_pods: float
    error: float


def simulate(field: int, seats: int, each: int, fields: int, in_pods: bool = True) -> Fairness:
    """The strong pod of a field is the one whose members have the highest mean strength."""
    size, random = field * each // seats, np.random.default_rng(1)
    tables, pods = draw_in_pods(seats, size, 1, field)
    if not in_pods:
        tables = draw_sample(seats, size, 1, [], np.ones(field, bool))
    members = np.array(tables)
    rotation = (np.arange(seats)[None, :, None] + np.arange(seats)) % seats
    covered, in_strong, lost, errors = [], [], [], []
    for _ in range(fields):
        strength = random.normal(0, 0.03, field) + 0.1 * (random.random(field) < 0.1)
        pair = random.normal(0, 0.02, (field, field))
        edge = strength[:, None] - strength + pair - pair.T
        truth = edge.sum(axis=1) / (field - 1)
        means = edge[members[:, :, None], members[:, None]].sum(axis=2) / (seats - 1)
        scores = means[:, None, None] + random.normal(0, 0.03, (len(means), 1, seats, seats))
        played = (
            TableScores(table, score, score, score > 9, rotation, np.zeros((seats, 1)), None)
            for table, score in zip(members, scores, strict=True)
        )
        found = estimate(levelled(tally(played, field), pods if in_pods else ()), coverage=0.0)
        inside = np.abs(found.score - truth) <= found.margin
        strong = list(max(pods, key=lambda pod: strength[list(pod)].mean()))
        worse = (-found.score).argsort().argsort() - (-truth).argsort().argsort()
        covered.append(inside.mean())
        in_strong.append(inside[strong].mean())
        lost.append(worse[strong].mean())
        errors.append(worse.std())
    return Fairness(*(float(np.mean(values)) for values in (covered, in_strong, lost, errors)))
