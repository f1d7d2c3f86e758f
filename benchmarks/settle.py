"""Whether settling keeps its promises, and what it saves, by simulation with known truth.

    python -m benchmarks.settle [RUNS]

A long run of a bundled config gives a pool of real units for every table. A simulated run draws its
units from those, so the truth is the pool's mean. The waves come from the product's own scheduler.
The pools stay in results/, so that a second call need not play them again.
"""

import sys
from pathlib import Path

import numpy as np

import arena
from arena.ratings import noise
from arena.store.read import open_stored
from tests.ratings.simulated_waves import Pool, hard_pool, simulate

ROOT = Path(__file__).parents[1]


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
    calm = hard_pool(entrants=8, one_in=8, loud=0.001, usual=0.001)
    report("the same in a calm field", calm, 0.02, runs)
