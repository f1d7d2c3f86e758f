"""What every house agent must do, and what each simple one is meant to play."""

import ast
import re
from functools import cache

import numpy as np
import pytest

import arena
from arena.hosting.installed import registry
from tests.forms import FORMS
from tests.helpers import MULTIPLES, PENNIES, ROOT, game_of, play

HOUSE = list(registry("arena.agents"))
LEARNERS = ["fictitious-play", "regret-matching", "hedge", "markov"]


@cache
def game_for(form):
    """Shared, so that each is solved once."""
    return game_of(FORMS[form])


@pytest.mark.parametrize("name", HOUSE)
class TestEveryAgent:
    def test_is_batched_and_described(self, name):
        cls = registry("arena.agents")[name].load()
        assert issubclass(cls, arena.BatchAgent) and cls.__doc__

    @pytest.mark.parametrize("form", FORMS)
    def test_plays_legally_and_the_same_in_any_batch(self, name, form):
        game = game_for(form)
        for agents in (
            [name] + ["random"] * (game.players - 1),
            ["cycle"] + [name] * (game.players - 1),
        ):
            among_others = play(game, agents, rounds=8, matches=33)
            alone = play(game, agents, rounds=8, matches=[20])
            assert among_others.replays.size and not among_others.forfeited.any()
            assert among_others.score[:, 20].tobytes() == alone.score[:, 0].tobytes()
            assert among_others.replays[20].tobytes() == alone.replays[0].tobytes()


def test_house_agents_import_only_the_public_api():
    imported = [
        (node.module, alias.name)
        for path in (ROOT / "agents").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and not node.level and node.module.startswith("arena")
        for alias in node.names
    ]
    for path in (ROOT / "agents").rglob("*.py"):
        assert not re.search(r"(?m)^\s*import arena\.", path.read_text("utf-8")), path
    assert imported and set(imported) <= {("arena", name) for name in arena.__all__}


def test_house_agents_read_only_what_the_manual_describes():
    ours = {"view", "last", "game", "magic", "policy", "solver"}
    read = {
        node.attr
        for path in (ROOT / "agents").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Attribute) and ast.unparse(node.value).split(".")[-1] in ours
    }
    manual = (ROOT / "docs" / "agent-reference.md").read_text("utf-8")
    described = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", manual))))
    assert "payoffs" in read and read - described == set()


def moves(agent, opponent, game=PENNIES, rounds=6):
    others = [opponent] * (game_of(game).players - 1)
    return play(game_of(game), [agent, *others], rounds, 1).replays["moves"][0, :, 0].tolist()


def test_cycle():
    assert moves("cycle", "fixed", MULTIPLES) == [0, 1, 2, 3, 0, 1]
    assert moves(("cycle", {"moves": [3, 3, 1]}), "fixed", MULTIPLES) == [3, 3, 1, 3, 3, 1]


def test_copycat():
    assert moves("copycat", "cycle", MULTIPLES) == [0, 0, 1, 2, 3, 0]


def test_win_stay_lose_shift():
    assert moves("win-stay-lose-shift", "fixed") == [0, 1, 1, 1, 1, 1]
    dilemma = {"name": "matrix", "payoffs": [[3, 0], [5, 1]], "column_payoffs": [[3, 5], [0, 1]]}
    assert moves("win-stay-lose-shift", "fixed", dilemma) == [0] * 6
    assert moves("win-stay-lose-shift", ("fixed", {"move": 1}), dilemma) == [0, 1] * 3


def test_biased():
    scores = play(game_of(MULTIPLES), [("biased", {"move": 1, "chance": 0.4}), "fixed", "fixed"])
    assert np.allclose(scores.score.T, [0.4, 0.2, 0.4])


def test_hedge_weighs_by_the_exponential_of_past_earnings():
    curve = play(game_of(PENNIES), [("hedge", {"rate": 0.5}), "fixed"], rounds=5).curve[:, 0, 0]
    assert np.allclose(curve, 1 / (1 + np.exp(-0.5 * np.arange(5))))


def test_markov_needs_an_order_as_long_as_the_pattern():
    pattern = ("cycle", {"moves": [0, 0, 1, 1]})
    short, long = (play(game_of(PENNIES), [("markov", {"order": n}), pattern], 100) for n in (1, 2))
    assert short.curve[-10:, 0].mean() <= 0.5 and long.curve[-10:, 0].mean() == 1


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("form", ["caller", "multiples", "ordered-points", "morra"])
def test_learners_punish_a_fixed_move_whatever_their_call(name, form):
    game = game_for(form)
    scores = play(game, [name] + [("fixed", {"move": 1})] * (game.players - 1), 100, 5)
    assert scores.curve[-1, 0].min() > 0.98 * game.payoffs[0].max()


@pytest.mark.parametrize("name", [*LEARNERS, "mentalist"])
def test_learners_beat_a_player_who_never_casts(name):
    never = ("biased", {"weights": [1, 1]})
    assert play(game_of(PENNIES | {"magic": {}}), [name, never], 60, 60).score[0].mean() > 0.6


def test_spells_help_at_a_table_of_three():
    agents = ["fictitious-play", ("biased", {"weights": [1, 1, 1, 0]}), "fixed"]
    # One player who makes every remainder equally likely holds everyone to 1/3, but for magic.
    assert play(game_of(MULTIPLES | {"magic": {}}), agents, 60, 60).score[0].mean() > 0.5
