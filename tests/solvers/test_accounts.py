"""What `arena solve` says, what is played past the exact methods, and what is kept."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import arena
from arena.solvers import crowd_search, duel
from arena.solvers.zero_sum import value_for_row
from tests import plain_rules
from tests.helpers import by_name, command, config_file, game_of, play, run
from tests.solvers.plain_reply import Stones

EVENS, MULTIPLES = {"name": "evens-and-odds"}, {"name": "multiples"}
REROLL = {"name": "even-minus-odd", "reroll": True}
TAMPER = {"mana": 4, "refill": 4, "spells": ["tamper"]}
FINALS = EVENS | {"players": 3, "max_stones": 1, "magic": TAMPER | {"mana": 2, "refill": 2}}

ONE_MAGE = FINALS | {"magic": TAMPER | {"mana": [2, 0, 0], "refill": 2}}


def values(table, noise=0.0):
    game = arena.config.load.Config({"game": table, "noise": noise}).rules.game
    return arena.equilibrium(game).solution(200).values


def said(table):
    return command("solve", config_file([], table)).out


@pytest.mark.parametrize(
    ("table", "noise", "expected"),
    [
        (FINALS, 0, [0.184704] * 3),
        (EVENS | {"players": 3, "calls": "ordered"}, 0, [1 / 4, 1 / 4, 1 / 6]),
        (REROLL | {"players": 3}, 0, [0.462862, 0.328491, 0.208647]),
        (REROLL | {"players": 3, "wins": "fewest"}, 0, [0.315908, 0.331293, 0.352798]),
        (
            EVENS | {"calls": "assigned", "max_stones": 2, "magic": {"mana": [4, 2]}},
            0.1,
            [0.564730, 0.435270],
        ),
        (EVENS | {"magic": {"mana": 15}}, 0, [0.5, 0.5]),
    ],
)
def test_published_values(table, noise, expected):
    assert values(table, noise) == pytest.approx(expected, abs=6e-7)


def test_the_mix_for_morra_allows_for_noise():
    solution = arena.solve(
        {"game": {"name": "matrix", "payoffs": [[-2, 3], [3, -4]]}, "noise": 0.1}
    )
    assert 0.9 * solution["strategies"][0][0] + 0.05 == pytest.approx(7 / 12)


def test_enough_stones_need_no_spell():
    text = said(MULTIPLES | {"max_stones": 2, "magic": {"mana": 1, "refill": 1}})
    assert "Solved exactly" in text and "Nobody is favoured" in text and "ability: 0," in text


def test_values_and_mixes_agree_where_the_path_ends_in_sure_hands():
    solution = arena.solve({"game": MULTIPLES | {"players": 5, "max_stones": 1}})
    assert sorted(np.round(solution["values"], 9)) == [0, 0, 0, 0.5, 0.5]
    assert {*np.round(solution["strategies"], 9).ravel()} == {0, 0.5, 1}


def test_nobody_is_named_where_equilibria_favour_different_seats():
    table = MULTIPLES | {"players": 5, "max_stones": 2}
    text = said(table)
    assert "differ in who is favoured" in text and "Favoured:" not in text
    assert arena.solve({"game": table})["ensured"] == [0] * 5
    assert "Favoured: seat 0, seat 1." in said(EVENS | {"players": 3, "calls": "ordered"})


def test_a_games_name_serves_as_a_config():
    shown = json.loads(command("solve", "Multiples", "--json").out)
    assert shown["values"] + shown["ensured"] == pytest.approx([1 / 3] * 6)
    assert "evens-and-odds" in command("solve", "evens&odds").err
    assert "has no defaults" in command("solve", "matrix").err
    assert (shown["exploitability_is_lower_bound"], shown["exact"]) == (False, True)


def test_a_fixed_caller_always_calls():
    class Odds(arena.Agent):
        def call(self, view):
            return 1

        def act(self, view):
            return 0

    match = play(game_of(EVENS | {"caller": 1}), [Odds, Odds], rounds=4, matches=1).replays[0]
    assert match["calls"].tolist() == [[0, 1]] * 4
    assert "caller is for two" in command("solve", config_file([], FINALS | {"caller": 0})).err


def test_what_a_seat_ensures_in_one_round_of_magic_for_three():
    """The whole matrix of one seat against the other two, from the plain rules."""
    costs = {"plant": 1, "merge": 1}
    table = MULTIPLES | {"max_stones": 2, "magic": {"mana": [1, 1, 0], "refill": 1}}
    table["magic"]["spells"] = [*costs]
    pairs = [
        [(h, c) for h in range(3) for c in plain_rules.affordable(mana, range(3), 2, 3, costs)]
        for mana in (1, 1, 0)
    ]
    totals = np.array(
        [
            [
                [sum(plain_rules.counted(*zip(a, b, c, strict=True))) for c in pairs[2]]
                for b in pairs[1]
            ]
            for a in pairs[0]
        ]
    )
    wins = [np.moveaxis(totals % 3 == (seat + 1) % 3, seat, 0) * 1.0 for seat in range(3)]
    expected = [value_for_row(each.reshape(len(each), -1)) for each in wins]
    assert arena.solve({"game": table})["ensured"] == pytest.approx(expected, abs=1e-6)
    assert max(expected) > 0.1


def test_what_the_last_caller_of_three_ensures():
    """It is alone or in a final half of the time. If it is out, the other two take one round."""
    ensured = arena.solve({"game": EVENS | {"players": 3, "calls": "ordered"}})["ensured"]
    assert ensured[2] == pytest.approx((1 / 4) / 1.5)


def test_two_rollers_against_one_leave_it_less_than_the_equilibrium():
    solution = arena.solve({"game": REROLL | {"players": 3, "chips": 3}})
    assert all(np.less(solution["ensured"], solution["values"]))


@pytest.mark.parametrize(
    "table", [EVENS | {"max_stones": 1, "magic": TAMPER}, ONE_MAGE], ids=["duel", "finals"]
)
def test_the_fallback_uses_its_spells_and_its_exploitability_is_measured(table, monkeypatch):
    monkeypatch.setattr(duel, "MAX_STAGES", 0)
    monkeypatch.setattr(crowd_search, "MAX_FINALS", 0)
    monkeypatch.setattr("arena.solvers.fallbacks.SMALL_REFILL", 2)
    monkeypatch.setattr("arena.solvers.policy.affordable_size", lambda *_: (4, 30))
    solution, (gain, _) = arena.solve({"game": table, "rounds": 4}), Stones(table).gain_and_values()
    assert not solution["exact"] and not solution["exploitability_is_lower_bound"]
    assert solution["exploitability"] == pytest.approx(gain, abs=1e-6) and gain < 0.2
    results = run(["nash", "fixed", "random"], table)
    assert "nash is approximate" in repr(results) and by_name(results)["nash"]["rank"] == 1


@pytest.mark.parametrize(
    "table",
    [
        EVENS | {"max_stones": 90, "magic": {"mana": 10**6, "refill": 10**6, "spells": ["split"]}},
        EVENS | {"players": 9, "max_stones": 1, "magic": TAMPER},
        MULTIPLES | {"players": 7, "max_stones": 1, "magic": {"mana": 1}},
        REROLL | {"players": 7},
    ],
)
def test_what_is_far_too_large_falls_back_on_sensible_play(table):
    game = game_of(table)
    middle = game.players // 2
    agents = ["nash" if seat == middle else "random" for seat in range(game.players)]
    scores = play(game, agents, rounds=10, matches=200)
    assert not arena.equilibrium(game).exact and not scores.forfeited.any()
    assert scores.score[middle].mean() > 0.9 * scores.score.mean()
    assert not getattr(game, "magic", None) or scores.replays["casts"][..., middle].any()


def test_an_estimate_for_a_large_crowd_plays_whole_bouts():
    """Magic only decides who wins a final, so a bout takes as long as without it."""
    table = EVENS | {"players": 30, "max_stones": 1}
    estimate = arena.equilibrium(game_of(table | {"magic": TAMPER})).solution(200)
    assert sum(estimate.values) == pytest.approx(sum(values(table)), rel=0.15)
    assert min(estimate.errors) > 0


def test_a_lower_bound_is_marked_as_one():
    table = {"name": str(Path(__file__).parents[1] / "golden" / "jackpot.py")}
    solution = arena.solve({"game": table, "rounds": 5})
    assert solution["exploitability_is_lower_bound"] and solution["ensured"] is None
    assert "Exploitability: at least" in said(table)


def test_a_slow_solution_is_found_once_and_kept_with_the_result(monkeypatch):
    searches, search = [], crowd_search.search
    monkeypatch.setattr(crowd_search, "search", lambda game: searches.append(1) or search(game))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: Path("here"))
    run(["nash", "markov", "random"], FINALS, out="out")
    arena.match("nash", "random", "random", config={"game": FINALS}, rounds=2)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: Path("elsewhere"))
    run(["nash", "markov", "random", "cycle"], FINALS, out="out")
    assert arena.replay("out", "nash").agrees and len(searches) == 1
    (file,) = Path("here").iterdir()
    assert all(array.dtype.kind in "if" for array in np.load(file, allow_pickle=False).values())
    file.write_bytes(file.read_bytes()[:-40])
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: Path("here"))
    arena.match("nash", "random", "random", config={"game": FINALS}, rounds=2)
    assert len(searches) == 2


@pytest.mark.parametrize(
    ("table", "noise", "again"),
    [
        ({"name": "matrix", "payoffs": [[-2, 3], [3, -4]]}, 0.1, {"nash", "shannon"}),
        (EVENS, 0.1, set()),
        (EVENS | {"max_stones": 2}, 0.1, {"nash", "shannon"}),
        (REROLL | {"chips": 2}, 0, set()),
        (REROLL | {"chips": 2, "players": 3}, 0, {"nash", "shannon", "markov"}),
    ],
)
def test_only_those_whose_play_changed_play_again(table, noise, again, monkeypatch):
    """The first run stands for one from before the solvers were revised."""
    agents, settings = ["nash", "shannon", "markov", "random"], {"noise": noise, "rounds": 3}
    with monkeypatch.context() as patch:
        patch.setattr("arena.tournament.runner.with_solver_edition", lambda entrants, _: entrants)
        run(agents, table, out="out", **settings)
    run(agents, table, out="out", **settings)
    with closing(sqlite3.connect("out/matches.sqlite")) as database:
        assert {
            n for (n,) in database.execute("SELECT name FROM entrants WHERE NOT current")
        } == again
