"""What an agent returns, and what happens when it is wrong."""

import copy
import pickle
from collections import Counter
from enum import IntEnum
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from arena import Agent, BatchAgent
from arena.engine.seeds import Match, Streams, match_keys
from tests.helpers import MULTIPLES, PENNIES, agrees, batch_of, game_of, play, score

GAME = game_of(MULTIPLES)


def answering(answer):
    return type("Answering", (Agent,), {"act": lambda self, view: answer})


class Liar(int):
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = lambda self, other: True
    __hash__ = __index__ = __int__ = lambda self: 1


class Unprintable:
    def __repr__(self):
        raise RuntimeError


@pytest.mark.parametrize(
    "one",
    [1, np.int64(1), True, 1.0, np.float32(1), np.True_, np.array(1), IntEnum("E", "A").A,
     {1: 0.2}, {np.int8(1): 5, 0: 0}, {1.0: Fraction(1, 3)}, Counter([1, 1])],
    ids=repr,
)  # fmt: skip
def test_every_way_to_say_one(one):
    scores = play(GAME, [answering(one), "fixed", "fixed"], rounds=3, matches=2)
    assert (scores.replays["moves"][..., 0] == 1).all()
    assert (scores.score[0] == 1).all()


@pytest.mark.parametrize(
    ("answer", "shown"),
    [(-2, "-2"), (99, "99"), ("1", "'1'"), (None, "None"), (1.5, "1.5"), (Liar(99), "99"),
     (Liar(1), "subclass of int"), ({}, "{}"), ({1: float("nan")}, "nan"), ({1: 2, 0: -1}, "-1"),
     ({1: 0}, "above 0"), ({1: float("inf")}, "inf"), ({99: 1}, "99"), ({1: "1"}, "numbers"),
     ({Liar(99): 1}, "99"), ([1], "[1]"), (np.array([1, 0]), "array"), (10**400, "1000"),
     (Unprintable(), "Unprintable")],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_an_illegal_answer_forfeits_and_says_what_came_and_what_was_legal(answer, shown):
    batch = batch_of(GAME, [answering(answer), "fixed", "fixed"], rounds=5, matches=2)
    scores = score(batch)
    assert scores.forfeited.tolist() == [[True] * 2, [False] * 2, [False] * 2]
    assert not scores.score[0].any() and not scores.raw_score[0].any()
    line = batch.seated["0"].faults[0].partition("\n")[0]
    assert shown in line and "legal: 0, 1, 2, 3" in line


@pytest.mark.parametrize(
    "act",
    [
        lambda view: np.full(view.rows, 4),
        lambda view: np.full(view.rows, 0.5),
        lambda view: np.zeros(view.rows + 1),
        lambda view: np.full((view.rows, 4), np.nan),
        lambda view: np.tile([2, -1, 0, 0], (view.rows, 1)),
        lambda view: None,
        lambda view: view.calls.__setitem__(0, 1) or view.legal,
        lambda view: setattr(view, "round", 1) or view.legal,
    ],
)
def test_a_batch_agent_forfeits_likewise(act):
    cls = type("Faulty", (BatchAgent,), {"act": lambda self, view: act(view)})
    scores = play(GAME, ["fixed", cls, "fixed"], rounds=3, matches=3)
    assert scores.forfeited.tolist() == [[False] * 3, [True] * 3, [False] * 3]


def test_a_mix_may_not_weigh_a_number_that_is_taken():
    class Greedy(BatchAgent):
        def act(self, view):
            return view.legal

        def call(self, view):
            return view.legal | (np.arange(4) == 1)

    first = type("First", (Agent,), {"act": lambda *_: 0, "call": lambda self, view: view.legal[0]})
    scores = play(game_of(MULTIPLES | {"calls": "chosen"}), [first, Greedy, first], rounds=1)
    assert scores.forfeited[1].all()
    assert (np.sort(scores.replays["calls"]) == [1, 2, 3]).all()


def test_a_forfeit_is_for_that_match_only_and_a_uniform_stand_in_finishes_it():
    class Moody(Agent):
        def act(self, view):
            if view.round == 1 and self.rng.random() < 0.5:
                raise ValueError("no")
            return 1

    scores = play(GAME, [Moody, "fixed", "fixed"], rounds=11, matches=400)
    gone = scores.forfeited[0]
    assert agrees(gone, 0.5)
    assert (scores.score[0] == ~gone).all()
    # The stand-in's 0 to 3 stones name number 2 once in four, and number 3 twice.
    assert np.allclose(scores.score[1:, gone].T, [10 / 11 / 4, 10 / 11 / 2])


@pytest.mark.parametrize(
    "change",
    [
        "view.seat = 1",
        "view.extra = 1",
        "view.calls[0] = 2",
        "view.legal.append(9)",
        "view.history.clear()",
        "view.history.append(1)",
        "view.history[0] = 1",
        "del view.history[0]",
        "view.history[0].moves[1] = 3",
        "view.history[0].points = ()",
        "object.__setattr__(view.history[0], 'moves', ())",
    ],
)
def test_changing_a_view_is_an_error_that_nobody_else_sees(change):
    seen = []

    class Vandal(Agent):
        def act(self, view):
            if view.history:
                exec(change)
            return 1

    class Witness(Agent):
        def act(self, view):
            seen.append((view.calls, [past.moves for past in view.history]))
            return 2

    scores = play(GAME, [Vandal, Witness, "fixed"], rounds=2, matches=1)
    assert scores.forfeited[:, 0].tolist() == [True, False, False]
    assert seen[-1] == ((1, 2, 3), [(1, 2, 0)])


@pytest.mark.parametrize("seat", range(3))
def test_each_seat_sees_the_moves_the_right_way_round(seat):
    class Checker(Agent):
        def act(self, view):
            assert (view.seat, view.players, view.rounds) == (seat, 3, 3)
            assert len(view.history) == view.round
            for past in copy.deepcopy(view).history:
                assert past.moves == (0, 1, 2) and past.points == (0, 0, 1)
            assert pickle.loads(pickle.dumps(view)) == view
            return seat

    agents = [Checker if other == seat else ("fixed", {"move": other}) for other in range(3)]
    assert not play(GAME, agents, rounds=3).forfeited.any()


def test_a_matrix_is_shown_from_each_seats_own_side():
    tables = {}

    class Reader(Agent):
        def act(self, view):
            tables[view.seat] = view.payoffs, view.legal
            return 0

    play(game_of({"name": "matrix", "payoffs": [[1, 2, 3], [4, 5, 6]]}), [Reader] * 2, 1, 1)
    assert tables[0] == (((1, 2, 3), (4, 5, 6)), (0, 1))
    assert tables[1] == (((-1, -4), (-2, -5), (-3, -6)), (0, 1, 2))


def test_each_match_gets_its_own_instance_params_and_generator():
    draws = []

    class Keeper(Agent):
        def __init__(self, notes):  # no super().__init__()
            draws.append(self.rng.random())
            self.notes = notes

        def act(self, view):
            self.notes.append(1)
            return int(len(self.notes) != view.round + 1)

    scores = play(game_of(PENNIES), [(Keeper, {"notes": []})] * 2, rounds=5, matches=10)
    assert not scores.replays["moves"].any() and not scores.forfeited.any()
    assert len(set(draws)) == 20


@given(st.lists(st.integers(0, 9), min_size=4, max_size=4).filter(any))
def test_a_mix_is_drawn_in_proportion_and_scored_by_its_expectation(weights):
    chances = np.array(weights) / sum(weights)
    scores = play(GAME, [("biased", {"weights": weights}), "fixed", "fixed"], rounds=2, matches=500)
    drawn = np.bincount(scores.replays["moves"][..., 0].ravel(), minlength=4)
    assert (np.abs(drawn - 1000 * chances) <= 4.5 * np.sqrt(1000 * chances * (1 - chances))).all()
    assert np.allclose(scores.score.T, [chances[1], chances[2], chances[0] + chances[3]])


def test_streams_are_splitmix64():
    stream = Streams(np.array([1234567], np.uint64))
    # The reference implementation's first outputs for this seed.
    for word in (6457827717110365317, 3203168211198807973, 9817491932198370423):
        assert stream.uniform()[0] == (word >> 11) / 2**53


def test_seats_draw_independently():
    keys = match_keys(1, [Match(("a", "b"), number) for number in range(20_000)])
    first, second = (Streams(keys.draws).uniform() * 6).astype(int)
    assert chisquare(np.bincount(6 * first + second)).pvalue > 0.001
    assert len({*keys.chance, *keys.draws.ravel(), *keys.agents.ravel()}) == 5 * 20_000


@pytest.mark.parametrize("weight", [1e308, 5e-324, 1e-301])
def test_weights_at_the_ends_of_the_floats_are_an_even_mix(weight):
    class Batched(BatchAgent):
        def act(self, view):
            return np.tile([weight, weight, 0, 0], (view.rows, 1))

    usual = play(GAME, [answering({0: 1, 1: 1}), "fixed", "fixed"])
    for agent in (answering({0: weight, 1: weight}), Batched):
        scores = play(GAME, [agent, "fixed", "fixed"])
        assert not scores.forfeited.any() and scores.replays.tobytes() == usual.replays.tobytes()
