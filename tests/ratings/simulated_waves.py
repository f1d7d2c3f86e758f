"""Settles on scores that are drawn from a pool, so that the truth is the pool's mean."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from arena.config.schedule_options import ScheduleOptions
from arena.ratings import noise, ranks, settling
from arena.ratings.assessment import Assessment
from arena.ratings.intervals import estimate
from arena.ratings.tally import tally_of_units
from arena.tournament import schedule
from arena.tournament.waves import Scheduler

BOUNDS = (0.0, 1.0)


class Pool(NamedTuple):
    units: dict[tuple[str, ...], np.ndarray]  # by table: (units, players)
    neutralised: np.ndarray | None = None  # (tables,)


class Outcome(NamedTuple):
    coverage: float
    worst_coverage: float
    false_ahead: float
    """The share of runs with any false "surely ahead"."""
    out_of_order: float
    """The share of runs that called two settled which are out of order by more than the gap."""
    settled: float
    matches: float


def hard_pool(
    entrants: int = 6, units: int = 4000, one_in: int = 20, loud: float = 0.1, usual: float = 0.02
) -> Pool:
    """The first three are truly equal. One table is loud, and one calm but for a rare jackpot."""
    random, pool = np.random.default_rng(1), {}
    strength = 0.02 * np.maximum(np.arange(entrants) - 2, 0)
    for first, second in combinations(range(entrants), 2):
        luck = random.normal(0, loud if (first, second) == (0, 3) else usual, units)
        if (first, second) == (1, 4):
            luck = 0.25 * (np.arange(units) % one_in == 0)
        own = 0.5 + strength[first] - strength[second] + luck - luck.mean()
        pool[f"e{first}", f"e{second}"] = np.stack([own, 1 - own], axis=1)
    return Pool(pool)


def simulate(pool: Pool, gap: float, runs: int, cap: int = 1000, even: bool = False) -> Outcome:
    """With `even`, each wave gives all tables half as many again, under the same stopping rule."""
    names = sorted({name for table in pool.units for name in table})
    members = np.array([[names.index(name) for name in table] for table in pool.units])
    truth = tally_of_units(members, [*pool.units.values()], 1, len(names))
    truth = truth.average(truth.mean)
    better = truth[:, None] - truth
    inside, false, disorder, settled, matches = [], [], [], [], []
    for run in range(runs):
        *_, (look, found) = _waves(pool, names, members, gap, cap, even, run)
        scores = found.scores
        margin = settling.margins(scores, found.counts, found.ranked, BOUNDS)
        inside.append(np.abs(scores.score - truth) <= margin + 1e-12)
        false.append((ranks.ahead(scores, settling.risk_at(look)) & (better < 1e-12)).any())
        settled.append(not settling.doubts(scores, gap, look).first.size)
        disorder.append(settled[-1] and (better[scores.score[:, None] > scores.score] < -gap).any())
        matches.append(found.counts.repetitions.sum() * members.shape[1])
    each = np.mean(inside, axis=0)
    rest = (float(np.mean(values)) for values in (false, disorder, settled, matches))
    return Outcome(float(each.mean()), float(each.min()), *rest)


def _waves(
    pool: Pool, names: list[str], members: np.ndarray, gap: float, cap: int, even: bool, run: int
) -> Iterator[tuple[int, Assessment]]:
    random, players = np.random.default_rng([7, run]), members.shape[1]
    unit, everyone = noise.unit(players), np.arange(len(names))
    options = ScheduleOptions(2, len(members), None, 0, "", gap, cap)
    scheduler = Scheduler(
        schedule.Schedule([*pool.units], len(members), {}), options, players, 1, 0
    )
    wave, units = scheduler.first(), {table: each[:0] for table, each in pool.units.items()}
    while wave:
        for table, each in pool.units.items():
            if more := wave.repetitions[table] // unit - len(units[table]):
                units[table] = np.concatenate([units[table], random.choice(each, more)])
        counts = settling.cautious(
            tally_of_units(members, [*units.values()], unit, len(names)), unit
        )
        counts = settling.with_unseen_results(replace(counts, neutralised=pool.neutralised), BOUNDS)
        found = Assessment(names, counts, everyone, estimate(counts, 1.0), 1.0)
        yield wave.settling["number"], found
        before, wave = max(wave.repetitions.values()), scheduler.after(wave, found)
        if wave and even:
            repetitions = min(cap // unit, math.ceil(settling.GROWTH * before / unit)) * unit
            wave = wave._replace(repetitions=dict.fromkeys(pool.units, repetitions))
            wave = wave if repetitions > before else None
