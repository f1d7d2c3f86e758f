"""What every game must do, and that ours agree with a plain restatement of the rules."""

import pickle
from collections import defaultdict, deque

import numpy as np
import pytest

from arena import Agent
from arena.engine.players.player import Player
from arena.hosting.installed import registry
from tests import plain_rules
from tests.forms import DICE, FORMS, STONES
from tests.helpers import agrees, batch_of, game_of, play, score

GENERAL = {"seat", "players", "round", "rounds", "legal", "history"}


def test_every_registered_game_has_a_form_here():
    assert registry("arena.games").keys() <= {table["name"] for table in FORMS.values()}


@pytest.mark.parametrize("table", FORMS.values(), ids=FORMS)
class TestEveryGame:
    def test_points_keep_to_the_stated_bounds(self, table):
        game = game_of(table)
        scores = play(game, ["random"] * game.players)
        points = scores.replays["points"]
        assert not scores.forfeited.any()
        assert points.min() == game.lowest
        assert game.total is None or np.allclose(points.sum(axis=2), game.total)
        assert game.describe()

    def test_a_match_goes_the_same_in_any_batch_and_process(self, table):
        game = game_of(table)
        among_others = play(game, ["random"] * game.players, rounds=15, matches=150)
        alone = play(pickle.loads(pickle.dumps(game)), ["random"] * game.players, 15, matches=[7])
        assert among_others.replays[7].tobytes() == alone.replays[0].tobytes()
        assert among_others.score[:, 7].tobytes() == alone.score[:, 0].tobytes()

    def test_score_and_raw_score_agree_in_the_mean(self, table):
        game = game_of(table)
        agents = ["markov", ("biased", {"move": 1}), "regret-matching", "hedge"][: game.players]
        scores = play(game, agents, rounds=12, matches=1500)
        assert all(agrees(gap, 0) for gap in scores.score - scores.raw_score)

    def test_a_seat_that_forfeits_gets_the_lowest_score_and_play_goes_on(self, table):
        class Broken(Agent):
            def act(self, view):
                raise RuntimeError

        game = game_of(table)
        scores = play(game, [Broken] + ["random"] * (game.players - 1), rounds=10)
        assert scores.forfeited[0].all() == bool(game.options)
        assert not scores.forfeited[1:].any()
        assert (scores.score[scores.forfeited] == game.lowest).all()
        assert np.allclose(scores.raw_score[1], scores.replays["points"][:, :, 1].mean(axis=1))


def recorded_play(game, rounds, matches):
    """A batch of random plain agents, and what each was asked and answered: logs[match][seat]."""
    instances = defaultdict(list)

    class Recorder(Agent):
        def __init__(self, seat):
            self.log = deque()
            instances[seat].append(self.log)

        def note(self, method, view):
            self.log.append(
                (method, view, len(view.history), choice := self.rng.choice(view.legal))
            )
            return choice

        def call(self, view):
            return self.note("call", view)

        def act(self, view):
            return self.note("act", view)

        def cast(self, view):
            return self.note("cast", view)

    batch = batch_of(game, [(Recorder, {"seat": s}) for s in range(game.players)], rounds, matches)
    return batch, list(zip(*instances.values(), strict=True))


def asker(game, logs):
    """Answers as the agents did, after checking that each saw what the rules say and no more."""

    def ask(seat, method, legal, fields):
        asked, view, known_rounds, choice = logs[seat].popleft()
        assert (asked, view.seat, known_rounds) == (method, seat, view.round)
        assert set(view.legal) == set(legal)
        hidden = GENERAL | game.constants(seat).keys()
        assert {k: v for k, v in view._asdict().items() if k not in hidden} == fields
        return choice

    return ask


@pytest.mark.parametrize("table", STONES.values(), ids=STONES)
def test_stones_agree_with_the_plain_rules(table):
    game = game_of(table)
    batch, logs = recorded_play(game, rounds=40, matches=25)
    for match, seats in zip(score(batch).replays, logs, strict=True):
        history = seats[0][0][1].history
        hands, points = zip(*plain_rules.stones_match(table, 40, asker(game, seats)), strict=True)
        assert match["moves"].tolist() == list(hands)
        assert np.allclose(match["points"], points)
        assert [list(past.moves) for past in history] == list(hands[:-1])
        assert not any(seats)


@pytest.mark.parametrize("table", DICE.values(), ids=DICE)
def test_dice_agree_with_the_plain_rules(table, monkeypatch):
    game = game_of(table)
    batch, logs = recorded_play(game, rounds=8, matches=25)
    throws, roll = [deque() for _ in logs], batch.roll

    def noted_roll(sides, matches):
        rolled = roll(sides, matches)
        for match, number in zip(matches, rolled, strict=True):
            throws[match].append(game.throws[:, number].tolist())
        return rolled

    monkeypatch.setattr(batch, "roll", noted_roll)
    for match, seats, thrown in zip(score(batch).replays, logs, throws, strict=True):
        for played in match:
            chips, points = plain_rules.dice_game(table, thrown.popleft, asker(game, seats))
            assert played["chips"].tolist() == chips
            assert np.allclose(played["points"], points)
        assert not thrown and not any(seats)


@pytest.mark.parametrize(
    ("form", "secret", "revealed"),
    [
        ("simultaneous-points", "call", ["call"]),
        ("magic-multiples", "act", ["act", "cast"]),
        ("magic-multiples", "cast", ["act", "cast"]),
        ("morra", "act", ["act"]),
    ],
)
def test_a_secret_changes_no_byte_that_another_seat_is_sent(form, secret, revealed):
    """`revealed` lists the questions that seat 1 is asked before the secret is out."""
    game = game_of(FORMS[form])

    def sent_to_seat_one(option):
        sent = []

        class Listener(Player):
            def submit(self, method, fields):
                sent.append((method, fields.records().tobytes()))
                super().submit(method, fields)

            def observe(self, last):
                sent.append(("round", last.records().tobytes()))

        keeper = type("Keeper", (Agent,), {"act": lambda self, view: 0})
        setattr(keeper, secret, lambda self, view: view.legal[option])
        batch = batch_of(game, [keeper] + ["fixed"] * (game.players - 1), rounds=2)
        listener = Listener()
        batch.seated["1"].player = listener
        list(batch.play())
        return sent

    first, second, known = sent_to_seat_one(0), sent_to_seat_one(1), len(revealed)
    assert [method for method, _ in first[:known]] == revealed
    assert first[:known] == second[:known]
    assert first[known] != second[known]


def test_a_hand_under_a_spell_stays_hidden_afterwards():
    def seen(held):
        views = []

        class Tamperer(Agent):
            def act(self, view):
                views.append(repr(view))
                return 0

            def cast(self, view):
                return next((c for c in view.legal if c == ("tamper", 1, 2)), None)

        table = STONES["assigned"] | {"magic": {"mana": 6}}
        play(game_of(table), [Tamperer, ("fixed", {"move": held})], rounds=3, matches=1)
        return views

    assert seen(0) == seen(1)
    assert "moves=(0, 2)" in seen(0)[-1]
