"""Tables that seat an entrant more than once."""

import random
from collections import Counter
from itertools import combinations_with_replacement
from statistics import fmean

import pytest

from arena.tournament import schedule
from tests.helpers import MULTIPLES, agent_file, by_name, leaderboards, run, write

HOLDS = {"a": 0, "b": 1, "c": 1, "d": 2}
FIELD = [{"use": "fixed", "name": name, "params": {"move": move}} for name, move in HOLDS.items()]


@pytest.mark.parametrize("players", [2, 3, 4, 12])
def test_the_tables_are_all_choices_with_repetition(players):
    plan = schedule.plan("abc", None, players, 5000, 0, self_play=True)
    assert plan.tables == [*combinations_with_replacement("abc", players)]
    panel = schedule.plan("abcx", ["x"], players, 5000, 0, self_play=True)
    assert panel.tables == [(*t, "x") for t in combinations_with_replacement("abc", players - 1)]


def test_a_sample_seats_everyone_about_equally_and_can_grow():
    names = [f"e{number}" for number in range(9)]
    plan = schedule.plan(names, None, 3, 60, 0, self_play=True)
    sat = Counter(name for table in plan.tables for name in set(table))
    assert (len(set(plan.tables)), plan.possible) == (60, 165)
    assert max(sat.values()) - min(sat.values()) <= 1
    grown = schedule.grow(plan, plan.tables, 90, 0)
    assert len(set(grown)) == 90 and set(plan.tables) <= set(grown)


def test_a_score_is_the_mean_over_every_company_that_includes_itself():
    source = """
        from arena import Game
        class Product(Game):
            players, moves = 3, 3
            def points(self, moves):
                return (1 + moves) * (moves.sum(axis=0) - moves) ** 2
    """
    results = run(FIELD, {"name": write("product.py", source)}, self_play=True, repetitions=3)
    companies = [*combinations_with_replacement(HOLDS, 2)]
    for name, move in HOLDS.items():
        points = {(x, y): (1 + move) * (HOLDS[x] + HOLDS[y]) ** 2 for x, y in companies}
        assert by_name(results)[name]["score"] == pytest.approx(fmean(points.values()))
        assert by_name(results)[name]["matches"] == len(companies) * 3 * 3
        for other, score in results.head_to_head[name].items():
            assert score == pytest.approx(fmean(p for pair, p in points.items() if other in pair))
        assert name in results.head_to_head[name]
    assert len(results.matches("a", "a")) == 4 * 3 * 3


def test_one_entrant_can_play_itself_with_other_luck_in_each_rotation():
    results = run([agent_file("bot.py", "return self.rng.randrange(4)")], MULTIPLES, self_play=True)
    assert results.standings[0]["score"] == pytest.approx(1 / 3)
    assert len({tuple(match["scores"]) for match in results.matches()}) > 4


def test_it_resumes_settles_and_does_not_depend_on_workers():
    field, settings = ["markov", "biased", "cycle"], {"self_play": True, "settle": 0.05}
    run(field[:2], out="grown", **settings)
    assert run(field, out="grown", **settings).settled
    run(field, out="whole", jobs=2, **settings)
    assert leaderboards("grown") == leaderboards("whole")


def test_intervals_cover_the_true_score():
    """Against a coin or itself, a coin that draws for itself has half the points."""

    def coin(view):
        return random.randrange(2)

    field = [{"use": coin, "copies": 3}]
    standings = [
        each
        for seed in range(25)
        for each in run(field, self_play=True, seed=seed, rounds=4, repetitions=6).standings
    ]
    assert fmean(each["low"] <= 0.5 <= each["high"] for each in standings) > 0.87
    assert fmean(each["high"] - each["low"] for each in standings) < 0.25
