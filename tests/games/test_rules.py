"""Single rules, each on an example worked by hand."""

import numpy as np
import pytest

from arena import Agent, Cast, InputError
from tests.helpers import MULTIPLES, ROOT, agrees, game_of, play, run, write


def scripted(move=0, call=0, cast=None):
    methods = {"act": lambda *_: move, "call": lambda *_: call, "cast": lambda *_: cast}
    return type("Scripted", (Agent,), methods)


@pytest.mark.parametrize(
    ("dice", "faces", "value"),
    [
        ("even-minus-odd", [5, 4, 4, 3, 2, 2], 4),
        ("even-minus-odd", [6, 5, 3, 3, 1, 1], -7),
        ("white-minus-black", [6, 4, 3, 5, 2], 6),
    ],
)
def test_the_value_of_a_roll(dice, faces, value):
    assert game_of({"name": "even-minus-odd", "dice": dice}).value(np.array(faces)) == value


def test_every_seat_starts_equally_often():
    scores = play(game_of({"name": "even-minus-odd", "players": 3}), ["random"] * 3, 10, 1000)
    assert all(agrees((scores.replays["first"] == seat).ravel(), 1 / 3) for seat in range(3))


def test_players_who_never_let_the_centre_empty_are_stopped():
    game = game_of({"name": "even-minus-odd", "reroll": True, "chips": 300, "wins": "fewest"})
    staller = type("Staller", (Agent,), {"act": lambda self, view: int(view.roll > 0)})
    scores = play(game, [staller] * 2, rounds=1, matches=1)
    assert scores.replays["turns"].max() == 1000 + 2 * 600
    assert np.allclose(scores.score.sum(axis=0), 1)


@pytest.mark.parametrize(
    ("held", "casts", "counted"),
    [
        (3, [("tamper", 1)], 1),
        (3, [("tamper", 1), ("tamper", 1)], 1),
        (3, [("tamper", 1), ("tamper", 2)], 3),
        (3, [("tamper", 1), ("tamper", 1), ("tamper", 0)], 3),
        (3, [("plant", 2)], 5),
        (3, [("plant", 2), ("plant", 3)], 8),
        (3, [("split", 0)], 6),
        (3, [("split", 0), ("split", 0)], 6),
        (3, [("merge", 0), ("merge", 0)], 1),
        (0, [("merge", 0)], 0),
        (3, [("illusion", 0)], 0),
        (3, [("illusion", 2), ("illusion", 2)], 2),
        (3, [("illusion", 2), ("illusion", 1)], 3),
        (3, [("split", 0), ("plant", 1), ("tamper", 1)], 4),
        (0, [("merge", 0), ("plant", 3), ("split", 0)], 1),
        (1, [("illusion", 2), ("plant", 3), ("split", 0)], 2),
        (1, [("illusion", 2), ("illusion", 3), ("split", 0)], 2),
    ],
)
def test_spells_and_their_conflicts(held, casts, counted):
    aimed = [Cast(spell, 0, amount) for spell, amount in casts] + [None, None]
    agents = [scripted(held if seat == 0 else 1, cast=aimed[seat]) for seat in range(3)]
    scores = play(game_of(MULTIPLES | {"magic": {}}), agents, rounds=1, matches=1)
    assert scores.replays["moves"][0, 0].tolist() == [counted, 1, 1]
    assert scores.score[:, 0].argmax() == (counted + 2 - 1) % 3


def test_a_spell_that_cannot_be_paid_for_forfeits():
    game = game_of(MULTIPLES | {"magic": {}})
    agents = [scripted(cast=Cast("split", 1)), scripted(), scripted()]
    assert not play(game, agents, rounds=2).forfeited.any()
    assert play(game, agents, rounds=3).forfeited[0].all()


def test_a_bout_that_stalls_is_shared_and_an_unfinished_one_scores_nothing():
    scores = play(game_of({"name": "evens-and-odds", "players": 3}), [scripted()] * 3, 8, 1)
    assert np.allclose(scores.replays["points"][0, :, 0], [0, 0, 1 / 3, 0, 0, 1 / 3, 0, 0])


def test_a_users_spell_resolves_before_illusion():
    spells = ["illusion", str(ROOT / "configs" / "vanish.py")]
    game = game_of(MULTIPLES | {"magic": {"spells": spells}})
    casts = [Cast("vanish", 1), Cast("vanish", 0), Cast("illusion", 0, 3)]
    scores = play(game, [scripted(2, cast=cast) for cast in casts], rounds=1, matches=1)
    assert scores.replays["moves"][0, 0].tolist() == [3, 1, 2]


def spell_file(body):
    source = "from arena import Spell\nclass Odd(Spell):\n    def apply(self, hands, casts):\n"
    return MULTIPLES | {"magic": {"spells": [write("odd.py", f"{source}        {body}\n")]}}


def test_a_users_spell_that_scribbles_on_its_arguments_changes_only_hands():
    game = game_of(spell_file("casts.target[:] = casts.amount[:] = hands[:] = 2; return hands"))
    match = play(game, [scripted(cast=Cast("odd", 1)), scripted(), scripted()], 2, 1).replays[0]
    assert match["moves"].tolist() == [[2, 2, 2]] * 2
    assert match["mana"].tolist() == [[4, 4, 4], [3, 4, 4]]
    assert match["calls"].tolist() == [[1, 2, 3]] * 2
    assert game.options["cast"][match["casts"][1, 0]] == Cast("odd", 1)


@pytest.mark.parametrize(
    "body", ["return hands - 9", "return hands / 2", "return hands[0]", "pass"]
)
def test_a_spell_must_return_hands(body):
    with pytest.raises(InputError, match="'odd' must return the hands"):
        game_of(spell_file(body))


@pytest.mark.parametrize(
    ("points", "message"),
    [("1 / 0", "g.py line 5: ZeroDivisionError"), ("moves[0]", r"\(players, matches\)")],
)
def test_a_faulty_game_is_refused_with_its_line(points, message):
    source = "from arena import Game\nclass G(Game):\n    players = moves = 2\n"
    write("g.py", f"{source}    def points(self, moves):\n        return {points}\n")
    with pytest.raises(InputError, match=message):
        game_of({"name": "g.py"})


def test_a_users_game_with_state_chance_and_secrets_plays_on_two_workers():
    write(
        "guess.py",
        '''
        import numpy as np
        from arena import Game, Outcome

        class Guess(Game):
            """Seat 0 is shown a coin, and names it. Seat 1 must name it unseen."""
            players = moves = 2

            def start(self, matches):
                return np.zeros(matches, int)

            def play(self, heads, dealer):
                coin = dealer.roll(2)
                shown = np.stack([coin, np.full_like(coin, -1)])
                moves = dealer.ask("act", public={"heads": heads}, private={"coin": shown}).chosen
                return heads + coin, Outcome(moves, 1.0 * (moves == coin), {"fell": coin})
        ''',
    )

    class Reader(Agent):
        def act(self, view):
            assert view.heads == sum(past.fell for past in view.history)
            return max(view.coin, 0)

    results = run(
        [Reader, "random", "markov"], {"name": "guess.py"}, jobs=2, rounds=200, repetitions=20
    )
    assert results.standings[0]["agent"] == "Reader"
    assert results.standings[0]["score"] == pytest.approx(0.75, abs=0.02)


def test_a_game_in_which_a_forfeit_would_pay_is_refused():
    source = "from arena import Game\nclass G(Game):\n    players, moves = 9, 9\n"
    write("g.py", f"{source}    def points(self, moves):\n        return -moves\n")
    with pytest.raises(InputError, match="Set lowest"):
        game_of({"name": "g.py"})
