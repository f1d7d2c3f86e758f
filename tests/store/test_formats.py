"""Every released format of the store opens whole, and a run goes on from it."""

import json
import re
import shutil
import sqlite3
import struct
from contextlib import closing
from pathlib import Path

import pytest

import arena
from arena.hosting import installed
from arena.report.match_text import COUNTING
from tests.helpers import ROOT, agent_file, command, config_file, run

FIXTURES = ROOT / "tests" / "fixtures"
HUNG = "hung: no answer within 0.5 s in round 57 (hang_s)"


def query(folder, sql, *values):
    with closing(sqlite3.connect(f"{folder}/matches.sqlite")) as database, database:
        return database.execute(sql, values).fetchall()


def test_format_1_opens_unchanged():
    shutil.copytree(FIXTURES / "format_1", "old")
    released = json.loads(Path("old/leaderboard.json").read_text())
    results = arena.load("old")
    assert (
        results.excluded == released["excluded"]
        and results.rounds_played == released["rounds_played"]
    )
    for now, then in zip(results.standings, released["standings"], strict=True):
        del then["low"], then["high"]  # estimates, which a later release may improve
        assert {key: now[key] for key in then} == pytest.approx(then)
    replay = command("replay", "old", "markov").out.replace(f"{COUNTING}\n", "")
    from_0 = re.sub(r"(?m)^    (\d) ", lambda row: f"    {int(row[1]) - 1} ", replay)
    assert from_0 == Path("old/replay.txt").read_text("utf-8")
    assert (
        command("report", "old").status == 0
        and "Forfeit" in Path("old/logs/clumsy.log").read_text()
    )
    stores = [Path(folder, "matches.sqlite") for folder in ("old", FIXTURES / "format_1")]
    assert stores[0].read_bytes() == stores[1].read_bytes()


def test_a_run_sets_a_format_1_result_aside_whole():
    shutil.copytree(FIXTURES / "format_1_wronged", "old")
    before = arena.load("old").standings
    done = command("run", "old/config.toml", "--out", "old", "--jobs", 1)
    assert done.status == 0 and "set aside as old.old-1" in done.err
    assert arena.load("old.old-1").standings == before
    assert arena.load("old").excluded == []


def test_format_2_opens_replays_and_resumes():
    shutil.copytree(FIXTURES / "format_2", "old")
    released, results = json.loads(Path("old/leaderboard.json").read_text()), arena.load("old")
    assert results.excluded == released["excluded"]
    assert [each["score"] for each in results.standings] == pytest.approx(
        [each["score"] for each in released["standings"]]
    )
    assert arena.replay("old", "clumsy", "clumsy", worst=True).as_dict()["agrees"]
    # Nothing vouches for the matches of a submission that may have shared its state.
    own = len(results.matches("clumsy"))
    for to_play in (own, 0):
        done = command("run", "old/config.toml", "--out", "old")
        assert f"Reused {24 - to_play} stored matches; {to_play} to play" in done.err
    assert arena.load("old").standings == results.standings


@pytest.mark.parametrize("bit", [0, 30, 62])
@pytest.mark.parametrize("column", ["score", "raw_score"])
def test_one_flipped_bit_in_a_score_is_damage(column, bit):
    run(["markov", "cycle"], out="out")
    where = "WHERE repetition = 1 AND rotation = 0 AND seat = 1"
    ((value,),) = query("out", f"SELECT {column} FROM scores {where}")
    (flipped,) = struct.unpack(
        "d", struct.pack("Q", struct.unpack("Q", struct.pack("d", value))[0] ^ 1 << bit)
    )
    query("out", f"UPDATE scores SET {column} = ? {where}", flipped)
    done = command("report", "out")
    assert done.status == 2 and "matches.sqlite is damaged" in done.err


@pytest.mark.parametrize("change", ["raw_score = 1e300", "score = 'x'"])
def test_an_absurd_score_is_damage_in_format_1_too(change):
    shutil.copytree(FIXTURES / "format_1", "old")
    query("old", f"UPDATE scores SET {change} WHERE repetition = 1 AND rotation = 0 AND seat = 1")
    assert "is damaged" in command("report", "old").err


def test_a_log_goes_when_its_forfeits_no_longer_count():
    act = "return 9 * (view.round == 19 and not any(r.moves[1 - view.seat] for r in view.history))"
    field = [agent_file("picky.py", act), "cycle"]
    command("run", config_file([*field, "fixed"]), "--jobs", 1)
    assert Path("results/t/logs/picky.log").exists()
    command("run", config_file(field), "--jobs", 1)
    assert not Path("results/t/logs/picky.log").exists()


def test_an_edit_to_one_house_agent_changes_only_its_own_hash(monkeypatch):
    def changed_by_an_edit_to(module):
        def edited(name, unedited=installed._house_module):
            source, imported = unedited(name)
            return source + b"#" * (name == f"arena_agents.{module}"), imported

        agents = {name: point.load() for name, point in installed.registry("arena.agents").items()}
        before = {name: installed.source_hash(cls) for name, cls in agents.items()}
        with monkeypatch.context() as patch:
            patch.setattr(installed, "_house_module", edited)
            return {
                name for name, cls in agents.items() if installed.source_hash(cls) != before[name]
            }

    assert changed_by_an_edit_to("mentalist.bank") == {"mentalist"}
    assert changed_by_an_edit_to("fixed") == {"fixed", "biased", "cycle"}
    assert (
        {"markov", "mentalist"} < changed_by_an_edit_to("learner") < changed_by_an_edit_to("nash")
    )


def test_the_faults_of_earlier_releases_count_rounds_from_1():
    shutil.copytree(FIXTURES / "format_1", "old")
    ((stored,), *_) = query("old", "SELECT text FROM logs WHERE text LIKE 'Forfeit%'")
    index = int(stored.split()[3].rstrip(","))
    query("old", "UPDATE entrants SET reason = ? WHERE reason IS NOT NULL", HUNG)
    assert command("report", "old").status == 0
    log = Path("old/logs/clumsy.log").read_text()
    assert f"Forfeit in round {index + 1} (`view.round` is {index}), seat" in log
    assert "in round 58 (`view.round` is 57)" in arena.load("old").excluded[0]["reason"]
