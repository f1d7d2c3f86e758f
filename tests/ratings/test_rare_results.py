"""Intervals allow for rare tables and rare results that have not shown."""

import numpy as np
import pytest

import arena
from arena.ratings.intervals import estimate
from arena.ratings.tally import tally_of_units
from tests.helpers import by_name, run
from tests.ratings.test_statistics import tables_of


@pytest.mark.parametrize(
    ("strong", "weak", "each"), [(4, 0, 6), (4, 0, 15), (0, 1, 15), (2, 2, 6)], ids=str
)
def test_a_thin_sample_allows_for_the_few_opponents_that_differ(strong, weak, each):
    random, size, covered = np.random.default_rng(11), 40, []
    strength = np.r_[[0.3] * strong, [-0.3] * weak, [0] * (size - strong - weak)]
    truth = (strength - strength.mean()) * size / (size - 1)
    drawn = np.array(tables_of(size, 2, size * each // 2))
    for _ in range(40):
        members = np.sort(random.permutation(size)[drawn])
        lead = strength[members] @ [1, -1] + random.normal(0, 0.02, (4, len(members)))
        counts = tally_of_units(members, [*lead.T[..., None] * [1, -1]], 1, size)
        found = estimate(counts, each / (size - 1))
        covered.append(np.abs(found.score - truth) <= found.margin)
    assert np.mean(covered) >= 0.93


class Lucky(arena.Agent):
    """Scores 0.5, but 1 in one match of 40, which makes 0.5125."""

    def act(self, view):
        return 2 if self.rng.random() < 1 / 40 else 0


def test_settling_allows_for_a_jackpot_that_its_first_wave_may_miss():
    points = [0.5, 0.5125, 1, 0]  # of each move, whatever the other plays
    game = {"name": "matrix", "payoffs": [[p] * 4 for p in points], "column_payoffs": [points] * 4}
    field = [Lucky, {"use": "fixed", "name": "steady", "params": {"move": 1}}]
    runs = [by_name(run(field, game, rounds=1, settle=0.05, seed=seed)) for seed in range(16)]
    (lucky,) = runs[0].keys() - {"steady"}
    rows = [standings[lucky] for standings in runs]
    never_saw_it = next(row for row in rows if row["score"] == 0.5)
    # Clopper and Pearson's bound on the chance of what none of the matches showed.
    chance = 1 - 0.05 ** (1 / never_saw_it["matches"])
    assert 1 <= (never_saw_it["high"] - 0.5) / (0.5 * chance) < 1.25
    assert np.mean([row["low"] <= 0.5125 <= row["high"] for row in rows]) >= 0.93
    assert np.mean([(row["rank_low"], row["rank_high"]) == (1, 2) for row in rows]) >= 0.93
    # Three unseen jackpots of 0.5 in 60 matches would turn round this gap of 0.0125.
    assert run([field[1], "fixed"], game, rounds=1, settle=0.001).standings[0]["matches"] > 60
