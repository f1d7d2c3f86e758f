"""The leaderboard in its several forms, and users' text in each of them."""

import csv
import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import arena
from tests.forms import FORMS
from tests.helpers import (
    ARENA,
    ROOT,
    agent_file,
    command,
    config_file,
    game_of,
    leaderboards,
    run,
    write,
)

HOSTILE = [
    "=cmd|' /C calc'!A0",
    "+1",
    "@x",
    "a;=f(1)",
    "[bold red]x[/]",
    "[/oops]",
    "<img src=x onerror=alert(1)>",
    "</script>",
    "x'); DROP TABLE scores;--",
    "Zoë 李",
    "\x1b[2Jwipe",
    "../up",
    "{{ 7 * 7 }}",
]


def hostile_run():
    agent_file("raises.py", r"raise ValueError('<b>[red]\x1b[2J\ud800</script>')")
    agents = [{"use": "random", "name": name} for name in HOSTILE[:-2]]
    agents += [{"use": "raises.py", "name": name} for name in HOSTILE[-2:]]
    agents.append(agent_file("dead.py", top="raise ValueError('<i>[blue]\\x1b[2J')"))
    return command("run", config_file(agents, rounds=3), "--out", "out")


def test_users_text_stays_text():
    done = hostile_run()
    names = {name.replace("\x1b", "\\x1b") for name in HOSTILE}
    assert done.status == 0 and "\x1b" not in done.out + done.err
    assert all(name in done.out for name in [*names, "<b>[red]", "<i>[blue]"])
    document = json.loads(Path("out/leaderboard.json").read_bytes())
    assert {row["agent"] for row in document["standings"]} == names
    assert Path("out/leaderboard.csv").read_bytes().startswith(b"\xef\xbb\xbfrank,agent,score,")
    with Path("out/leaderboard.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = {row["agent"] for row in csv.DictReader(file)}
    assert cells - names == {"'=cmd|' /C calc'!A0", "'+1", "'@x", "a;'=f(1)"} and "Zoë 李" in cells
    for page in (Path("out/report.html").read_text("utf-8"), arena.load("out")._repr_html_()):
        assert "&lt;img src=x" in page and "{{ 7 * 7 }}" in page
        assert not any(raw in page for raw in ("<img", "<b>[red]", "<i>[blue]", "\x1b"))
    assert len(list(Path("out/logs").iterdir())) == 3 and not list(Path("out").glob("up*"))


def test_the_json_and_csv_hold_the_same_and_count_right():
    results = run(["nash", "markov", "cycle"], out="out", rounds=7, repetitions=3)
    document = json.loads(Path("out/leaderboard.json").read_bytes())
    assert (document["format"], document["rounds_played"]) == (1, 3 * 2 * 3 * 7)
    assert document["standings"] == results.standings and document["excluded"] == []
    with Path("out/leaderboard.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.DictReader(file)) == [
            {k: str(v) for k, v in row.items()} for row in results.standings
        ]
    assert list(results.standings[0]) == (
        [
            "rank",
            "agent",
            "score",
            "low",
            "high",
            "rank_low",
            "rank_high",
            "raw_score",
            "matches",
            "forfeits",
        ]
    )
    assert {row["matches"] for row in results.standings} == {2 * 2 * 3}
    assert results.to_pandas().to_dict("records") == results.standings


def test_report_rebuilds_every_file_without_the_agents_code():
    config = config_file(["nash", "cycle", agent_file("a.py", "return 7")])
    command("run", config, "--no-report")
    assert not Path("results/t/report.html").exists()
    before = leaderboards("results/t")
    Path("kept").mkdir()
    shutil.copy("results/t/matches.sqlite", "kept")
    Path("a.py").unlink()
    assert command("report", "kept").status == 0
    assert leaderboards("kept") == before and Path("kept/report.html").exists()
    assert "act returned 7; legal: 0, 1" in Path("kept/logs/a.log").read_text()


def test_a_mended_agent_loses_its_log_and_other_files_stay():
    run(["nash", agent_file("a.py", "return 7")], out="out")
    assert Path("out/logs/a.log").exists()
    Path("out/logs/mine.log").write_text("notes")
    run(["nash", agent_file("a.py")], out="out")
    assert [path.name for path in Path("out/logs").iterdir()] == ["mine.log"]


@pytest.mark.parametrize("table", FORMS.values(), ids=FORMS)
def test_replay_prints_every_round_of_every_game(table):
    players = game_of(table).players
    results = run([{"use": "random", "copies": players}], table, out="out", rounds=6, repetitions=1)
    done = command("replay", "out", "Random 2")
    rounds = done.out.splitlines()[-6:]
    assert [line.split()[0] for line in rounds] == list("123456")
    assert all(row["agent"] in done.out for row in results.standings)


def test_replay_shows_what_was_played():
    agents = [{"use": "cycle", "params": {"moves": [1, 0]}}, "fixed", "nash"]
    table = {"name": "matrix", "moves": ["low", "high"], "payoffs": [[0, -2], [2, 0]]}
    run(agents, table, out="out", rounds=3)
    text = command("replay", "out", "fixed", "cycle").out
    cycle_first = "seat 0: cycle" in text
    last = "3 high | low 2 | -2 4 | -4" if cycle_first else "3 low | high -2 | 2 -4 | 4"
    assert " ".join(text.splitlines()[-1].split()) == last
    assert "Did you mean 'cycle'?" in command("replay", "out", "cycel").err
    assert "2 seats" in command("replay", "out", "cycle", "fixed", "nash").err
    assert "holds no matches.sqlite" in command("replay", "nowhere", "cycle").err


def test_an_ascii_colourless_pipe_in_a_folder_with_accents(tmp_path):
    folder = tmp_path / "Zoë's class"
    agent_file(folder / "bots/naïve.py", "print('é'); return 0")
    config_file(["nash", "bots", {"use": "cycle", "name": "李"}], path=folder / "é.toml")
    plain = os.environ | {"PYTHONIOENCODING": "ascii", "NO_COLOR": "1", "TERM": "dumb"}
    for arguments in (
        "run é.toml",
        "replay results/é naïve",
        "solve é.toml",
        "list",
        "play",
        "check bots",
    ):
        done = subprocess.run(
            [*ARENA, *arguments.split()],
            cwd=folder,
            env=plain,
            input=b"1\n\xff\n",
            capture_output=True,
        )
        assert done.returncode == 0, done.stderr
        assert done.stdout and (done.stdout + done.stderr).isascii() and b"\x1b" not in done.stdout


@pytest.mark.parametrize(
    "form", ["caller", "duel", "ordered-points", "oblong", "reroll", "own-game"]
)
def test_the_pages_config_repeats_the_run(form):
    odd = {"use": "cycle", "name": 'say "é"', "params": {"moves": [1, 0]}}
    run([odd, {"use": "random", "copies": 2}, agent_file("bots/a.py")], FORMS[form], out="out")
    config = re.search(
        '(?s)<pre id="config">(.*?)</pre>', Path("out/report.html").read_text("utf-8")
    )[1]
    shutil.copy(ROOT / "configs" / "lowest_unique.py", ".")
    arena.run(write("again.toml", html.unescape(config)), out="again", jobs=1)
    assert leaderboards("again") == leaderboards("out")
