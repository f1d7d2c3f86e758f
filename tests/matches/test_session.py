"""Matches that pause for an outside seat."""

import gc
import random
import threading
from dataclasses import replace

import numpy as np
import psutil
import pytest

from arena import Agent, InputError
from arena.config.load import Config
from arena.engine.recorders import Replays, Scores
from arena.engine.seeds import Match
from arena.matches.play import play_matches
from arena.matches.session import Session
from tests.forms import FORMS
from tests.helpers import MULTIPLES, PENNIES, agent_file, run, wait_until


class LastLegal(Agent):
    def act(self, view):
        return view.legal[-1]

    call = cast = act


def prepared(table, agents, rounds=6):
    """A set-up, and the entrants by name."""
    config = Config({"game": table, "rounds": rounds, "agents": agents})
    return replace(config.setup, seed=5), {entrant.name: entrant for entrant in config.entrants()}


def against(agent, table=PENNIES, rounds=6):
    setup, entrants = prepared(table, [{"use": agent, "name": "other"}], rounds)
    others = ("other",) * (setup.game.open().players - 1)
    return Session(setup, entrants, [Match(("me", *others), 0)], "me")


@pytest.mark.parametrize("table", FORMS.values(), ids=FORMS)
def test_a_session_plays_the_same_matches_as_an_agent_in_that_seat(table):
    setup, entrants = prepared(table, [{"use": LastLegal, "name": "me"}, "random"])
    players = setup.game.open().players
    seatings = [("me", *["random"] * (players - 1)), ("random", *["me"] * (players - 1))]
    matches = [Match(seating, number) for seating in seatings for number in range(2)]
    play_matches(setup, entrants, matches, [replays := Replays(range(4))])
    del entrants["me"]
    with Session(setup, entrants, matches, "me") as session:
        rounds = (step := session.start()).rounds
        while step.question:
            legal = step.question.rows["legal"]
            step = session.answer(legal.shape[1] - 1 - legal[:, ::-1].argmax(axis=1))
            rounds += step.rounds
    assert [finished.number for finished in rounds] == list(range(6))
    for place, expected in replays.rounds.items():
        assert np.array_equal([r.outcome.moves[:, place] for r in rounds], expected["moves"])
        assert np.allclose([r.outcome.points[:, place] for r in rounds], expected["points"])


def test_the_others_moves_are_drawn_before_the_outside_seat_is_asked():
    with against("random", MULTIPLES, rounds=30) as session:
        step, seen = session.start(), set()
        while step.question:
            drawn = step.question.drawn[:, 0].tolist()
            step = session.answer(2)
            assert step.rounds[0].outcome.moves[:, 0].tolist() == [2, *drawn[1:]]
            seen.add(drawn[1])
    assert seen == {0, 1, 2, 3}


@pytest.mark.parametrize("wrong", [2, -1, 0.5, "1", [0, 1], None])
def test_an_illegal_answer_is_refused_without_a_forfeit(wrong):
    with against("fixed") as session:
        session.start()
        with pytest.raises(InputError):
            session.answer(wrong)
        step = session.answer(1)
    assert not step.faults and step.rounds[0].outcome.points[:, 0].tolist() == [1, 0]


@pytest.mark.parametrize("end", ["close", "drop"])
@pytest.mark.own_fork_server
def test_ending_a_session_midway_leaves_no_thread_or_process(end):
    def started():
        return {*threading.enumerate(), *psutil.Process().children(recursive=True)} - before

    before = set()
    before = started()
    session = against(agent_file("a.py"))
    session.start()
    assert len(started()) >= 3
    if end == "close":
        session.close()
        assert not started()
    del session
    gc.collect()
    wait_until(lambda: not started(), 10)


def test_a_paused_session_keeps_nobody_waiting_and_keeps_its_own_luck():
    class Wild(Agent):
        def act(self, view):
            return random.randrange(2)

    def moves(meanwhile):
        with against(Wild, rounds=12) as session:
            step, found = session.start(), []
            while step.question:
                meanwhile()
                step = session.answer(0)
                found.append(step.rounds[0].outcome.moves[1, 0])
        return found

    assert moves(lambda: run([Wild, "fixed"], rounds=2)) == moves(random.random)


def test_forced_moves_replace_the_answers_and_agents_see_them():
    setup, entrants = prepared(MULTIPLES, ["fixed", "copycat", "cycle"], rounds=4)
    seating, forced = ("copycat", "fixed", "cycle"), np.array([[-1, 3, -1], [-1, 2, 0]])
    matches = [Match(seating, 0, {"act": forced}), Match(seating, 1)]
    play_matches(setup, entrants, matches, [replays := Replays([0, 1])])
    assert replays.rounds[0]["moves"].tolist() == [[0, 3, 0], [3, 2, 0], [2, 0, 2], [0, 0, 3]]
    assert replays.rounds[1]["moves"][:, :2].tolist() == [[0, 0]] * 4


def test_entrants_that_share_a_name_for_seeding_share_their_luck():
    setup, entrants = prepared(PENNIES, [{"use": "random", "copies": 2}, "markov"], rounds=200)
    matches = [Match((name, "markov"), n) for name in ("random-1", "random-2") for n in range(3)]

    def alike():
        play_matches(setup, entrants, matches, [scores := Scores(2, 6, 200)])
        return np.array_equal(scores.raw_score[0, :3], scores.raw_score[0, 3:])

    assert not alike()
    entrants |= {n: replace(entrants[n], shares_luck=True) for n in ("random-1", "random-2")}
    assert alike()
