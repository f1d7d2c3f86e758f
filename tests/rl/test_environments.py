"""The training environments, by their libraries' own checks and against real tournaments."""

import copy
import gc
import pickle
import threading
import warnings

import gymnasium
import numpy as np
import psutil
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test

import arena
from arena import Agent, InputError, rl
from arena.config.load import Config
from arena.engine.recorders import Replays
from arena.hosting.entrant import LEARNER
from arena.matches import session
from arena.matches.play import play_matches
from arena.rl.registry import GAMES
from tests.forms import FORMS
from tests.helpers import MULTIPLES, PENNIES, agent_file, alive, run, write

OWN_GAME = """
    import numpy as np
    from arena import Field, Game, Outcome
    class Cards(Game):
        players, moves, lowest = 2, 3, -1
        def play(self, state, dealer):
            cards = np.array([dealer.roll(100) for _ in range(2)])
            grid = np.ones((2, 3, dealer.matches)) * cards[0] / 7
            asked = np.arange(2)[:, None] == dealer.round % 2
            public = {"round": cards[0] > 50, "grid": grid}
            moves = dealer.ask("act", asked=asked, public=public, private={"card": cards}).chosen
            return state, Outcome(moves, np.sign(moves - 1.0), {"cards": cards - 50})
        def describe_fields(self):
            return [Field("card", 0, 99)]
"""
CONDITIONS = {"opening": 1, "noise": 0.3, "end_chance": 0.2}


def config_of(form, **settings):
    table = {"name": write("cards.py", OWN_GAME)} if form == "cards" else FORMS[form]
    return {"game": table, "rounds": 3, "agents": ["random"]} | settings


@pytest.mark.parametrize("form", [*FORMS, "cards"])
def test_the_libraries_own_checks_pass(form, capsys):
    config = config_of(form, rounds=1 if "chips" in FORMS.get(form, ()) else 2)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # their advice, such as to avoid Dict spaces
        check_env(rl.env(config), skip_render_check=True)
        api_test(rl.aec_env(config), num_cycles=30)
        parallel_api_test(rl.parallel_env(config), num_cycles=30)
        seed_test(lambda: rl.aec_env(config), num_cycles=10)
        parallel_seed_test(lambda: rl.parallel_env(config), num_cycles=10)
    assert "Passed API test" in capsys.readouterr().out


def policy(observation, mask):
    """It depends on every number of the observation, and is now and then illegal."""
    number = int(1e4 * abs(observation @ np.sin(np.arange(len(observation)))))
    return number % len(mask) if number % 3 == 0 else np.flatnonzero(mask)[number % mask.sum()]


class Submitted(Agent):
    seen = None

    def act(self, view):
        Submitted.seen.append(observation := rl.encode(view, 2))
        return rl.decode(view, policy(observation, rl.action_mask(view)))

    call = cast = act


@pytest.fixture
def sessions(monkeypatch):
    """The set-up, entrants and matches of each session that is started."""
    started = []

    def spy(*arguments):
        started.append(arguments[:3])
        return session.Session(*arguments)

    monkeypatch.setattr("arena.rl.episodes.Session", spy)
    return started


def as_a_plain_agent(setup, entrants, matches):
    """The points by seat and match, if `Submitted` takes the learner's seats."""
    Submitted.seen = []
    (mine,) = Config({"game": PENNIES}).agents(Submitted)
    replays = Replays(range(len(matches)))
    assert not play_matches(setup, {**entrants, LEARNER: mine}, matches, [replays]).logs
    scored = slice(setup.conditions.opening, None)
    return np.array([each["points"][scored].sum(axis=0) for each in replays.rounds.values()]).T


@pytest.mark.parametrize("conditions", [{}, CONDITIONS], ids=["plain", "noisy"])
@pytest.mark.parametrize("form", [*FORMS, "cards"])
def test_a_submitted_policy_sees_and_scores_what_it_did_in_training(form, conditions, sessions):
    env = rl.env(config_of(form, rounds=4, **conditions), window=2)
    observation, info = env.reset(seed=3)
    seen, total, done = [], 0, False
    while not done:
        assert env.observation_space.contains(observation)
        seen.append(observation)
        observation, reward, done, _, info = env.step(policy(observation, info["action_mask"]))
        total += reward
    points = as_a_plain_agent(*sessions[0])
    assert total == pytest.approx(points[sessions[0][2][0].seating.index(LEARNER), 0], abs=1e-6)
    if form != "dice":  # there nobody is asked
        assert np.array_equal(seen, Submitted.seen)


@pytest.mark.parametrize("form", ["caller", "magic-elimination", "reroll", "cards"])
def test_each_row_of_a_vector_env_is_a_match_of_its_own(form, sessions):
    env = rl.vector_env(config_of(form, rounds=4, **CONDITIONS), 12, window=2)
    observations, info = env.reset(seed=1)
    totals, ended, waited = np.zeros(12), np.zeros(12, bool), False
    while not ended.any():
        waited |= not info["asked"].all()
        actions = [*map(policy, observations, info["action_mask"])]
        observations, rewards, ended, _, info = env.step(actions)
        totals += rewards
    seats = [match.seating.index(LEARNER) for match in sessions[0][2]]
    assert ended.all() and waited and len(set(seats)) > 1
    assert totals == pytest.approx(as_a_plain_agent(*sessions[0])[seats, range(12)], abs=1e-6)
    _, rewards, ended, _, _ = env.step(np.zeros(12, int))
    assert len(sessions) == 2 and not ended.any() and not rewards.any()


