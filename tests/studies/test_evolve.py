"""Evolution, against theory."""

import json
import math
from itertools import combinations, combinations_with_replacement
from pathlib import Path

import numpy as np
import pytest

import arena
from arena import InputError
from arena.studies.evolution.moran import Moran
from arena.studies.evolution.payoffs import Payoffs
from tests.helpers import MULTIPLES, agent_file, command, config_file, write


def pure(*names):
    return [{"use": "fixed", "name": n, "params": {"move": move}} for move, n in enumerate(names)]


def symmetric(payoffs):
    return {"name": "matrix", "payoffs": payoffs, "column_payoffs": np.transpose(payoffs).tolist()}


def evolve(game, agents, **options):
    config = {"seed": 1, "rounds": 2, "repetitions": 2, "game": game, "agents": agents}
    return arena.evolve(config, jobs=1, quiet=True, **{"generations": 300} | options)


def closed_form(score_gap, size):
    """By the mutants' number, the chance that they take over (Nowak 2006)."""
    terms = [math.exp(-sum(map(score_gap, range(1, k + 1)))) for k in range(size)]
    return [sum(terms[:number]) / sum(terms) for number in range(size + 1)]


@pytest.mark.parametrize(("value", "cost"), [(2, 8), (3, 4)])
def test_hawks_come_to_rest_at_value_over_cost(value, cost):
    game = symmetric([[(value - cost) / 2, value], [0, value / 2]])
    result = evolve(game, pure("hawk", "dove"))
    assert result.shares["hawk"] == pytest.approx(value / cost, abs=1e-6)
    assert result.fixation is None and "still moving" not in str(result)


def test_a_constant_lead_gives_the_logistic_curve():
    result = evolve(symmetric([[-3, -3], [-4, -4]]), pure("a", "b"), generations=5, selection=0.5)
    assert result.history["a"] == pytest.approx([1 / (1 + math.exp(-t / 2)) for t in range(6)])


def test_with_five_seats_volunteers_rest_where_both_ways_pay_alike():
    source = """
        from arena import Game
        class Volunteer(Game):
            players, moves = 5, 2
            def points(self, moves):
                return moves.any(axis=0) - 0.2 * moves - 7
    """
    result = evolve({"name": write("volunteer.py", source)}, pure("idle", "helper"))
    assert result.shares["idle"] == pytest.approx(0.2 ** (1 / 4), abs=1e-6)


def test_a_neutral_mutant_takes_over_one_time_in_n():
    result = evolve(MULTIPLES, [{"use": "nash", "copies": 4}], population=9)
    chances = [chance for row in result.invasion.values() for chance in row.values()]
    assert chances == pytest.approx([1 / 9] * 12)
    for name, (low, high) in result.fixation_intervals.items():
        assert low < 0.25 < high < low + 0.1 and result.fixation[name] == result.shares[name]


def test_two_types_follow_the_closed_form_and_so_does_the_simulation():
    (a, b), (c, d) = payoffs = [[-1, 4], [0, 2]]
    size, span, selection = 10, 5, 3

    def gap(hawks):
        own = (a * (hawks - 1) + b * (size - hawks)) / (size - 1)
        return selection * (own - (c * hawks + d * (size - hawks - 1)) / (size - 1)) / span

    exact = closed_form(gap, size)
    result = evolve(symmetric(payoffs), pure("hawk", "dove"), population=size, selection=selection)
    assert result.invasion["hawk"]["dove"] == pytest.approx(exact[1])
    assert result.invasion["dove"]["hawk"] == pytest.approx(1 - exact[-2])
    assert result.fixation["hawk"] == pytest.approx(exact[5])
    assert result.fixation_intervals["hawk"] == pytest.approx([exact[5]] * 2)
    assert result.shares["hawk"] == pytest.approx(exact[5], abs=0.05)  # which is simulated


