"""Differences whose truth is known."""

import json

import pytest

import arena
from arena import InputError
from arena.ratings.paired import paired
from tests.helpers import agent_file, command, config_file
from tests.studies.known_agents import Counting, Leaning, false_alarms, saving

# The first move earns 1 against the other's first, and half of that against its second.
GAME = {"name": "matrix", "payoffs": [[1, 0.5], [0, 0]], "column_payoffs": [[1, 0], [0.5, 0]]}
FIELD = [{"use": "fixed", "name": f"plays-{move}", "params": {"move": move}} for move in (0, 1)]
CONFIG = {"game": GAME, "rounds": 20, "seed": 1, "agents": FIELD}


def earner(view, chance=0.5):
    return {0: chance, 1: 1 - chance}


def compare(*agents, config=CONFIG, **options):
    return arena.compare(*agents, config=config, jobs=1, quiet=True, **options)


def test_a_sweep_gives_the_true_differences_overall_and_by_opponent():
    found = compare(earner, param={"chance": [0.5, 0.9, 0.3, 0.5]})
    assert found.baseline == "earner chance=0.5" and found.baseline_score == pytest.approx(0.375)
    assert [each["verdict"] for each in found.candidates] == ["better", "worse", "equal"]
    for each, change in zip(found.candidates, (0.4, -0.2, 0), strict=True):
        by_opponent = {name: row["difference"] for name, row in each["by_opponent"].items()}
        assert by_opponent == pytest.approx({"plays-0": change, "plays-1": change / 2})
        assert each["difference"] == pytest.approx(0.75 * change)


def test_the_command_compares_files_that_draw_their_own_moves():
    old = agent_file("v1/me.py", "return int(self.rng.random() < 0.5)")
    new = agent_file("v2/me.py", "return int(self.rng.random() < 0.3)")
    done = command("compare", old, new, "--config", config_file(FIELD, GAME), "--json", "--jobs", 1)
    shown = json.loads(done.out)
    (candidate,) = shown["candidates"]
    assert candidate["low"] < 0.15 < candidate["high"] and candidate["verdict"] == "better"
    assert candidate["agent"] != shown["baseline"] and shown["matches"] > 0


def test_one_more_draw_does_not_put_two_versions_out_of_step():
    class Once(arena.Agent):
        def act(self, view):
            return self.rng.randrange(2)

    class Twice(Once):
        def act(self, view):
            return [super().act(view), self.rng.random()][0]

    (candidate,) = compare(Once, Twice).candidates
    assert (candidate["low"], candidate["high"], candidate["verdict"]) == (0, 0, "equal")


def test_the_cap_leaves_it_unsettled():
    config = CONFIG | {"max_repetitions": 40}
    found = compare(Leaning, param={"skips": [0, 1]}, config=config, within=1e-6)
    assert found.candidates[0]["verdict"] == "unsettled" and found.matches == 2 * 2 * 40 * 2


def test_equal_agents_seldom_raise_an_alarm():
    assert false_alarms(30, most=32) <= 0.1


def test_all_looks_and_candidates_together_spend_at_most_five_percent(monkeypatch):
    class Coin(arena.Agent):
        def __init__(self, draw=0):
            self.draw = draw

        def act(self, view):
            return [self.rng.randrange(2) for _ in range(3)][self.draw]

    risks = []

    def noting_the_risk(opponents, units, coverage, risk):
        risks.append(risk)
        return paired(opponents, units, coverage, risk)

    monkeypatch.setattr("arena.studies.compare.run.paired", noting_the_risk)
    config = CONFIG | {"max_repetitions": 128, "rounds": 4}
    compare(Coin, param={"draw": [0, 1, 2]}, config=config, within=1e-6)
    assert len(risks) == 3 * 2 and 0.025 < sum(risks) <= 0.05


def test_shared_luck_saves_matches():
    field = ["biased", "random", "hedge"]
    config = {"game": {"name": "multiples", "players": 3}, "rounds": 40, "seed": 1, "agents": field}
    assert saving(config, Counting, "explore", (0.1, 0.15)) > 2


def test_mistakes_are_named():
    with pytest.raises(InputError, match="name two agents"):
        compare(earner)
    with pytest.raises(InputError, match="Did you mean 'chance'"):
        compare(earner, param={"chanse": [0.1, 0.2]})
    with pytest.raises(InputError, match="me cannot play"):
        compare(earner, agent_file("me.py", "return ("))
