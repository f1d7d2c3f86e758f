"""Agents in Kaggle's form, and Axelrod's players."""

import textwrap
from importlib.util import find_spec
from itertools import product

import pytest

import arena
from arena.hosting.kaggle_agent import get_score
from tests.helpers import MULTIPLES, by_name, reasons, run, write

RPS = {"name": "matrix", "payoffs": [[0, -1, 1], [1, 0, -1], [-1, 1, 0]]}
DILEMMA = {"name": "matrix", "payoffs": [[3, 0], [5, 1]], "column_payoffs": [[3, 5], [0, 1]]}
COUNTS = """
seen = [0, 0, 0]
def beat_favourite(obs, conf):
    if obs.step:
        seen[obs.lastOpponentAction] += 1
    return (seen.index(max(seen)) + 1) % conf.signs
"""


def played(*agents, game=RPS, rounds=4):
    match = arena.match(*agents, config={"game": game, "rounds": rounds, "seed": 1}).as_dict()
    assert not match["faults"]
    return [tuple(each["moves"]) for each in match["rounds"]]


def test_a_kaggle_bot_is_shown_what_kaggle_shows_in_either_seat():
    source = """
        def agent(observation, configuration):
            step = observation["step"]
            assert (configuration.signs, configuration["episodeSteps"]) == (3, 4)
            assert observation.reward == step and type(observation.reward) is int
            assert getattr(observation, "lastOpponentAction", "none") == (0 if step else "none")
            return 1
    """
    write("bot.py", textwrap.dedent(source))
    assert played("bot.py", "fixed") == [(1, 0)] * 4 and played("fixed", "bot.py") == [(0, 1)] * 4


@pytest.mark.parametrize(
    "source",
    [
        "def rock(obs, conf): return 0\ndef scissors(obs, conf): return 2",
        "def mine(observation, configuration): return two()\ndef two(): return 2",
        "def f(o, c): return 2 if o.step == 0 else 2 + o.lastOpponentAction",
        "def agent(observation): return 2",
        "def act(observation, configuration): return 2",
        "agent = lambda obs, config: 2",
        "class Agent:\n    def __call__(self, obs, conf): return 2\nme = Agent()",
        "from kaggle_environments import make\n"
        "from kaggle_environments.envs.rps.utils import get_score\n"
        "def agent(a, b): return 1 + get_score(1, 0)\nmake('rps').run([agent, agent])",
    ],
)
def test_kaggles_form_plays_under_any_name(source):
    write("bot.py", source)
    assert played("bot.py", "fixed") == [(2, 0)] * 4
    assert arena.entries("bot.py")[0]["status"] == "ready"


def test_get_score_follows_the_rules():
    for mine, theirs in product(range(3), repeat=2):
        assert get_score(mine, theirs) == RPS["payoffs"][mine][theirs]


@pytest.mark.parametrize("as_file", [True, False])
def test_its_globals_start_afresh_in_every_match(as_file):
    names = {"__name__": "__main__"}
    exec(COUNTS, names)
    bot = str(write("bot.py", COUNTS)) if as_file else names["beat_favourite"]
    panel = [{"use": "fixed", "name": f"f{move}", "params": {"move": move}} for move in range(3)]
    results = run([{"use": bot, "name": "bot"}, *panel], RPS, rounds=10, challengers=["bot"])
    # Its first move is paper, and it wins every later round.
    assert by_name(results)["bot"]["raw_score"] == pytest.approx(0.9)
    assert names["seen"] == [0, 0, 0]


def test_in_another_game_it_is_told_what_to_do():
    results = run([str(write("bot.py", COUNTS)), "fixed", "random", "cycle"], MULTIPLES)
    assert "plays only matrix games" in reasons(results)["bot"]


def test_axelrods_players_play_as_in_axelrod():
    axelrod = pytest.importorskip("axelrod")
    names = "TitForTat", "Grudger", "Alternator", "BackStabber", "EvolvedLookerUp2_2_2", "Adaptive"
    players = [getattr(axelrod, name) for name in names]
    results = run([f"axelrod:{name}" for name in names], DILEMMA, rounds=30)
    for one, other in product(players, repeat=2):
        if one is not other:
            match = axelrod.Match((one(), other()), turns=30)
            match.play()
            ours = results.head_to_head[one.__name__][other.__name__]
            assert ours == pytest.approx(match.final_score_per_turn()[0])
    # Params are the player's own, and a random player follows the seed.
    cycler = {"use": axelrod.Cycler, "params": {"cycle": "CDD"}}
    assert played(cycler, "axelrod:TitForTat", game=DILEMMA) == [(0, 0), (1, 0), (1, 1), (0, 1)]
    first, again = (played(axelrod.Random, "fixed", game=DILEMMA, rounds=40) for _ in "ab")
    assert first == again and len({*first}) == 2
    with pytest.raises(arena.InputError, match="Did you mean 'TitForTat'"):
        played("axelrod:TitForTatt", "fixed", game=DILEMMA)
    results = run(["axelrod:TitForTat", "fixed", "random"], RPS)
    assert "two players with two moves" in reasons(results)["TitForTat"]


@pytest.mark.slow
def test_a_file_with_an_axelrod_player_plays_isolated():
    if not find_spec("axelrod"):
        pytest.skip("axelrod is not installed")
    source = """
        import axelrod as axl

        class Contrary(axl.Player):
            def strategy(self, opponent):
                return opponent.history[-1].flip() if opponent.history else axl.Action.C

        print(axl.Tournament([Contrary(), *axl.strategies]).play())
    """
    write("bot.py", textwrap.dedent(source))
    assert played("bot.py", "fixed", game=DILEMMA) == [(0, 0), (1, 0), (1, 0), (1, 0)]
