"""The leaderboard knows how much it knows."""

import json
from itertools import combinations
from math import comb
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from arena.matches.sitting import Sitting
from arena.ratings import nash_averaging, ranks
from arena.ratings.intervals import Estimate, estimate
from arena.ratings.nash_averaging import nash_average
from arena.ratings.tally import tally
from arena.store.read import TableScores
from arena.tournament.schedule import plan
from tests.helpers import MULTIPLES, agent_file, agent_source, by_name, game_of, play, run, write

RPS = {"name": "matrix", "payoffs": [[0, -1, 1], [1, 0, -1], [-1, 1, 0]]}


def table_scores(members, score):
    """`score` is (repetitions, rotations, members). Member m has seat (m - rotation) % players."""
    players = len(members)
    rotation = (np.arange(players) - np.arange(players)[:, None]) % players
    by_seat = score[:, rotation, np.arange(players)]
    rotations = np.broadcast_to(rotation, score.shape)
    return TableScores(
        np.array(members), by_seat, by_seat, by_seat < -9, rotations, np.zeros((players, 1)), None
    )


def tables_of(entrants, players, max_tables, seed=0):
    return plan(range(entrants), None, players, max_tables, seed).tables


@pytest.mark.parametrize(
    ("players", "entrants", "repetitions", "max_tables"),
    [
        (2, 5, 10, 99),
        (2, 6, 2, 99),
        (2, 7, 1, 99),
        (3, 5, 3, 99),
        (3, 5, 4, 99),
        (3, 6, 1, 99),
        (3, 10, 2, 20),
        (2, 2, 5, 9),
    ],
)
def test_on_pure_chance_intervals_cover_and_equals_are_seldom_parted(
    players, entrants, repetitions, max_tables
):
    """Real dice matches from the engine, dealt out to many tournaments of the given design."""
    tables, trials = tables_of(entrants, players, max_tables), 400 if entrants > 2 else 1000
    shape = (trials, len(tables), repetitions, players, players)
    game = game_of({"name": "even-minus-odd", "players": players, "chips": 2})
    matches = play(game, ["random"] * players, rounds=4, matches=int(np.prod(shape[:-1]))).score
    covered, parted = [], []
    for scores in matches.T.reshape(shape):
        counts = tally(map(table_scores, tables, scores), entrants)
        found = estimate(counts, len(tables) / comb(entrants, players))
        covered.append(np.abs(found.score - 1 / players) <= found.margin)
        parted.append(ranks.ahead(found).any())
    assert 0.93 <= np.mean(covered) <= 0.97
    assert np.mean(parted) <= 0.065


def test_whole_runs_of_pure_chance_cover_the_truth():
    covered = [
        row["low"] <= 1 / 3 <= row["high"]
        for seed in range(60)
        for row in run(
            [{"use": "random", "copies": 7}], {"name": "even-minus-odd", "players": 3, "chips": 2},
            seed=seed, rounds=4,
        ).standings
    ]  # fmt: skip
    assert 0.93 <= np.mean(covered) <= 0.97


def test_seat_advantages_and_unequal_opponents_do_not_widen_an_interval():
    random, tables = np.random.default_rng(1), tables_of(5, 2, 99)
    noise = random.normal(size=(len(tables), 4, 2, 2))
    effects = 50 * random.normal(size=(len(tables), 1, 1, 2)) + 20 * np.eye(2)
    plain, uneven = (
        estimate(tally(map(table_scores, tables, s), 5), 1) for s in (noise, noise + effects)
    )
    assert np.allclose(plain.margin, uneven.margin)


def test_one_table_gives_students_interval():
    scores = np.random.default_rng(2).random((6, 2, 2))
    found = estimate(tally([table_scores((0, 1), scores)], 2), 1)
    units = scores[:, :, 0].mean(axis=1)
    expected = stats.t.interval(0.95, 5, units.mean(), stats.sem(units))
    assert found.score[0] + np.array([-1, 1]) * found.margin[0] == pytest.approx(expected)