@pytest.mark.parametrize("form", ["ordered-elimination", "duel", "reroll", "oblong"])
def test_both_kinds_of_pettingzoo_environment_play_the_engines_match(form, sessions):
    turns, together = (make(config_of(form), window=2) for make in (rl.aec_env, rl.parallel_env))
    turns.reset(seed=2)
    by_turns, at_once = (dict.fromkeys(turns.agents, 0) for _ in range(2))
    for agent in turns.agent_iter():
        seen, reward, ended, *_ = turns.last()
        by_turns[agent] += reward
        turns.step(None if ended else policy(*seen.values()))
    observations, _ = together.reset(seed=2)
    while together.agents:
        actions = {agent: policy(*seen.values()) for agent, seen in observations.items()}
        observations, rewards, *_ = together.step(actions)
        at_once = {agent: at_once[agent] + rewards[agent] for agent in rewards}
    points = as_a_plain_agent(*sessions[0])[:, 0]
    assert [*by_turns.values()] == [*at_once.values()] == pytest.approx(points)


def test_the_layout_is_as_the_manual_promises():
    view = arena.view_after({"game": PENNIES, "rounds": 4}, [(1, 0)], seat=1)
    method, seat, clock, playing, calls = [0, 1], [0, 1], [0.25], [1, 1], [0, 1, 0, 0, 0, 1]
    last = [1, *playing, *calls, *[1, 0, 0, 1], *[0, 1]]
    assert (
        rl.encode(view, 2).tolist() == [*method, *seat, *clock, *playing, *calls, *last] + [0] * 15
    )

    def act(view):
        vector = rl.encode(view, 0)
        sizes = np.ravel(view.grid) / (1 + np.ravel(view.grid))
        card = [*(np.arange(16) == view.card), view.card / (1 + view.card)]
        assert vector[4:] == pytest.approx(np.array([view.round_, *sizes, *card]), abs=1e-6)
        return 0

    assert run([act, "random"], {"name": write("cards.py", OWN_GAME)}).faults == []


def test_an_illegal_action_plays_the_first_legal_one():
    env = rl.env({"game": FORMS["oblong"], "rounds": 3}, "fixed", seat=0)
    assert env.reset()[1]["action_mask"].tolist() == [1, 1, 0]
    steps = [env.step(action) for action in (2, -7, 1)]
    assert [(step[1], step[4]["illegal"]) for step in steps] == [(1, True), (1, True), (0, False)]
    with pytest.raises(InputError, match="Call reset"):
        env.step(0)
    env.reset()
    with pytest.raises(InputError, match="a whole number"):
        env.step(0.5)


def test_dropping_or_resetting_midway_leaves_no_thread_or_process():
    config = {"game": MULTIPLES, "agents": [agent_file("bot.py"), "markov"]}
    gc.collect()
    threads, others = threading.active_count(), psutil.Process().children(recursive=True)
    for make in (rl.env, lambda config: rl.vector_env(config, 3), rl.aec_env, rl.parallel_env):
        env = make(config)
        for _ in range(3):
            env.reset()
        assert threads < threading.active_count() <= threads + 2
        children = set(psutil.Process().children(recursive=True)) - set(others)
        del env
        assert threading.active_count() == threads
        assert not [each for each in children if alive(each) and each.cwd() != "/"]


def test_an_isolated_policy_needs_numpy_alone_and_shares_no_state():
    source = """
        import sys
        from arena.rl import encode
        def act(view):
            assert "gymnasium" not in sys.modules
            return int(encode(view).sum()) % 2
    """
    results = run([write("policy.py", source), "cycle"], out="out")
    assert results.faults == [] and "state" not in str(results)


def test_gymnasium_makes_the_bundled_games():
    assert set(GAMES) >= {"EvensAndOdds", "Multiples", "EvenMinusOdd"}
    for name in GAMES:
        with gymnasium.make(f"arena/{name}-v0", opponents="random") as env:
            _, info = env.reset(seed=0)
            assert env.step(env.action_space.sample(info["action_mask"]))[4]["illegal"] is False
    many = gymnasium.make_vec("arena/Multiples-v0", 5, opponents=["markov"], seat=1)
    assert many.reset()[0].shape == (5, *many.single_observation_space.shape)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, "no opponent"),
        ({"opponents": "markow"}, "markov"),
        ({"seat": 2, "opponents": "nash"}, "seat"),
    ],
)
def test_bad_arguments_are_named(arguments, words):
    with pytest.raises(InputError, match=words):
        rl.env({"game": PENNIES}, **arguments)


def rewards_of(env):
    """Return what a seeded match pays for always taking action 1."""
    env.reset(seed=5)
    if hasattr(env, "agent_iter"):
        return [(env.last()[1], env.step(1)) for _ in range(9)]
    if hasattr(env, "agents"):
        return [env.step(dict.fromkeys(env.agents, 1))[1] for _ in range(9)]
    return [np.sum(env.step(np.ones(env.action_space.shape, int))[1]) for _ in range(9)]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize(
    ("kind", "arguments"),
    [("env", ("cycle", 1)), ("vector_env", (3, "cycle", 1)), ("aec_env", ()), ("parallel_env", ())],
)
def test_an_environment_is_copied_by_its_arguments(kind, arguments, clone):
    env = getattr(rl, kind)({"game": MULTIPLES, "rounds": 12}, *arguments, window=2)
    wanted, twin = rewards_of(env), clone(env)
    env.close()
    assert rewards_of(twin) == wanted
    spaces = "observation_spaces" if hasattr(env, "agents") else "observation_space"
    assert getattr(twin, spaces) == getattr(env, spaces)


def test_make_vec_takes_a_render_mode_of_none():
    env = gymnasium.make_vec("arena/Multiples-v0", 2, opponents="cycle", render_mode=None)
    assert len(env.reset(seed=0)[0]) == 2 and env.render_mode is None
