"""The house agent `pattern`, and the draws that all challengers meet."""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pytest

import arena
from arena.store.read import open_stored
from arena.studies.replay import kept_rounds
from tests.agents.test_house import game_for
from tests.forms import FORMS
from tests.helpers import MULTIPLES, agent_file, by_name, game_of, play, run, write

KINDS = ["cycle", "shifting", "neighbour", "result", "last-two"]
PANEL = [{"use": "pattern", "name": kind, "params": {"kind": kind}} for kind in KINDS[:3]]
ROUNDS = 600


def matches_of(kind):
    agents = [("pattern", {"kind": kind}), "random", "random"]
    replays = play(game_of(MULTIPLES), agents, ROUNDS, matches=30).replays
    return [*zip(replays["moves"], replays["points"], strict=True)]


def fit(situations, moves):
    """Return the share of `moves` that are the commonest in their situation."""
    seen = defaultdict(Counter)
    for situation, move in zip(situations, moves, strict=True):
        seen[situation][move] += 1
    return sum(max(each.values()) for each in seen.values()) / len(moves)


def cycle_fit(moves):
    return max(fit(np.arange(len(moves)) % length, moves) for length in range(3, 10))


FITS = {
    "cycle": lambda m, _: cycle_fit(m[:, 0]),
    "shifting": lambda m, _: (cycle_fit(m[:200, 0]) + cycle_fit(m[400:, 0])) / 2,
    "neighbour": lambda m, _: max(fit(m[:-1, seat], m[1:, 0]) for seat in (1, 2)),
    "result": lambda m, points: fit(zip(m[:-1, 0], points[:-1, 0], strict=True), m[1:, 0]),
    "last-two": lambda m, _: fit(zip(m[:-2, 0], m[1:-1, 0], strict=True), m[2:, 0]),
}


@pytest.mark.parametrize("kind", KINDS)
def test_it_keeps_to_a_habit_of_its_kind_which_differs_by_match(kind):
    matches = matches_of(kind)
    # One move in 20 is a slip, and one slip in four is the habit's move anyway.
    assert np.mean([FITS[kind](*match) for match in matches]) == pytest.approx(0.9625, abs=0.007)
    assert {np.bincount(moves[:, 0]).argmax() for moves, _ in matches} == {0, 1, 2, 3}


def test_a_shifting_cycle_does_not_last_the_match():
    assert np.mean([cycle_fit(moves[:, 0]) for moves, _ in matches_of("shifting")]) < 0.8


@pytest.mark.parametrize("form", FORMS)
def test_every_kind_plays_legally_and_the_same_in_any_batch(form):
    game = game_for(form)
    for kind in KINDS[1:]:
        agents = [("pattern", {"kind": kind})] * game.players
        among_others, alone = (play(game, agents, 6, matches) for matches in (5, [3]))
        assert not among_others.forfeited.any()
        assert among_others.replays[3].tobytes() == alone.replays[0].tobytes()


def test_an_unknown_kind_is_refused():
    with pytest.raises(arena.InputError, match="neighbour"):
        run([{"use": "pattern", "params": {"kind": "neighbor"}}, "fixed"])


@pytest.mark.parametrize("players", [2, 3, 4])
def test_challengers_with_the_same_code_score_the_same_whatever_their_names(players):
    names, game = ["ann", "max", "zoe"], MULTIPLES | {"players": players}
    agents = [*PANEL, "random", *({"use": "markov", "name": name} for name in names)]

    def scores(seed):
        rows = by_name(run(agents, game, challengers=names, seed=seed))
        return [rows[name]["raw_score"] for name in names]

    first = scores(seed=1)
    assert first == pytest.approx([first[0]] * 3, abs=1e-12)
    assert scores(seed=2)[0] != pytest.approx(first[0], abs=1e-12)


def test_a_late_challenger_meets_the_same_draws_and_its_matches_replay():
    settings = {"challengers": "submissions", "out": "out", "end_chance": 0.05, "trust": True}
    act = "return self.rng.choice(view.legal)"
    agent_file("class/ann.py", act)
    run(["class", *PANEL], MULTIPLES, **settings)
    agent_file("class/zoe.py", act)
    rows = by_name(run(["class", *PANEL], MULTIPLES, **settings))
    assert rows["ann"]["raw_score"] == pytest.approx(rows["zoe"]["raw_score"], abs=1e-12)
    again = arena.replay("out", "zoe", worst=True, trust=True)
    assert again.agrees and not again.remarks
    with open_stored(Path("out/matches.sqlite")) as stored:
        assert kept_rounds(stored, again)


def test_a_submitted_batch_agent_gets_a_seed_for_each_row():
    source = """
        from arena import BatchAgent

        class Seeded(BatchAgent):
            def start(self, view):
                assert len(set(view.seeds.tolist())) == view.rows
                self.move = view.seeds % 2

            def act(self, view):
                return self.move
    """
    results = run([write("seeded.py", source), "fixed"])
    assert not results.excluded and not by_name(results)["seeded"]["forfeits"]