def test_a_sample_of_unlike_tables_still_covers_the_mean_over_all_tables():
    random, everything = np.random.default_rng(3), list(combinations(range(10), 3))
    worth = dict(zip(everything, random.normal(size=(len(everything), 3)), strict=True))
    truth = [np.mean([worth[t][t.index(e)] for t in everything if e in t]) for e in range(10)]
    covered = []
    for seed in range(12):
        drawn = tables_of(10, 3, 30, seed)
        for _ in range(20):
            names = random.permutation(10)
            tables = [tuple(sorted(names[list(table)].tolist())) for table in drawn]
            scores = [worth[table] + random.normal(0, 0.3, (3, 3, 3)) for table in tables]
            found = estimate(tally(map(table_scores, tables, scores), 10), 30 / 120)
            covered.append(np.abs(found.score - truth) <= found.margin)
    assert 0.93 <= np.mean(covered) <= 0.98


def test_rank_ranges_hold_for_everyone_at_once():
    random, truth = np.random.default_rng(4), np.repeat([0, 0.01, 6, 6.01], 2) + np.arange(8) / 1e3
    held, widths = [], []
    for _ in range(1000):
        found = Estimate(random.normal(truth), np.eye(8), np.full(8, 1e6))
        low, high = ranks.rank_ranges(ranks.ahead(found))
        held.append(((low <= ranks.ranks(truth)) & (ranks.ranks(truth) <= high)).all())
        widths.append(high - low)
    assert np.mean(held) >= 0.95 and np.mean(widths) < 4


def test_the_suggested_repetitions_follow_the_power_formula():
    found = Estimate(np.array([0.53, 0.50]), np.eye(2) * 0.01**2, np.full(2, 99))
    # 100 * ((1.96 + 0.84) * 0.01 * sqrt(2) / 0.03) ** 2 = 174
    assert ranks.repetitions_to_settle(found, (0, 1), 100) == 180


def test_no_repetitions_are_suggested_for_a_gap_whose_interval_holds_zero():
    for freedom in (3, 99):
        edge = stats.t.ppf(0.975, freedom) * 2**0.5
        below, above = (
            ranks.repetitions_to_settle(
                Estimate(np.array([share * edge, 0]), np.eye(2), np.full(2, freedom)), (0, 1), 4
            )
            for share in (0.99, 1.01)
        )
        assert below is None and above > 4


def test_equal_agents_tie_whatever_their_order():
    results = run([{"use": "nash", "name": name} for name in "cab"])
    rows = [(r["agent"], r["rank"], r["rank_low"], r["rank_high"]) for r in results.standings]
    assert rows == [("a", 1, 1, 3), ("b", 1, 1, 3), ("c", 1, 1, 3)]
    assert "a and b cannot be told apart; they are tied" in str(results)


def fixed(name, move):
    return {"use": "fixed", "name": name, "params": {"move": move}}


def document():
    return json.loads(Path("out/leaderboard.json").read_text())


def test_clones_shift_the_mean_score_but_not_nash_averaging():
    results = run(
        [fixed("rock", 0), fixed("paper", 1), fixed("scissors", 2) | {"copies": 3}], RPS, out="out"
    )
    assert by_name(results)["rock"]["score"] == 0.5
    assert document()["head_to_head"]["paper"]["rock"] == 1
    assert document()["worst_opponent"]["rock"] == "paper"
    ratings = {row["agent"]: row for row in document()["nash_averaging"]}
    assert {row["rating"] for row in ratings.values()} == {0}
    weights = [ratings[name]["weight"] for name in ("rock", "scissors-1", "scissors-3")]
    assert weights == pytest.approx([1 / 3, 1 / 9, 1 / 9], abs=1e-5)


def test_two_clones_and_a_dominated_agent():
    run([fixed("paper", 1) | {"copies": 2}, fixed("rock", 0)], RPS, out="out")
    found = [(row["rank"], row["rating"], row["weight"]) for row in document()["nash_averaging"]]
    assert found == [(1, 0, 0.5), (1, 0, 0.5), (3, -1, 0)]


