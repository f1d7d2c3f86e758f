"""The published values of the games: from the solvers, and by play through the engine."""

from functools import cache
from itertools import product

import numpy as np
import pytest

import arena
from arena import Agent, Cast
from arena.solvers.best_reply import best_reply
from tests import plain_rules
from tests.helpers import agrees, game_of, play

DUEL = {"name": "evens-and-odds", "calls": "assigned", "max_stones": 2}
REROLL = {"name": "even-minus-odd", "reroll": True}


def solve(table):
    return arena.solve({"game": table})


@pytest.mark.parametrize(
    ("players", "dice", "wins", "shares", "tie", "turns"),
    [
        (2, "even-minus-odd", "most", [0.571302, 0.428698], 0.058262, 5.232121),
        (3, "even-minus-odd", "most", [0.403021, 0.333742, 0.263237], 0.042610, 7.268538),
        (3, "even-minus-odd", "fewest", [0.278608, 0.320141, 0.401251], 0.064253, 7.268538),
        (2, "white-minus-black", "most", [0.591006, 0.408994], 0.092068, 6.176279),
        (3, "white-minus-black", "fewest", [0.256112, 0.323817, 0.420071], 0.068224, 8.882891),
    ],
)
def test_dice(players, dice, wins, shares, tie, turns):
    table = {"name": "even-minus-odd", "players": players, "dice": dice, "wins": wins}
    solution = solve(table)
    assert solution["values"] == pytest.approx(shares, abs=6e-7)
    assert (solution["tie"], solution["mean_turns"]) == pytest.approx((tie, turns), abs=6e-7)
    games = play(game_of(table), ["random"] * players, 20, 4000).replays.ravel()
    for place, share in enumerate(shares):
        seats = (games["first"] + place) % players
        assert agrees(games["points"][np.arange(len(games)), seats], share)
    assert agrees(games["points"].max(axis=1) < 1, tie)
    assert agrees(games["turns"], turns)


def first_players_points(agents):
    games = play(game_of(REROLL), agents, 20, 3000).replays.ravel()
    return games["points"][games["first"] == 0, 0]


def test_perfect_rerolls():
    solution = solve(REROLL)
    assert solution["values"][0] == pytest.approx(0.635459, abs=6e-7)
    assert solution["exploitability"] < 1e-9
    assert agrees(first_players_points(["nash", "nash"]), 0.635459)


def test_best_rerolls_against_a_player_who_never_rerolls():
    reply = best_reply(game_of(REROLL), 0, lambda _, __, asked: asked["legal"] * [1.0, 0.0])

    class Best(arena.BatchAgent):
        act = reply.enemy.act

    assert agrees(first_players_points([Best, "fixed"]), 0.775104)


@pytest.mark.parametrize(
    ("mana", "value"), [(4, 0.5), ([4, 2], 0.565107), ([2, 1], 0.566667), ([4, 0], 0.7)]
)
def test_magic_duel(mana, value):
    table = DUEL | {"magic": {"mana": mana}}
    solution = solve(table)
    assert solution["values"] == pytest.approx([value, 1 - value], abs=6e-7)
    assert solution["exploitability"] < 1e-9
    assert agrees(play(game_of(table), ["nash", "nash"], 25, 3000).score[0], value)


def test_best_reply_to_uniform_magic():
    """Worked out here from the plain rules, and then played against `random`."""

    def moves(mana):
        return list(
            product(range(3), plain_rules.affordable(mana, [0, 1], 2, 2, plain_rules.COSTS))
        )

    def cost(cast):
        return plain_rules.COSTS[cast[0]] if cast else 0

    @cache
    def wins(mine, theirs):
        return sum(plain_rules.counted([mine[0], theirs[0]], [mine[1], theirs[1]])) % 2

    @cache
    def best(left, own, other):
        if not left:
            return 0, None
        replies = moves(other)

        def worth(move):
            later = (best(left - 1, own - cost(move[1]), other - cost(r[1]))[0] for r in replies)
            return (sum(wins(move, reply) for reply in replies) + sum(later)) / len(replies)

        return max(((worth(move), move) for move in moves(own)), key=lambda pair: pair[0])

    class Best(Agent):
        def act(self, view):
            stones, self.spell = best(5 - view.round % 5, *view.mana)[1]
            return stones

        def cast(self, view):
            return self.spell and Cast(*self.spell)

    assert best(5, 4, 4)[0] / 5 == pytest.approx(0.733946, abs=6e-7)
    assert agrees(play(game_of(DUEL | {"magic": {}}), [Best, "random"], 50, 500).score[0], 0.733946)


def test_morra():
    table = {"name": "matrix", "payoffs": [[-2, 3], [3, -4]]}
    solution = solve(table)
    assert solution["values"] == pytest.approx([1 / 12, -1 / 12])
    assert np.allclose(solution["strategies"], [[7 / 12, 5 / 12]] * 2)
    scores = play(game_of(table), ["nash", "markov"], 50, 2000)
    assert np.allclose(scores.score[0], 1 / 12) and agrees(scores.raw_score[0], 1 / 12)
