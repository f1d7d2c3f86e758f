"""Noise and an end by chance, against values worked out by hand or by a Markov chain."""

import itertools

import numpy as np
import pytest

import arena
from arena import Agent, BatchAgent, InputError
from arena.engine.conditions import Conditions
from tests.forms import FORMS
from tests.helpers import MULTIPLES, agent_file, by_name, command, config_file, run

DILEMMA = {"name": "matrix", "payoffs": [[3, 0], [5, 1]], "column_payoffs": [[3, 5], [0, 1]]}
POINTS = np.array([3, 0, 5, 1])
NEVER, ALWAYS = ({"use": "fixed", "name": f"f{move}", "params": {"move": move}} for move in (0, 1))


def tit_for_tat(view):
    return view.history[-1].moves[1 - view.seat] if view.history else 0


def chain(first, second, noise, survival):
    """The first's score. Each gives its move for the other's last one, and begins as after a 0."""

    def joint(mine, theirs):
        moves = [
            np.eye(2)[move] * (1 - noise) + noise / 2 for move in (first[theirs], second[mine])
        ]
        return np.outer(*moves).ravel()

    step = np.array([joint(*last) for last in itertools.product((0, 1), repeat=2)])
    states = [joint(0, 0) @ np.linalg.matrix_power(step, n) for n in range(len(survival))]
    return np.average(np.array(states) @ POINTS, weights=survival)


def test_noise_is_blended_into_the_score_exactly():
    scores = by_name(run([NEVER, ALWAYS], DILEMMA, noise=0.2))
    assert scores["f0"]["score"] == pytest.approx(0.09 * 3 + 0.01 * 5 + 0.09 * 1)
    assert scores["f1"]["score"] == pytest.approx(0.09 * 3 + 0.81 * 5 + 0.09 * 1)
    assert scores["f0"]["raw_score"] != scores["f0"]["score"]


@pytest.mark.parametrize(("noise", "end"), [(0.2, 0), (0, 0.25), (0.1, 0.1), (0, 1)])
def test_tit_for_tat_scores_what_its_markov_chain_gives(noise, end):
    results = run([tit_for_tat, ALWAYS], DILEMMA, noise=noise, end_chance=end, repetitions=250)
    survival = (1 - end) ** np.arange(20)
    for name, rules in {"tit_for_tat": [(0, 1), (1, 1)], "f1": [(1, 1), (0, 1)]}.items():
        own, exact = by_name(results)[name], chain(*rules, noise, survival)
        assert abs(own["score"] - exact) <= own["high"] - own["low"] + 1e-9 < 0.3
        assert own["raw_score"] == pytest.approx(exact, abs=0.25)
    assert results.rounds_played == round(500 * survival.sum())


def test_the_length_changes_neither_the_gap_between_two_seats_nor_a_constant_sum():
    results = run([tit_for_tat, ALWAYS], DILEMMA, end_chance=0.1, rounds=500, repetitions=3)
    first, second = results.standings
    assert (first["agent"], first["rank_high"]) == ("f1", 1)
    assert first["score"] - second["score"] == pytest.approx(5 / 10)
    for match in run(["cycle", "biased"], end_chance=0.2).matches():
        assert sum(match["scores"]) == pytest.approx(1)


def test_a_forfeit_costs_the_points_of_all_the_rounds_of_its_match():
    def frail(view):
        return 0 // (2 - view.round)

    own = by_name(run([frail, NEVER], DILEMMA, end_chance=0.3, repetitions=600))["frail"]
    exact = 3 * (1 * 0.3 + 2 * 0.7 * 0.3) * 0.3
    assert own["raw_score"] == pytest.approx(exact, abs=0.1)
    assert abs(own["score"] - exact) < own["high"] - own["low"] < 0.4


def test_lengths_are_geometric_up_to_the_cap_and_outlast_the_opening():
    lengths = Conditions(2, 0, 0.5).lengths(6, (np.arange(800) + 0.5) / 800)
    assert np.bincount(lengths).tolist() == [0, 0, 0, 400, 200, 100, 100]


def test_an_agent_is_asked_until_its_own_match_ends_and_sees_what_was_played():
    lengths, moves = [], []

    class Counter(Agent):
        asked = 0

        def act(self, view):
            self.asked += 1
            assert view.rounds == 9
            return 0

        def match_over(self, view):
            assert self.asked == len(view.history) == view.round
            lengths.append(self.asked)
            moves.extend(past.moves[view.seat] for past in view.history)

    results = run([Counter, NEVER], DILEMMA, noise=0.5, end_chance=0.3, rounds=9, repetitions=300)
    assert results.faults == [] and len(lengths) == 600 and set(lengths) == set(range(1, 10))
    assert np.mean(lengths) == pytest.approx((1 - 0.7**9) / 0.3, abs=0.35)
    assert np.mean(moves) == pytest.approx(0.25, abs=0.04)


def test_a_fault_after_a_matchs_end_does_not_forfeit_it():
    class Late(BatchAgent):
        def act(self, view):
            return np.zeros(view.rows, int) // (2 - view.round or None)

    results = run([Late, NEVER], DILEMMA, end_chance=0.5, repetitions=200)
    assert by_name(results)["Late"]["forfeits"] == pytest.approx(100, abs=35)


@pytest.mark.parametrize("form", FORMS)
def test_every_game_takes_all_three_and_any_match_can_be_played_again(form):
    settings = {"noise": 0.3, "end_chance": 0.3, "self_play": True, "rounds": 5, "repetitions": 1}
    results = run(["fixed", "random"], FORMS[form], **settings)
    assert results.faults == []
    matches = results.matches()
    assert len({each["match"] for each in matches}) == len(matches)
    assert arena.replay(results, match=matches[-1]["match"], trust=True).as_dict()["agrees"]


def test_a_learner_still_learns_and_a_submission_is_told_of_its_end():
    talker = agent_file("bot.py", "return 1")
    results = run(["mentalist", talker], noise=0.2, end_chance=0.005, rounds=80, repetitions=8)
    best = 0.9 * 0.9 + 0.1 * 0.1
    assert best - 0.1 < by_name(results)["mentalist"]["score"] <= best + 0.06
    assert sum(each["score"] for each in results.standings) == pytest.approx(1)


def test_they_are_part_of_the_rules(capsys):
    def sets_aside(**settings):
        run(["nash", "cycle"], out="out", **settings)
        return "The rules changed" in capsys.readouterr().err

    assert not sets_aside() and not sets_aside(noise=0, end_chance=0.0, self_play=False)
    assert sets_aside(noise=0.1) and sets_aside(end_chance=0.1) and sets_aside(self_play=True)
    for key in ("noise", "end_chance"):
        with pytest.raises(InputError, match=f"{key} must be less than or equal to 1"):
            run(["nash", "cycle"], **{key: 5})


def test_the_commands_say_what_is_in_force():
    config = config_file(["nash", "cycle"], MULTIPLES, noise=0.05, end_chance=1)
    assert "5% of moves" in command("solve", config).out
    shown = command("match", "nash", "nash", "cycle", "--config", config).out
    assert "5% of moves" in shown and "Round 2" not in shown
    assert "Final score after 1 round" in command("play", config, typed="0\n0\n").out