def test_an_entrant_that_always_forfeits_is_last_under_nash_averaging():
    def quitter(view):
        return 99

    def weak(view):
        return {0: 0.9, 1: 0.1}

    run([fixed("paper", 1), weak, quitter], RPS, out="out")
    found = {row["agent"]: row["rating"] for row in document()["nash_averaging"]}
    assert found == pytest.approx({"paper": 0, "weak": -0.9, "quitter": -1})


def test_a_forfeit_in_one_seat_costs_a_nash_rating_what_it_costs_the_score():
    def picky(view):
        return 99 if view.seat else 1

    results = run([fixed("paper", 1), picky], RPS, out="out")
    assert document()["nash_averaging"][1]["rating"] == by_name(results)["picky"]["score"] == -0.5


@given(st.integers(0, 999), st.lists(st.integers(0, 5), max_size=8))
def test_no_crowd_of_clones_or_weak_entries_shifts_a_nash_rating(seed, clones):
    upper = np.triu(np.random.default_rng(seed).normal(size=(6, 6)), 1)
    edge, crowd = upper - upper.T, [*range(6), *clones]
    larger = np.pad(edge[np.ix_(crowd, crowd)], (0, 1))
    larger[:-1, -1], larger[-1, :-1] = 1, -1
    ratings, weights = nash_average(larger)
    assert ratings[:6] == pytest.approx(nash_average(edge)[0], abs=1e-5)
    assert (larger @ weights).max() < 1e-6 and weights.sum() == pytest.approx(1)


def test_scores_by_seat_and_company_and_the_neutralised_share():
    run([fixed("a", 0), fixed("b", 0), fixed("c", 1), "nash"], MULTIPLES, out="out")
    # At the one table without nash the total is 1, which names seat 0.
    assert document()["by_seat"]["a"] == pytest.approx([(1 + 2 / 3) / 3, 2 / 9, 2 / 9])
    assert document()["head_to_head"]["a"] == pytest.approx(
        dict.fromkeys(["b", "c", "nash"], 1 / 3)
    )
    assert document()["neutralised"] == 0.75 and document()["nash_averaging"] is None


def test_the_same_code_twice_plays_and_is_flagged():
    write("class/ann.py", agent_source("return 1"))
    Path("class/bob.py").write_bytes(
        b"# my own work\r\n\r\n" + agent_source("return 1").replace("\n", " \r\n").encode()
    )
    agent_file("class/cy.py", "return 0")
    results = run(["class", {"use": agent_file("twin.py", "return 0 * 1"), "copies": 2}], out="out")
    assert len(results.standings) == 5 and document()["identical"] == [["ann", "bob"]]
    assert "Identical code: ann, bob." in str(results)


@pytest.mark.parametrize(("players", "repetitions"), [(3, 1), (3, 2), (4, 2), (4, 3), (5, 6)])
def test_the_luck_of_the_seating_counts_as_noise(players, repetitions):
    """Member 0 gains from sitting next to, or opposite, member 1. Nothing else varies much."""
    random, covered = np.random.default_rng(5), []
    tables = [(0, 1, *rest) for rest in combinations(range(2, 8), players - 2)]

    def scores(table, seed):
        orders = [Sitting(table, number).order(seed) for number in range(repetitions)]
        gaps = [(order.index(1) - order.index(0)) % players for order in orders]
        values = random.normal(0, 0.2, (repetitions, players, players))
        values[:, :, 0] += np.equal(gaps, 2)[:, None]
        return table_scores(table, values)

    for seed in range(150):
        found = estimate(tally([scores(table, seed) for table in tables], 8), 1)
        covered.append(abs(found.score[0] - 1 / (players - 1)) <= found.margin[0])
    assert np.mean(covered) >= 0.9


@pytest.mark.parametrize("size", [2, 3, 8, 25])
def test_no_entrant_beats_the_nash_mix(size):
    for seed in range(3):
        cross = np.random.default_rng(seed).uniform(0, 1, (size, size))
        ratings, weights = nash_averaging.nash_average(cross)
        earned = (cross - cross.T) / 2 @ weights
        assert weights.sum() == pytest.approx(1) and weights.min() >= 0 and earned.max() < 1e-7
        assert ratings == pytest.approx(earned, abs=1e-7)
