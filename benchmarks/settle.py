"""Whether settling keeps its promises, and what it saves, by simulation with known truth.

    python -m benchmarks.settle [RUNS]

A long run of a bundled config gives a pool of real units for every table. A simulated run draws its
units from those, so the truth is the pool's mean. The waves come from the product's own scheduler.
The pools stay in results/, so that a second call need not play them again.
"""

import math
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

import arena
from arena.config.schedule_options import ScheduleOptions
from arena.ratings import noise, ranks, settling
from arena.ratings.assessment import Assessment
from arena.ratings.intervals import estimate
from arena.ratings.tally import tally_of_units
from arena.store.read import open_stored
from arena.tournament import schedule
from arena.tournament.waves import Scheduler

ROOT = Path(__file__).parents[1]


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


def real_pool(config: str, repetitions: int) -> Pool:
    folder = ROOT / "results" / f"pool-{config}"
    arena.run(
        ROOT / "configs" / f"{config}.toml", out=folder, repetitions=repetitions, report=False
    )
    with open_stored(folder / "matches.sqlite") as stored:
        names, players = [each.name for each in stored.playing], stored.game["players"]
        size = noise.unit(players) * players
        tables = [*stored.scores()]
        units = {
            tuple(names[member] for member in table.members): table.score.reshape(
                -1, size, players
            ).mean(axis=1)
            for table in tables
        }
    return Pool(units, np.array([table.neutralised for table in tables]))


def hard_pool(entrants: int = 6, units: int = 4000) -> Pool:
    """The first three are truly equal. One table is loud, and one calm but for a rare jackpot."""
    random, pool = np.random.default_rng(1), {}
    strength = 0.02 * np.maximum(np.arange(entrants) - 2, 0)
    for first, second in combinations(range(entrants), 2):
        luck = random.normal(0, 0.1 if (first, second) == (0, 3) else 0.02, units)
        if (first, second) == (1, 4):
            luck = 0.25 * (np.arange(units) % 20 == 0)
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
        inside.append(np.abs(scores.score - truth) <= settling.WIDER * scores.margin + 1e-12)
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
    random, players = np.random.default_rng(run), members.shape[1]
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
        counts = replace(counts, neutralised=pool.neutralised)
        found = Assessment(names, counts, everyone, estimate(counts, 1.0), 1.0)
        yield wave.settling["number"], found
        before, wave = max(wave.repetitions.values()), scheduler.after(wave, found)
        if wave and even:
            repetitions = min(cap // unit, math.ceil(settling.GROWTH * before / unit)) * unit
            wave = wave._replace(repetitions=dict.fromkeys(pool.units, repetitions))
            wave = wave if repetitions > before else None


def report(title: str, pool: Pool, gap: float, runs: int) -> None:
    """The cap is lifted, so that both ways go on until they have settled."""
    ours = simulate(pool, gap, runs, cap=100_000)
    even = simulate(pool, gap, runs // 2, cap=100_000, even=True)
    print(f"{title}, gap {gap:g}, {runs} runs")
    print(f"  coverage {ours.coverage:.1%}, for the worst entrant {ours.worst_coverage:.1%}")
    print(f"  runs with a false 'surely ahead': {ours.false_ahead:.1%}")
    print(f"  runs out of order by more than the gap: {ours.out_of_order:.1%}")
    print(f"  {ours.matches:,.0f} matches, {even.matches / ours.matches:.1f} times fewer than even")


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 1000
    report("evens_and_odds.toml", real_pool("evens_and_odds", 400), 0.001, runs)
    report("multiples.toml", real_pool("multiples", 200), 0.001, runs)
    for gap in (0.01, 0.003):
        report("equal entrants and a jackpot", hard_pool(), gap, runs)
