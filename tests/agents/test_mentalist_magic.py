"""Mentalist in magic for three or more."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

from arena import BatchAgent, Cast, Spell
from arena.games.magic import MagicOptions
from arena.games.multiples import Multiples
from arena_agents.mentalist import Mentalist
from arena_agents.mentalist.mana_prices import ManaPrices
from arena_agents.mentalist.spell_effects import spell_effects
from tests.helpers import MULTIPLES, game_of, play


def with_magic(**magic):
    return game_of(MULTIPLES | {"magic": magic})


class Planter(BatchAgent):
    """Holds 0 to 2 stones at random, and plants as many more as make its hand count 3."""

    def act(self, view):
        return view.legal & (np.arange(view.game.moves) < 3)

    def cast(self, view):
        casts, pairs = view.game.options["cast"], zip(view.seat, view.move, strict=True)
        return np.array([casts.index(Cast("plant", seat, 3 - held)) for seat, held in pairs])


def test_forecasts_a_hand_and_its_spell_together():
    # Its hand and its spell are each a fair draw, and mentalist has no mana to overrule them.
    game = with_magic(mana=[0, 5, 0], spells=["plant"])
    assert play(game, [Mentalist, Planter, "fixed"], 60, 6).curve[-5:, 0].mean() > 0.95


class Mixes(BatchAgent):
    """Takes `mixes` in turn."""

    def __init__(self, mixes):
        self.mixes = mixes

    def act(self, view):
        return np.tile(self.mixes[view.round % len(self.mixes)], (view.rows, 1))


def test_keeps_its_mana_for_the_round_that_needs_it():
    # It can tamper once in two rounds, and so make sure of that round. Doing so at once wins
    # (1 + 1/3) / 2 = 0.67 a round. Waiting for the wild hand wins (0.8 + 1) / 2 = 0.9.
    wobbly = (Mixes, {"mixes": [[0.8, 0.2, 0, 0], [0, 0, 1.0, 0]]})
    wild = (Mixes, {"mixes": [[0, 0, 0, 1.0], [1 / 3, 1 / 3, 1 / 3, 0]]})
    game = with_magic(mana=[2, 0, 0], refill=2, spells=["tamper"])
    assert play(game, [Mentalist, wobbly, wild], 120, 12).curve[-10:, 0].mean() > 0.72


def test_mana_is_priced_as_the_best_use_of_it():
    cost, chances, refill = np.array([0, 1, 2]), np.array([0.3, 0.4, 0.9]), 3
    prices = ManaPrices(SimpleNamespace(magic=SimpleNamespace(cost=cost, refill=refill)), rows=1)
    view = SimpleNamespace(rounds=1000, rows=1, mana=np.array([3]), own=lambda mana: mana)
    for view.round in range(300):
        prices.learn(view, chances[:, None])

    def best(mana):
        plans = map(list, product(range(3), repeat=refill - 1))
        return max(chances[plan].sum() for plan in plans if cost[plan].sum() <= mana)

    view.round = 0
    expected = [best(3) - best(3 - spent) for spent in cost]
    assert prices.prices(view)[:, 0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    "magic",
    [
        {"refill": 1},
        {"refill": 1000, "mana": 1_000_000, "costs": {"tamper": 400_000}},
        {"mana": [0, 1, 9], "costs": {"plant": 0}},
    ],
)
def test_casts_only_what_it_can_pay_for(magic):
    scores = play(with_magic(**magic), [Mentalist, Mentalist, "random"], 12, 4)
    assert not scores.forfeited.any() and scores.replays["casts"][..., :2].any()


def test_a_spell_that_reaches_other_hands_is_not_tabled():
    class Steal(Spell):
        def apply(self, hands, casts):
            return np.where(casts.hit, 0, hands) + (casts.target >= 0)

    game = Multiples(3, 3, magic=MagicOptions(spells={"steal": Steal()}))
    assert spell_effects(game) is None and spell_effects(with_magic()) is not None
    assert play(game, [Mentalist, "fixed", "fixed"], 20, 2).curve[-1, 0].min() == 1
