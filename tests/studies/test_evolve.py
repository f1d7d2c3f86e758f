"""Evolution, against theory."""

import json
import math
import re
import shutil
from itertools import combinations, combinations_with_replacement
from pathlib import Path

import numpy as np
import pytest

import arena
from arena import InputError
from arena.studies.evolution import moran
from arena.studies.evolution.moran import Moran
from arena.studies.evolution.payoffs import Payoffs
from tests.helpers import MULTIPLES, PENNIES, agent_file, command, config_file, run, write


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
    process = Moran(Payoffs(companies, table), len(members), 1, 0)
    found = process.scores(np.bincount(members)[None, None], table[None])[0, 0]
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


@pytest.mark.parametrize(
    ("entrants", "players", "advice"),
    [
        # 30, 31 and 32 entrants form 4,960, 5,456 and 5,984 tables of 3.
        (32, 3, "raise max_tables to 5984, or enter at most 30 agents, or lower players to 2."),
        # 3 and 4 entrants form 496 and 5,456 tables of 30, and 30 form 4,960 tables of 3.
        (30, 30, "In the config, enter at most 3 agents, or lower players to 3."),
    ],
)
def test_with_too_many_tables_the_advice_can_be_followed(entrants, players, advice):
    with pytest.raises(InputError) as refusal:
        evolve({"name": "multiples", "players": players}, [{"use": "fixed", "copies": entrants}])
    assert str(refusal.value).endswith(advice)


@pytest.mark.parametrize("seed", [1, None])
def test_a_result_evolves_as_its_config_does_even_when_the_files_are_gone(seed):
    field = ["markov", "cycle", agent_file("a.py", "return self.rng.random() < 0.3")]
    config = config_file(field, seed=seed, challengers=["a"], grades={"scale": {"hedge": 100}})
    command("run", config, "--jobs", 1)
    shutil.copytree("results/t", "kept")
    expected = arena.evolve(config, jobs=1, generations=9).shares
    for path in (config, "a.py"):
        Path(path).unlink()
    done = command("evolve", "kept", "--generations", 9, "--json", "--jobs", 1)
    assert json.loads(done.out)["shares"] == expected and "Reused 8 stored" in done.err
    assert Path("kept/evolution.html").exists()
    assert arena.evolve(arena.load("kept"), jobs=1, generations=9).shares == expected
    assert "give its config" in command("evolve", "kept", "--agent", "nash").err


def test_a_result_without_a_folder_evolves_and_a_users_game_needs_trust():
    source = """
        from arena import Game
        class Higher(Game):
            players, moves = 2, 2
            def points(self, moves):
                return 1.0 * moves
    """
    results = run(pure("low", "high"), {"name": write("higher.py", source)})
    with pytest.raises(InputError, match="add --trust"):
        arena.evolve(results)
    found = arena.evolve(results, generations=2, jobs=1, trust=True)
    assert found.shares["high"] == pytest.approx(1 / (1 + math.exp(-2)))


def moran_of(payoffs, size, selection):
    table = np.transpose(payoffs) / np.ptp(payoffs)
    return Moran(Payoffs(np.arange(len(table))[:, None], table), size, selection, seed=5)


@pytest.mark.parametrize(
    ("payoffs", "size", "selection"), [([[1, 1], [0, 0]], 64, 0.03), ([[1, 0], [0, 0.9]], 200, 1)]
)
def test_leaps_give_the_closed_forms_chance_to_take_over(payoffs, size, selection, monkeypatch):
    (a, b), (c, d) = payoffs

    def gap(n):
        return selection * (a * (n - 1) + b * (size - n) - c * n - d * (size - n - 1)) / (size - 1)

    monkeypatch.setattr(moran, "RUNS", 500)
    monkeypatch.delattr(Moran, "_step_through_a_generation")
    shares = moran_of(payoffs, size, selection).fates(range(200)).shares
    assert shares[-1, 0] == pytest.approx(closed_form(gap, size)[size // 2], abs=0.014)
    assert shares.sum(axis=1) == pytest.approx(1)


def test_leaps_lose_circling_kinds_as_fast_as_single_steps_do(monkeypatch):
    def mixed():
        return moran_of([[0, -1, 1], [1, 0, -1], [-1, 1, 0]], 64, 1).fates(range(25)).mixed

    by_leaps = mixed()
    monkeypatch.setattr(moran, "STEPS_IN_A_LEAP", math.inf)
    assert 0.3 < by_leaps == pytest.approx(mixed(), abs=0.06)


def test_hawks_and_doves_invade_each_other_and_a_loser_invades_nobody():
    game = symmetric([[-3, 2, 2], [0, 1, 2], [-4, -1, 0]])
    result = evolve(game, pure("hawk", "dove", "loser"))
    assert result.invades == {"dove": ["hawk", "loser"], "hawk": ["dove", "loser"], "loser": []}
    assert result.among["loser"] == {"dove": -1, "hawk": -4, "loser": 0}
    # A quarter of the survivors are hawks.
    expected = {"dove": 0.75, "hawk": 0.75, "loser": -4 / 4 - 3 / 4}
    assert result.against_survivors == pytest.approx(expected, abs=1e-5)
    assert "They score 0.7500 among themselves" in str(result)


def test_with_two_repetitions_luck_is_seldom_taken_for_an_invasion():
    """Copies of one agent are equal, so each of the 132 verdicts is wrong 1 time in 40."""
    agents = [{"use": "markov", "copies": 12}]
    config = {"seed": 1, "rounds": 30, "repetitions": 2, "game": PENNIES, "agents": agents}
    for population in (None, 12):
        result = arena.evolve(config, population=population, generations=1, jobs=1, quiet=True)
        scores = np.array([[*row.values()] for row in result.among.values()])
        assert (scores > scores.diagonal()).sum() > 40
        assert sum(map(len, result.invades.values())) <= 7


def test_the_page_says_who_invades_whom_and_how_each_does_against_the_survivors():
    game = symmetric([[3, 0], [5, 1]])
    evolve(game, pure("cooperate", "defect"), out="out")
    page = " ".join(Path("out/evolution.html").read_text("utf-8").split())
    assert "It scores 0.0000 against the survivors, 1.0000 less than they do." in page
    assert "<dt>Invades</dt><dd>nobody</dd><dt>Invaded by</dt><dd>defect</dd>" in page
    assert re.findall(r'<td class="(own|invades|repelled|even)">([\d.]+)', page) == [
        ("own", "1.000"),
        ("invades", "5.000"),
        ("repelled", "0.000"),
        ("own", "3.000"),
    ]


@pytest.mark.parametrize("error", [0.002, 0.05])
def test_intervals_for_taking_over_are_as_wide_as_theory_says_with_every_seed(error):
    """Three kinds score alike, but for an error in the first one's mean score in any company."""
    size, cells = 12, np.array([[0, 3, 6]])
    noise = np.tile([error, 0, 0], (1, 3, 1))
    payoffs = Payoffs(np.arange(3)[:, None], np.zeros((3, 3)), noise, cells)

    def chance(lead):
        return closed_form(lambda _: lead, size)[size // 3]

    doubt = (chance(error) - chance(-error)) / 2
    expected = 2 * math.sqrt(doubt**2 + 1 / 3 * 2 / 3 / (moran.GROUPS * moran.RUNS))
    for seed in range(3):
        _, low, high = Moran(payoffs, size, 1, seed).fates(range(20)).fixation[:, 0]
        assert (high - low) / 2 == pytest.approx(expected, rel=0.45)
