"""A solution is called exact only if it is, for every seat and for the game as it is played."""

from dataclasses import replace

import numpy as np
import pytest

import arena
from arena import Game
from arena.games.dice import EvenMinusOdd
from arena.games.evens_and_odds import EvensAndOdds
from arena.games.matrix import Matrix
from arena.games.multiples import Multiples
from arena.solvers import equilibrium
from arena.solvers.policy import Policy
from tests.helpers import play, run


@pytest.mark.parametrize("scales", [(1e6, 1e-3), (1e-3, 1e6), (1e11, 1e-9), (1e-9, 1e-9)])
@pytest.mark.parametrize("seed", range(4))
def test_an_equilibrium_holds_on_each_seats_own_scale(scales, seed):
    first, second = np.random.default_rng(seed).integers(0, 10, (2, 3, 3))
    game = Matrix((first * scales[0]).tolist(), (second * scales[1]).tolist())
    solution = equilibrium(game).solution(1)
    row, column = map(np.array, solution.strategies)
    assert solution.exact
    assert (first @ column).max() - row @ first @ column < 1e-5
    assert (row @ second).max() - row @ second @ column < 1e-5


def test_a_small_stake_beside_large_points_is_no_constant_sum():
    assert Matrix([[1e12, 1e12]], [[0, 1e-6]]).total is None
    assert Matrix([[1e6 + 0.1, 1e6 + 0.7]], [[0.9, 0.3]]).total == pytest.approx(1e6 + 1)


class Ones(Game):
    players = moves = 2

    def points(self, moves):
        return moves


class Taxed:
    def play(self, state, dealer):
        state, outcome = super().play(state, dealer)
        return state, replace(outcome, points=0.9 * outcome.points)


@pytest.mark.parametrize(
    ("base", "arguments", "total"),
    [
        (Ones, (), 2),
        (Matrix, ([[1.0]], [[1.0]]), 2),
        (Multiples, (), 1),
        (EvensAndOdds, (), 1),
        (EvenMinusOdd, (2, 1), 1),
    ],
)
def test_a_game_with_its_own_play_is_never_called_exact(base, arguments, total):
    game = type("Changed", (Taxed, base), {})(*arguments)
    solution = equilibrium(game).solution(2)
    assert not solution.exact and sum(solution.values) == pytest.approx(0.9 * total)
    assert game._highest is None
    worded = type("Worded", (base,), {"describe": lambda self: "The same game."})(*arguments)
    assert equilibrium(worded).solution(2).exact and worded._highest == 1


def test_a_bundled_game_with_another_rule_is_never_called_exact():
    class Doubled(Multiples):
        def settle(self, state, wanted, remainder):
            return state, 2.0 * (wanted == remainder)

    solution = equilibrium(Doubled()).solution(2)
    assert not solution.exact and sum(solution.values) == pytest.approx(2)


def test_the_score_is_what_play_gives():
    game = type("Changed", (Taxed, Ones), {})()
    assert np.allclose(play(game, ["nash", "nash"], 4, 2).score, 0.9)


def test_a_game_that_no_solver_takes_is_known_to_be_played_at_random():
    class Turns(Game):
        players = moves = 2

        def play(self, state, dealer):
            moves = dealer.ask("act").chosen
            return state, arena.Outcome(moves, 1.0 * moves)

    games = [Turns(), Ones(), EvenMinusOdd(2, 1)]
    assert [type(equilibrium(game)) is Policy for game in games] == [True, False, False]


def test_a_rare_loss_below_the_score_of_a_forfeit_is_refused():
    class Cliff(arena.Game):
        players, moves = 2, 2

        def play(self, state, dealer):
            moves = dealer.ask("act").chosen
            return state, arena.Outcome(moves, moves - 99.0 * (dealer.round == 10))

    with pytest.raises(arena.InputError, match="a forfeit at 0 would pay"):
        run(["random", "cycle"], {"name": Cliff})
