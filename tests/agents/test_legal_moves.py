"""House agents keep to the legal moves, however a game chooses them."""

import numpy as np
import pytest

from arena import Game, Outcome
from tests.agents.test_house import HOUSE
from tests.helpers import play


class Masked(Game):
    """Higher moves pay more. `mask` gives the legal ones, (moves, players, matches)."""

    moves = 4

    def __init__(self, players, mask):
        self.players, self.mask = players, mask

    def play(self, state, dealer):
        legal = self.mask(self, dealer)
        moves = dealer.ask("act", asked=legal.any(axis=0), legal=legal).chosen
        return state, Outcome(moves, moves / 3)


class MaskedWithPoints(Masked):
    def points(self, moves):
        return moves / 3


def only(*moves):
    return lambda game, dealer: np.isin(np.arange(4), moves)[:, None, None]


def by_chance(game, dealer):
    """Any set of moves. A seat that has none sits the round out."""
    sets = np.array([dealer.roll(16) for _ in range(game.players)])
    return sets >> np.arange(4)[:, None, None] & 1 == 1


@pytest.mark.parametrize("name", HOUSE)
@pytest.mark.parametrize("kind", [Masked, MaskedWithPoints])
def test_no_house_agent_forfeits_and_the_batch_changes_nothing(name, kind):
    for players, mask in [(2, only(1, 2, 3)), (2, only(0, 2)), (2, by_chance), (3, by_chance)]:
        game = kind(players, mask)
        together, alone = (play(game, [name] * players, 16, matches) for matches in (6, [4]))
        assert not together.forfeited.any()
        assert together.replays[4].tobytes() == alone.replays[0].tobytes()


def moves(name, mask):
    return play(Masked(2, mask), [name] * 2, 5, 1).replays["moves"][0, :, 0].tolist()


def test_the_simple_agents_go_through_the_legal_moves_in_order():
    assert moves("cycle", only(1, 3)) == [1, 3, 1, 3, 1]
    assert moves("fixed", only(1, 3)) == [1] * 5
    assert moves("win-stay-lose-shift", only(1, 3)) == [1, 3, 3, 3, 3]


def test_a_winning_move_is_kept_when_others_become_legal():
    def widening(game, dealer):
        return only(*range(max(0, 2 - dealer.round), 4))(game, dealer)

    assert moves("win-stay-lose-shift", widening) == [2] * 5
