"""Any match of a result can be seen, and a stranger's store runs nothing unasked."""

import json
import re
import shutil
from pathlib import Path

import pytest

import arena
from arena import InputError
from tests.forms import FORMS
from tests.helpers import MULTIPLES, ROOT, agent_file, command, config_file, run, write
from tests.tournament.test_resume import query

DRAWS = "print('round', view.round)\nreturn self.rng.choice(view.legal)"
SOMETIMES = "return 1 // int(view.round < 3 or self.rng.random() < 0.9)"


def replay(*arguments):
    done = command("replay", "out", *arguments, "--json")
    assert done.status == 0, done.err
    return json.loads(done.out)


def test_every_listed_match_plays_again_from_the_stored_files():
    run([agent_file("me.py", DRAWS), "markov", "random"], MULTIPLES, out="out", repetitions=3)
    Path("me.py").unlink()
    listed = replay("me", "--list")
    assert len({each["match"] for each in listed}) == len(listed) == 9
    for each in listed:
        seen = replay("me", "--match", each["match"])
        assert seen["agrees"] and seen["agents"] == each["agents"]
        assert seen["scores"] == pytest.approx(each["scores"]) and seen["seed"] is None
        assert seen["rounds"][4]["printed"][each["agents"].index("me")] == "round 4\n"
    own = [each["scores"][each["agents"].index("me")] for each in listed]
    for option, extreme in (("--worst", min), ("--best", max)):
        seen = replay("me", option)
        assert seen["scores"][seen["agents"].index("me")] == pytest.approx(extreme(own))


def test_a_log_names_its_match_and_a_forfeit_says_what_it_counted_for():
    results = run([agent_file("me.py", SOMETIMES), "nash"], out="out", repetitions=5)
    (fault,) = results.faults
    assert fault["forfeits"] == sum(any(each["forfeits"]) for each in results.matches()) > 0
    named = re.search(r"--match (\S+)", Path("out/logs/me.log").read_text())[1]
    for option in (["--match", named], ["--forfeit"]):
        shown = command("replay", "out", "me", *option).out
        assert "me forfeited, so the match counts as 0 a round" in shown and "ZeroDiv" in shown
    assert "forfeited no match" in command("replay", "out", "nash", "--forfeit").err


def test_a_match_that_goes_otherwise_says_so_unless_its_moves_are_stored():
    agent = agent_file("me.py", "return {0: 1 + time.time_ns() % 251, 1: 99}", "import time")
    listed = run([agent, "fixed"], out="out", repetitions=6).matches()
    seen = [arena.replay("out", match=each["match"]) for each in listed]
    assert {each.agrees for each in seen} == {True, False}
    for each, known in zip(seen, listed, strict=True):
        if each.agrees:
            points = [sum(r["points"][seat] for r in each.rounds) / 20 for seat in (0, 1)]
            assert points == pytest.approx(known["raw_scores"]) and "stored moves" in repr(each)
        else:
            assert "does not agree with its stored scores" in repr(each)
    assert all(arena.replay("out", "me", **{kind: True}).agrees for kind in ("best", "worst"))


def unstored(results):
    """The id of a match that can only be seen by playing it again."""
    query("DELETE FROM highlights")
    return results.matches()[-1]["match"]


def test_no_name_from_a_store_is_imported(monkeypatch, tmp_path):
    wanted = unstored(run(["nash", "cycle"], out="out"))
    write("trap.py", "open('sprung', 'w')")
    monkeypatch.syspath_prepend(tmp_path)
    shutil.copytree("out", "sound")
    for change in (
        "UPDATE entrants SET use = 'trap:Agent' WHERE name = 'cycle'",
        "UPDATE entrants SET use = 'trap.py' WHERE name = 'cycle'",
        "UPDATE meta SET value = replace(value, 'evens-and-odds', 'trap:Game')",
        "UPDATE meta SET value = replace(value, 'evens-and-odds', 'trap.py')",
    ):
        shutil.copytree("sound", "out", dirs_exist_ok=True)
        query(change)
        for trust in (False, True):
            with pytest.raises(InputError, match="cannot be played again"):
                arena.replay("out", match=wanted, trust=trust)
        assert not Path("sprung").exists()


def test_a_stored_file_cannot_lead_out_of_its_folder():
    wanted = unstored(run([agent_file("me.py"), "cycle"], out="out"))
    query("UPDATE entrants SET code = replace(code, 'me.py', '../me.py')")
    with pytest.raises(InputError, match="leads out of its folder"):
        arena.replay("out", match=wanted)


def test_a_custom_game_needs_trust():
    own = FORMS["own-game"] | {"name": shutil.copy(FORMS["own-game"]["name"], "rules.py")}
    wanted = unstored(run([{"use": "random", "copies": 3}], own, out="out"))
    Path("rules.py").unlink()
    assert "add --trust" in command("replay", "out", "--match", wanted).err
    assert replay("--match", wanted, "--trust")["agrees"]


def test_the_first_releases_house_matches_play_again():
    shutil.copytree(ROOT / "tests" / "fixtures" / "format_1", "out")
    house = [each for each in replay("markov", "--list") if "clumsy" not in each["agents"]]
    assert replay("--match", house[-1]["match"])["agrees"]


def test_after_an_edit_a_run_says_what_the_entrant_scored_before():
    config = config_file(["fixed"], MULTIPLES | {"players": 2, "max_stones": 1})
    assert "Before" not in command("run", config, "--agent", agent_file("me.py", "return 9")).out
    done = command("run", config, "--agent", agent_file("me.py", "return 1"))
    assert re.search(r"Before its change, me scored 0\.0000", done.out)
