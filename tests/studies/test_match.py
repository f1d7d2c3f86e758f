"""One match in full view, and what an author's own tests and code can use."""

import json
import subprocess
from pathlib import Path

import pytest

import arena
from arena import Agent, InputError
from tests.forms import FORMS, STONES
from tests.helpers import (
    ARENA,
    MULTIPLES,
    PENNIES,
    agent_file,
    by_name,
    command,
    config_file,
    game_of,
    run,
    write,
)

TALKER = "print('thinking in', view.round)\nreturn {1: 3, 2: 1}"


def holds(view, stones=0):
    return stones


@pytest.mark.parametrize("trust", [[], ["--trust"]])
def test_a_round_shows_hands_sum_winner_mix_and_prints(trust):
    config = config_file([{"use": "fixed", "name": "two", "params": {"move": 2}}], MULTIPLES)
    line = ["match", agent_file("me.py", TALKER), "two", "fixed", "--config", config, *trust]
    shown = json.loads(command(*line, "--rounds", 4, "--json").out)
    blocks = command(*line, "--rounds", 4).out.split("\nRound ")[1:]
    assert shown["agents"] == ["me", "two", "fixed"] and len(blocks) == len(shown["rounds"]) == 4
    # One stone makes 3, which is seat 2's number. Two make 4, which is seat 0's.
    assert shown["scores"] == pytest.approx([0.25, 0, 0.75])
    for number, (block, played) in enumerate(zip(blocks, shown["rounds"], strict=True)):
        total = sum(played["moves"])
        assert played["mixes"]["act"][0] == {"1": 0.75, "2": 0.25} and played["calls"] == [1, 2, 3]
        assert played["printed"] == [f"thinking in {number}\n", "", ""]
        assert f"me printed: thinking in {number}\n" in block and "1: 75%, 2: 25%" in block
        assert f"The total is {total}" in block and f"(remainder {total % 3})" in block
        assert f"{'fixed' if total == 3 else 'me'} wins" in block


@pytest.mark.parametrize("form", FORMS)
def test_every_game_is_shown_and_its_points_add_up(form):
    config = {"game": FORMS[form], "rounds": 5, "seed": 3}
    seen = arena.match(*["random"] * game_of(FORMS[form]).players, config=config)
    points = [each["points"] for each in json.loads(json.dumps(seen.as_dict()))["rounds"]]
    assert [sum(own) / 5 for own in zip(*points, strict=True)] == pytest.approx(seen.raw_scores)
    assert "Round 4" in repr(seen) and "srcdoc" in seen._repr_html_()


def test_a_forfeit_is_marked_in_its_round_and_an_exclusion_ends_the_match():
    config = {"game": PENNIES, "rounds": 5}
    clumsy = arena.match(agent_file("a.py", "return 1 // (2 - view.round)"), "nash", config=config)
    assert clumsy.forfeits == [True, False] and clumsy.scores[0] == 0
    assert "forfeits here" in repr(clumsy).split("\nRound ")[3] and "ZeroDiv" in clumsy.faults["a"]
    quitter = agent_file("b.py", "return os._exit(1) if view.round == 2 else 0", "import os")
    done = command("match", quitter, "nash", "--config", config_file([]), "--json")
    shown = json.loads(done.out)
    assert done.status == 1 and shown["scores"] is None and len(shown["rounds"]) == 2


def test_a_breakpoint_stops_in_the_agent_under_trust():
    agent = agent_file("me.py", "secret = 6 * 7\nbreakpoint()\nreturn 0")
    line = [*ARENA, "match", agent, "nash", "--config", config_file([], rounds=1), "--trust"]
    done = subprocess.run(line, input="p secret + 1000\nc\n", capture_output=True, text=True)
    assert done.returncode == 0 and "1042" in done.stdout and "printed" not in done.stdout


