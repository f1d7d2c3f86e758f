"""Intervals and advice stay honest where there are few repetitions, or an awkward number."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import arena
from arena.matches.sitting import Sitting
from arena.ratings import ranks, student, tally
from arena.ratings.intervals import Estimate, estimate
from arena.ratings.nash_averaging import nash_average
from tests.forms import FORMS
from tests.helpers import MULTIPLES, PENNIES, game_of, play, run
from tests.ratings.test_statistics import RPS, fixed, table_scores, tables_of


def test_students_t_agrees_with_the_closed_forms_for_one_and_two_degrees_of_freedom():
    t = np.array([0.5, 2, 7, 300])
    assert student.tails(t, np.ones(4)) == pytest.approx(1 - 2 / np.pi * np.arctan(t))
    assert student.tails(t, np.full(4, 2.0)) == pytest.approx(1 - t / np.sqrt(2 + t**2))
    assert student.critical(0.95, np.ones(1)) == pytest.approx(np.tan(0.475 * np.pi))


@pytest.mark.parametrize(("players", "entrants"), [(2, 3), (2, 6), (3, 5)])
def test_one_noisy_table_and_two_repetitions_still_give_honest_intervals(players, entrants):
    """All are equal, the game is zero-sum, and the first table has ten times the noise."""
    random, tables = np.random.default_rng(6), tables_of(entrants, players, 99)
    trials = random.normal(size=(400, len(tables), 2, players, players))
    trials -= trials.mean(axis=4, keepdims=True)
    trials[:, 0] *= 10
    found = [estimate(tally.tally(map(table_scores, tables, s), entrants), 1) for s in trials]
    assert np.mean([(np.abs(f.score) <= f.margin)[:players] for f in found]) >= 0.93
    assert np.mean([ranks.ahead(f).any() for f in found]) <= 0.05


def test_in_a_zero_sum_duel_the_scores_errors_are_opposite():
    scores = np.random.default_rng(7).normal(size=(2, 2, 1)) * [1, -1]
    counts = tally.tally([table_scores((0, 1), scores)], 2)
    for (covariance,), _ in (counts.noise, counts.match_noise):
        assert covariance[0, 1] == pytest.approx(-covariance[0, 0])


def seated_scores(table, repetitions, random):
    """A table of three in its real seating. Following member 1 gives member 0 a point more."""
    seed = int(random.integers(1000))
    seats = np.array([np.argsort(Sitting(table, n).order(seed)) for n in range(repetitions)])
    score = random.normal(0, 0.1, (repetitions, 3, 3))
    score[:, :, 0] += np.where((seats[:, :1] - seats[:, 1:2]) % 3 == 1, 0.5, -0.5)
    rotation = (seats[:, None] - np.arange(3)[:, None]) % 3
    return table_scores(table, score)._replace(score=score, raw_score=score, rotation=rotation)


@pytest.mark.parametrize("repetitions", [3, 5, 7])
def test_an_odd_repetition_for_three_players_costs_no_precision(repetitions):
    random, tables, covered, margins = np.random.default_rng(8), tables_of(6, 3, 99), [], []
    for _ in range(15):
        played = [seated_scores(table, repetitions, random) for table in tables]
        found = estimate(tally.tally(played, 6), 1)
        covered.append(np.abs(found.score) <= found.margin)
        margins.append(found.margin)
    # Each entrant has 10 tables, with 3 matches in each of the even number of repetitions below.
    before = 1.96 * 0.1 / np.sqrt(10 * 3 * (repetitions - 1))
    assert np.mean(margins, axis=0).max() < 1.15 * before and np.mean(covered) >= 0.88


def test_five_repetitions_of_a_real_game_are_as_sharp_as_four():
    def width(repetitions):
        field = ["copycat", "cycle", "markov", "biased", "win-stay-lose-shift"]
        rows = run(field, MULTIPLES, repetitions=repetitions, rounds=40).standings
        return np.mean([row["high"] - row["low"] for row in rows])

    assert width(5) < 1.1 * width(4)


def test_advice_for_three_players_is_an_even_number():
    for gap in np.linspace(0.03, 0.08, 30):
        found = Estimate(np.array([0.5 + gap, 0.5]), np.eye(2) * 0.01**2, np.full(2, 99))
        assert ranks.repetitions_to_settle(found, (0, 1), 5, unit=2) % 2 == 0
    field = ["biased", "random", "hedge", "markov", "cycle", "copycat", "fixed"]
    text = "".join(str(run(field, MULTIPLES, repetitions=5, rounds=3, seed=n)) for n in range(4))
    advised = [int(part.split()[0].replace(",", "")) for part in text.split("; about ")[1:]]
    assert advised and not any(number % 2 for number in advised)


def test_no_advice_is_given_for_identical_code():
    dice = {"name": "even-minus-odd", "players": 2, "chips": 2, "reroll": True}
    text = str(run([{"use": "random", "copies": 3}], dice, rounds=7))
    assert "they are the same code, so the gap is luck" in text and "would settle" not in text


def restate(**facts):
    """Change what the store says of its game. A fact given as ... is removed."""
    with closing(sqlite3.connect("out/matches.sqlite")) as store, store:
        (text,) = store.execute("SELECT value FROM meta WHERE key = 'game'").fetchone()
        game = {k: v for k, v in (json.loads(text) | facts).items() if v is not ...}
        store.execute("UPDATE meta SET value = ? WHERE key = 'game'", (json.dumps(game),))


@pytest.mark.parametrize(
    ("game", "bounds"),
    [
        (PENNIES, (0, 1)),
        ({"name": "matrix", "payoffs": [[1, -3]]}, (-3, 3)),
        ({"name": "matrix", "payoffs": [[5, 3]], "column_payoffs": [[2, 4]]}, (2, 5)),
    ],
)
def test_an_interval_stays_within_the_possible_scores(game, bounds):
    """The seat decides each match, so one repetition gives a very wide interval."""

    def intervals():
        return {(row["low"], row["high"]) for row in arena.load("out").standings}

    run([fixed("a", 0), fixed("b", 0)], game, repetitions=1, out="out")
    assert intervals() == {bounds} == {(game_of(game).lowest, game_of(game)._highest)}
    restate(lowest=..., highest=...)  # as the first release stored it
    assert intervals() == {bounds}
    restate(lowest=-4, highest=6)
    assert intervals() == {(-4, 6)}
    restate(highest=None)
    assert all(low < -4 and high > 6 for low, high in intervals())


@pytest.mark.parametrize("form", FORMS)
def test_no_bundled_game_pays_outside_its_bounds(form):
    game = game_of(FORMS[form])
    points = play(game, ["random"] * game.players, 6, 20).replays["points"]
    assert game.lowest <= points.min() and points.max() <= game._highest


def test_clones_of_a_tied_leader_change_no_nash_rating():
    """0 and 1 tie. 2 loses more to 0, and 3 more to 1, so the leaders' weights decide."""
    edge = np.zeros((4, 4))
    edge[:2, 2:] = [[0.4, 0.1], [0.1, 0.5]]
    edge -= edge.T.copy()
    for crowd in ([0, 1, 2, 3], [0, 1, 2, 3, 0, 0], [0, 1, 2, 3, 1, 2]):
        ratings, _ = nash_average(edge[np.ix_(crowd, crowd)])
        assert ratings[:4] == pytest.approx([0, 0, -0.25, -0.3], abs=1e-6)


def test_copies_of_a_chancy_entrant_change_no_nash_rank():
    def nash_ranks(*clones):
        run(["biased", "cycle", "markov", "copycat", *clones], RPS, out="out")
        rows = json.loads(Path("out/leaderboard.json").read_text())["nash_averaging"]
        return {row["agent"]: row["rating"] for row in rows}

    alone = nash_ranks()
    crowded = nash_ranks({"use": "markov", "name": "twin", "copies": 2})
    assert crowded == pytest.approx(alone | dict.fromkeys(["twin-1", "twin-2"], alone["markov"]))


def test_the_size_of_a_block_changes_no_statistic(monkeypatch):
    random, tables = np.random.default_rng(9), tables_of(5, 3, 99)
    played = [seated_scores(table, 3 + (table[0] == 1), random) for table in tables]
    together = estimate(tally.tally(played, 5), 1)
    monkeypatch.setattr(tally, "BLOCK", 1)
    for one, other in zip(together, estimate(tally.tally(played, 5), 1), strict=True):
        assert one == pytest.approx(other)
