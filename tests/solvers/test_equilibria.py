"""Solutions certified by best replies that are worked out here."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arena
from arena.solvers import registry
from tests.forms import FORMS, OTHERS, STONES
from tests.helpers import ROOT, agrees, game_of, play


def solve(table, rounds=200):
    return arena.equilibrium(game_of(table)).solution(rounds).as_dict()


@pytest.mark.parametrize("players", [*range(2, 9), 12])
def test_multiples_for_any_players_and_stones(players):
    for top in range(1, players + 2):
        solution = solve({"name": "multiples", "players": players, "max_stones": top})
        mixes = solution["strategies"]
        assert solution["exact"] and np.allclose(np.sum(mixes, axis=1), 1) and np.min(mixes) >= 0
        for seat in range(players):
            totals = np.ones(1)
            for other in mixes[:seat] + mixes[seat + 1 :]:
                totals = np.convolve(totals, other)
            earned = [
                totals[(seat + 1 - held) % players :: players].sum() for held in range(top + 1)
            ]
            assert solution["values"][seat] == pytest.approx(np.dot(earned, mixes[seat]), abs=1e-9)
            assert max(earned) - solution["values"][seat] < 1e-6


@st.composite
def bimatrices(draw):
    rows, columns = draw(st.integers(1, 5)), draw(st.integers(1, 5))
    grid = st.lists(
        st.lists(st.integers(-3, 3), min_size=columns, max_size=columns),
        min_size=rows,
        max_size=rows,
    )
    return draw(grid), draw(st.none() | grid)


@settings(max_examples=80)
@given(bimatrices())
def test_matrix_games_reach_an_equilibrium_even_when_degenerate(tables):
    solution = solve({"name": "matrix", "payoffs": tables[0], "column_payoffs": tables[1]})
    first = np.array(tables[0])
    second = -first if tables[1] is None else np.array(tables[1])
    row, column = map(np.array, solution["strategies"])
    assert solution["values"] == pytest.approx([row @ first @ column, row @ second @ column])
    assert (first @ column).max() - row @ first @ column < 1e-6
    assert (row @ second).max() - row @ second @ column < 1e-6


def test_a_users_game_of_three_is_solved():
    mixes = solve({"name": str(ROOT / "configs" / "lowest_unique.py")})["strategies"]
    earned = np.zeros(4)
    for moves in product(range(4), repeat=3):
        unique = [move for move in moves if moves.count(move) == 1]
        earned[moves[0]] += (
            (moves[0] == min(unique, default=-1)) * mixes[1][moves[1]] * mixes[2][moves[2]]
        )
    assert earned.max() - earned @ mixes[0] < 1e-6


@pytest.mark.parametrize(("players", "stones"), [(2, 1), (2, 4), (3, 2), (3, 3), (4, 5), (7, 6)])
@pytest.mark.parametrize("calls", ["assigned", "chosen"])
def test_nash_with_enough_stones_scores_exactly_its_share_against_anyone(players, stones, calls):
    game = game_of({"name": "multiples", "players": players, "max_stones": stones, "calls": calls})
    others = ["markov", "cycle", "fixed", "copycat", "hedge", "biased"][: players - 1]
    scores = play(game, [*others, "nash"], rounds=20, matches=3)
    assert np.allclose(scores.score, 1 / players, rtol=0, atol=1e-12)
    assert scores.neutralised.all()


def test_nash_takes_the_most_valuable_number_left():
    table = {"name": "multiples", "players": 5, "max_stones": 1}
    worth = np.array(solve(table)["values"])
    assert np.ptp(worth) > 0.1
    match = play(game_of(table | {"calls": "chosen"}), ["nash"] * 5, rounds=5, matches=1).replays[0]
    for number, calls in enumerate(match["calls"]):
        assert np.allclose(worth[np.roll(calls, -number) - 1], np.sort(worth)[::-1])


@pytest.mark.parametrize("form", [*STONES, *OTHERS])
def test_nash_earns_the_stated_values(form):
    game = game_of(FORMS[form])
    solution = arena.equilibrium(game).solution(200)
    scores = play(game, ["nash"] * game.players, 300, 40, seed=5)
    assert solution.exact and all(map(agrees, scores.score, solution.values))


@pytest.mark.parametrize("form", ["duel", "duel-chosen"])
@pytest.mark.parametrize("opponent", ["random", "markov", "fictitious-play", "cycle"])
def test_nash_holds_the_duels_value_from_either_seat(form, opponent):
    game, values = game_of(FORMS[form]), solve(FORMS[form])["values"]
    assert play(game, ["nash", opponent], 30, 600).score[0].mean() > values[0] - 0.015
    assert play(game, [opponent, "nash"], 30, 600).score[1].mean() > values[1] - 0.015


def test_nash_spends_its_mana_before_the_match_ends():
    game = game_of(FORMS["assigned"] | {"magic": {"mana": [4, 0], "refill": 9}})
    assert (play(game, ["nash", "random"], rounds=2).score[0] == 1).all()


def test_an_estimate_agrees_with_the_exact_odds(monkeypatch):
    monkeypatch.setattr("arena.solvers.dice.MAX_STATES", 0)
    solution = solve({"name": "even-minus-odd"}, rounds=20)
    assert abs(solution["values"][0] - 0.571302) < 2 * solution["errors"][0] < 0.01


def test_a_game_is_solved_once_a_tournament(monkeypatch):
    solves, solve = [], registry._solve
    monkeypatch.setattr(registry, "_solve", lambda game: solves.append(1) or solve(game))
    monkeypatch.setattr("arena.matches.batches.MAX_MATCHES", 3)
    config = {"game": {"name": "multiples"}, "rounds": 2, "agents": ["nash", "markov", "cycle"]}
    assert arena.run(config, jobs=1, quiet=True).standings[0]["matches"] == 30
    assert len(solves) == 1
