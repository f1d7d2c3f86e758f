import numpy as np
import pytest

from tests.helpers import MULTIPLES, PENNIES, game_of, play

MORRA = {"name": "matrix", "payoffs": [[-2, 3], [3, -4]]}


def chances_of_winning(theirs, ours):
    """Shannon's rules for the side that wants an odd total, one round at a time."""
    memory, chances = {}, [0.5, 0.5]
    won = [a != b for a, b in zip(theirs, ours, strict=True)]
    for now in range(2, len(theirs)):
        situation = (won[now - 2], theirs[now - 2] == theirs[now - 1], won[now - 1])
        before = memory.setdefault(situation, [])
        same = theirs[now] == theirs[now - 1]
        sure = len(before) >= 2 and before[-1] == before[-2]
        chances.append(float(before[-1] == same) if sure else 0.5)
        before.append(same)
    return chances


def test_follows_shannons_rules():
    irregular = ("cycle", {"moves": [0, 0, 0, 0, 0, 1, 0, 1, 0, 1, 0, 1, 1, 0, 0, 0, 0, 1, 1, 1]})
    scores = play(game_of(PENNIES), ["shannon", irregular], rounds=20, matches=50)
    assert set(scores.curve[:, 0].ravel()) == {0, 0.5, 1}
    for match, moves in enumerate(scores.replays["moves"]):
        expected = chances_of_winning(moves[:, 1], moves[:, 0])
        assert np.allclose(scores.curve[:, 0, match], expected)


@pytest.mark.parametrize("opponent", ["fixed", "cycle", "win-stay-lose-shift"])
def test_reads_simple_habits(opponent):
    assert play(game_of(PENNIES), ["shannon", opponent], 200).curve[-1, 0].min() == 1


def test_reads_steps_in_games_with_more_plays():
    agents = ["shannon", ("cycle", {"moves": [0, 1, 2]}), "fixed"]
    assert play(game_of(MULTIPLES), agents, 200).curve[-1, 0].min() == 1


def test_plays_the_solvers_mix_until_it_has_a_read():
    assert np.allclose(play(game_of(MORRA), ["shannon", "fixed"], rounds=3).score[0], 1 / 12)
