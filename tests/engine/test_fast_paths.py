"""The quick ways to seat plain agents give the same bytes as the plain way."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena import Agent, Cast
from arena.engine import finished
from arena.engine.players import plain
from arena.engine.players.answers import read_choice, read_mix
from arena.engine.players.bulk_answers import Legal, read_in_bulk
from tests.forms import FORMS
from tests.helpers import MULTIPLES, PENNIES, batch_of, game_of, play, score


class Moody(Agent):
    """Answers by all that it sees, in a form that changes by the round, and sometimes fails."""

    def choose(self, view):
        if self.rng.random() < 0.004:
            return 1 / 0 if self.rng.random() < 0.5 else 99
        choice = view.legal[len(repr(view)) * (1 + view.round) % len(view.legal)]
        if choice is None or isinstance(choice, Cast):
            return choice
        forms = [choice, np.int64(choice), {choice: 0.5}, {view.legal[0]: 1} | {choice: 2}]
        return choice == 1 if view.round == 4 and choice < 2 else forms[view.round % 4]

    act = call = cast = choose


def played(game):
    batch = batch_of(game, [Moody] * game.players, rounds=8, matches=6)
    scores = score(batch)
    faults = [entrant.faults for entrant in batch.seated.values()]
    return scores.replays.tobytes(), scores.score.tobytes(), faults


@pytest.mark.parametrize("form", FORMS)
def test_every_game_goes_the_same_without_them(form, monkeypatch):
    game = game_of(FORMS[form])
    quick = played(game)
    monkeypatch.setattr(plain, "read_in_bulk", lambda *_: None)
    # A round's hash then never fits, and its number is looked up by all of its bytes.
    luck = np.random.default_rng(0)
    monkeypatch.setattr(
        finished.BatchCodes,
        "_hash",
        lambda self, *_: luck.integers(2**64, size=len(self._wanted), dtype=np.uint64),
    )
    assert played(game) == quick


@pytest.mark.parametrize("most", [3, finished.MAX_CODES])
@pytest.mark.parametrize("table", [MULTIPLES, {"name": "evens-and-odds", "players": 4}])
def test_every_history_holds_the_rounds_that_were_played(table, most, monkeypatch):
    monkeypatch.setattr(finished, "MAX_CODES", most)
    histories = []

    class Keeper(Agent):
        def act(self, view):
            if not view.round:
                histories.append(view.history)
            return self.rng.choice(view.legal)

    game = game_of(table)
    replays = play(game, [Keeper] + ["random"] * (game.players - 1), 30, 200).replays
    for field in ("moves", "points"):
        told = [[getattr(past, field) for past in history] for history in histories]
        assert np.allclose(told, replays[field][:, :-1])


@pytest.mark.parametrize("start", [0, 1, 2, 7])
def test_a_view_that_is_kept_stays_in_its_round(start):
    kept = []

    class Keeper(Agent):
        def act(self, view):
            ordinary = pickle.loads(pickle.dumps(view))
            assert view == ordinary == copy.copy(view) and tuple(view) == tuple(ordinary)
            assert view._asdict()["round"] == view[-2] == view.round == len(view.history)
            assert (
                f"round={view.round}," in repr(view) and view._replace(seat=5).round == view.round
            )
            if view.round >= start and self.rng.random() < 0.2:
                kept.append((view, view.round))
            return 0

    assert not play(game_of(PENNIES), [Keeper, "random"], rounds=12).forfeited.any()
    assert kept and all(view.round == view[-2] == round for view, round in kept)
    assert all(len(view.history) == 11 for view, _ in kept)


KEYS = st.sampled_from([0, 1, 2, True, np.int64(1)]) | st.sampled_from([3, -1, 256, 1.0, "1", None])
WEIGHTS = st.sampled_from([0.25, 1.5, 2, 0]) | st.sampled_from(
    [-1, -0.5, np.nan, np.inf, 2**40, 10**400, np.float64(2), True, "1", None]
)


@given(
    st.lists(KEYS | st.dictionaries(KEYS, WEIGHTS, max_size=2), min_size=1, max_size=2),
    st.sampled_from([(0, 1, 2), (0, 1), (1,)]),
)
def test_answers_read_in_bulk_are_those_read_singly(answers, legal):
    mask = np.tile(np.isin(range(3), legal), (len(answers), 1))
    mask[0, 0], first = True, {0: 0} | {number: number for number in legal}
    bulk = read_in_bulk(answers, Legal.of(mask))
    if bulk is None:
        return
    allowed = [first, {number: number for number in legal}]
    for answer, row, numbers in zip(answers, bulk, allowed, strict=False):
        if isinstance(answer, dict):
            assert row.tolist() == read_mix(answer, numbers, 3)
        else:
            choice = read_choice(answer, numbers)
            assert row.tolist() == (choice if bulk.ndim == 1 else np.eye(3)[choice].tolist())


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ([True, 2, np.bool_(False)], [1, 2, 0]),
        ([{0: 0.5, 2: 1.5}, {1: 2.0, 0: 1.0}], [[0.5, 0, 1.5], [1, 2, 0]]),
        ([{0: 1, 2: 3}, {1: 2, 0: 1}], [[1, 0, 3], [1, 2, 0]]),
        ([{0: np.float64(2)}, 1, {1: 1, 2: 0.5}], [[2, 0, 0], [0, 1, 0], [0, 1, 0.5]]),
    ],
)
def test_the_usual_answers_are_read_in_bulk(answers, expected):
    legal = Legal.of(np.ones((len(answers), 3), bool))
    assert read_in_bulk(answers, legal).tolist() == expected