def test_scores_in_a_population_leave_out_oneself():
    companies = np.array([*combinations_with_replacement(range(3), 3)])
    table = np.random.default_rng(0).normal(size=(len(companies), 3))
    members = [0, 0, 0, 1, 2, 2]
    moran = Moran(Payoffs(companies, table), len(members), 1, 0)
    found = moran.scores(np.bincount(members)[None, None], table[None])[0, 0]
    for kind in range(3):
        others = [*members]
        others.remove(kind)
        rows = [companies.tolist().index([*each]) for each in combinations(others, 3)]
        assert found[kind] == pytest.approx(table[rows, kind].mean())


def test_three_types_agree_with_the_whole_markov_chain():
    payoffs, size = np.array([[0, -1, 2], [1, 0, -1], [-1, 1, 0.5]]), 6
    states = [(a, b, size - a - b) for a in range(size + 1) for b in range(size + 1 - a)]
    steps = np.zeros((len(states), len(states)))
    for place, counts in enumerate(map(np.array, states)):
        fitness = counts * np.exp(4 * (payoffs @ counts - payoffs.diagonal()) / (size - 1) / 3)
        for born in range(3):
            for died in np.flatnonzero(counts):
                after = tuple(counts + np.eye(3, dtype=int)[born] - np.eye(3, dtype=int)[died])
                steps[place, states.index(after)] += (
                    fitness[born] / fitness.sum() * counts[died] / size
                )
    end = np.linalg.matrix_power(steps, 2**14)[states.index((2, 2, 2))]
    for generations in (2, 200):  # cut short, the intervals must still hold the truth
        options = {"population": size, "selection": 4, "generations": generations}
        result = evolve(symmetric(payoffs.tolist()), pure("a", "b", "c"), **options)
        for kind, name in enumerate("abc"):
            low, high = result.fixation_intervals[name]
            assert low < end[states.index(tuple(size * (np.arange(3) == kind)))] < high
    assert high - low < 0.08 and "three kinds" not in str(result)


def test_intervals_widen_with_the_noise_in_the_scores():
    def width(repetitions):
        config = {"seed": 1, "rounds": 4, "repetitions": repetitions, "game": MULTIPLES}
        result = arena.evolve(config, ["markov", "biased"], population=20, generations=1, jobs=1)
        return np.ptp(result.fixation_intervals["markov"])

    assert width(4) > 2 * width(100) > 0


def test_the_command_takes_over_a_runs_matches_and_leaves_its_results_alone():
    field = ["markov", "cycle", {"use": "nash", "name": "<b>"}, agent_file("broken.py", init="1/0")]
    config = config_file(field, seed=None)
    command("run", config, "--jobs", 1)
    before = Path("results/t/matches.sqlite").read_bytes()
    done = command("evolve", config, "--population", 6, "--json", "--jobs", 1)
    assert "Reused 12 stored matches; 12 to play" in done.err
    found = json.loads(done.out)
    assert sum(found["shares"].values()) == pytest.approx(sum(found["fixation"].values())) == 1
    again = command("evolve", config, "--generations", 50)
    assert "0 to play" in again.err and "Survivors" in again.out and "Excluded: broken" in again.out
    page = Path("results/t/evolution.html").read_text("utf-8")
    assert page.count("<title>") == 1 + 3 and "<b>" not in page
    assert Path("results/t/matches.sqlite").read_bytes() == before


def test_a_changed_entrant_and_a_run_with_challengers_give_what_a_fresh_start_would():
    config = config_file(["markov", "cycle", agent_file("a.py")], challengers=["a"])
    command("run", config, "--jobs", 1)
    agent_file("a.py", "return view.round % 3 % 2")
    shares = [arena.evolve(config, out=out, jobs=1, generations=9).shares for out in (None, "new")]
    assert shares[0] == shares[1]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"population": 2}, "population must be from 3"),
        ({"generations": 0}, "generations must be"),
        ({"selection": float("nan")}, "selection must be"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(InputError, match=words):
        evolve(MULTIPLES, ["nash", "cycle"], **options)
    with pytest.raises(InputError, match="needs all 5,984 tables"):
        evolve(MULTIPLES, [{"use": "nash", "copies": 32}])