def test_bytes_may_be_printed_with_or_without_isolation():
    agent = agent_file("me.py", "sys.stdout.buffer.write(b'raw')\nreturn 0", "import sys")
    seen = arena.match(agent, "nash", config={"game": PENNIES, "rounds": 1}, trust=True)
    assert seen.rounds[0]["printed"] == ["raw", ""] and not seen.faults


def test_mistakes_are_named_and_no_file_is_lost():
    assert "has 3 seats, but got 2 agents" in command("match", "nash", "nash").err
    source = Path(agent_file("me.py")).read_text()
    assert command("match", "me.py", "nash", "nash", "--html", "me.py").status == 2
    assert Path("me.py").read_text() == source


def test_agents_may_be_names_functions_and_dicts():
    one = {"use": holds, "name": "one", "params": {"stones": 1}}
    results = arena.run({"game": PENNIES, "rounds": 3}, [holds, one, "nash"], jobs=1, quiet=True)
    assert set(by_name(results)) == {"holds", "one", "nash"}
    assert len(results.matches(holds, "one")) == 20 and len(results.matches()) == 60
    for each in results.matches(holds, "one"):
        assert each["scores"] == [1, 0]  # the total is odd, and seat 0 has odds
    assert results.head_to_head["one"] == {"holds": 0.5, "nash": 0.5}


def test_match_over_hears_the_whole_match_once():
    heard = []

    class Listener(Agent):
        def act(self, view):
            return 0

        def match_over(self, view):
            heard.append(len(view.history))

    run([Listener, "nash"], rounds=7)
    assert heard == [7] * 4
    source = "def act(view): return 0\ndef match_over(view): print('had', len(view.history))"
    seen = arena.match(write("me.py", source), "nash", config={"game": PENNIES, "rounds": 3})
    assert seen.rounds[-1]["printed"][0] == "had 3\n"


@pytest.mark.parametrize("form", ["multiples", "caller", "duel"])
def test_view_after_is_the_view_that_a_match_gives(form):
    views, config = [], {"game": STONES[form], "rounds": 5}

    def keeper(view):
        views.append(view)
        return view.round % 2

    arena.match(*["random"] * (game_of(STONES[form]).players - 1), keeper, config=config)
    real = views[-1]
    keys = [key for key in ("moves", "calls") if form != "duel"] or ["calls"]
    rounds = [{key: getattr(past, key) for key in keys} for past in real.history[:4]]
    built = arena.view_after(config, rounds, seat=real.seat)
    assert (built.round, built.seat, built.legal) == (4, real.seat, real.legal)
    for key in keys + ["points"] * (form != "duel"):
        assert [getattr(r, key) for r in built.history] == [getattr(r, key) for r in real.history]


def test_view_after_refuses_what_the_rules_do_not_allow():
    config = {"game": STONES["caller"]}
    for rounds in ([[0, 9]], [[0]], [{"calls": [1, 1]}], [{"hands": [0, 0]}]):
        with pytest.raises(InputError, match=r"round 1\b"):
            arena.view_after(config, rounds)


@pytest.mark.parametrize("trust", [False, True])
def test_a_plain_agent_gets_the_solvers_mix(trust):
    """In this Morra both play their first move 7 times in 12."""
    agent = write("me.py", "from arena import solver_mix\ndef act(view): return solver_mix(view)")
    seen = arena.match(agent, "nash", config={"game": FORMS["morra"], "rounds": 2}, trust=trust)
    assert seen.rounds[1]["mixes"]["act"][0] == pytest.approx({0: 7 / 12, 1: 5 / 12})
    assert seen.scores == pytest.approx([1 / 12, -1 / 12])


def test_a_config_whose_challengers_have_yet_to_hand_in_serves_a_study():
    config = config_file([{"use": "cycle", "name": "wheel"}, "fixed"], challengers="submissions")
    assert arena.match(agent_file("me.py"), "wheel", config=config).agents == ["me", "wheel"]
    found = arena.compare("me.py", "copycat", config=config, within=0.5, jobs=1, quiet=True)
    assert found.as_dict()["baseline"] == "me"
