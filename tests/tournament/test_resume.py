"""Work is never lost, never repeated, and never mixed with other rules."""

import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
import tracemalloc
from contextlib import closing
from pathlib import Path

import pytest

import arena
from arena import console
from arena.store.folder import locked
from arena.tournament import schedule
from tests.helpers import (
    ARENA,
    MULTIPLES,
    PENNIES,
    ROOT,
    agent_file,
    command,
    config_file,
    leaderboards,
    run,
    wait_until,
    write,
)

FIELD = ["markov", "cycle", "random", "biased"]


def arena_run(agents=FIELD, *options, game=PENNIES, **settings):
    done = command(
        "run", config_file(agents, game, **settings), "--out", "out", "--jobs", 1, *options
    )
    counts = re.search(r"Reused (\d+) stored matches; (\d+) to play", done.err)
    done.reused_and_played = counts and tuple(map(int, counts.groups()))
    return done


def query(sql, folder="out"):
    with closing(sqlite3.connect(f"{folder}/matches.sqlite")) as database, database:
        return database.execute(sql).fetchall()


def stored_matches(folder):
    if not Path(folder, "matches.sqlite").exists():
        return 0
    return query("SELECT count(*) FROM scores WHERE seat = 0", folder)[0][0]


def test_the_same_bytes_at_any_jobs_and_in_any_order():
    field = [*FIELD, "mentalist", str(ROOT / "configs" / "echo.py")]
    for out, agents, jobs in (("a", field, 1), ("b", field[::-1], 2)):
        run(agents, MULTIPLES, out=out, jobs=jobs, rounds=50, repetitions=7)
    assert leaderboards("a") == leaderboards("b")
    assert Path("a/report.html").read_bytes() == Path("b/report.html").read_bytes()
    run(field, MULTIPLES, out="c", rounds=50, repetitions=7, seed=2)
    assert leaderboards("a") != leaderboards("c")


def test_one_worker_still_shows_a_total_and_the_time_left():
    assert re.search(r"24/24 \[\d\d:\d\d<\d\d:\d\d", arena_run().err)


def test_progress_shows_within_a_long_chunk(monkeypatch):
    monkeypatch.setattr(console, "FIRST_LINE_S", 0)
    slow = agent_file("slow.py", "time.sleep(0.03); return 0", "import time")
    done = arena_run(["nash", slow], "--trust", rounds=25)
    assert re.search(r" [1-3]/4 \[\d\d:\d\d<\d\d:\d\d", done.err)


@pytest.mark.parametrize(
    ("change", "counts"),
    [
        ({}, (24, 0)),
        ({"agents": [*FIELD, "nash"]}, (24, 16)),
        ({"agents": FIELD[1:]}, (12, 0)),
        ({"agents": [*FIELD[:3], {"use": "biased", "params": {"move": 1}}]}, (12, 12)),
        ({"repetitions": 5}, (24, 36)),
        ({"repetitions": 1}, (12, 0)),
        ({"game": PENNIES | {"players": 2, "name": "Evens and Odds"}}, (24, 0)),
    ],
)
def test_a_change_plays_only_what_it_affects_and_equals_a_fresh_run(change, counts):
    arena_run()
    assert arena_run(**change).reused_and_played == counts
    assert stored_matches("out") == 24 + counts[1]
    command("run", "t.toml", "--out", "fresh")
    assert leaderboards("out") == leaderboards("fresh")


def test_a_changed_helper_file_replays_its_author_only():
    agent_file("mine/agent.py", "return helper.MOVE", "import helper")
    write("mine/helper.py", "MOVE = 0")
    arena_run([*FIELD, "mine"])
    write("mine/helper.py", "MOVE = 1")
    assert arena_run([*FIELD, "mine"]).reused_and_played == (24, 16)
    write("mine/helper.py", "MOVE = 0")
    assert arena_run([*FIELD, "mine"]).reused_and_played == (40, 0)


def test_a_class_made_in_python_is_replayed_when_what_it_refers_to_changes():
    def winner(seat):
        class Mine(arena.Agent):
            def act(self, view):
                return int(view.seat == seat)

        return run(["fixed", Mine], out="out").standings[0]["agent"]

    assert [winner(0), winner(1), winner(0)] == ["Mine", "fixed", "Mine"]
    assert stored_matches("out") == 8


@pytest.mark.parametrize("where", ["main.py", "bots.py"])
def test_a_class_from_a_script_is_replayed_when_a_helper_module_changes(where):
    agent_file("bots.py", "return (helper.seat() + view.seat + 1) % 2", "import helper")
    start = Path("bots.py").read_text() if where == "main.py" else "from bots import MyAgent\n"
    config = {"game": PENNIES, "rounds": 2, "agents": ["fixed"]}
    end = f"print(arena.run({config}, [MyAgent], out='out').standings[0]['agent'])"
    write("main.py", f"{start}import arena\n{end}")
    write("helper.py", "import deeper\ndef seat(): return deeper.SEAT")

    def outcome(seat):
        write("deeper.py", f"SEAT = {seat}")
        done = subprocess.run([sys.executable, "-B", "main.py"], capture_output=True, text=True)
        return done.stdout.strip(), "0 to play" in done.stderr

    assert [outcome(0), outcome(1), outcome(1)] == [
        ("MyAgent", False),
        ("fixed", False),
        ("fixed", True),
    ]


def test_a_sample_is_kept_and_extended():
    field = [{"use": "random", "copies": 12}]
    assert "sample of 24 of 66 tables" in arena_run(field, max_tables=24).err
    assert arena_run([*field, "nash"], max_tables=24).reused_and_played == (96, 16)
    assert arena_run(field, max_tables=24).reused_and_played == (96, 0)


def test_a_secret_seed_and_exclusions_carry_over(monkeypatch):
    field = [*FIELD, agent_file("gone.py", "raise SystemExit")]
    first = arena_run(field, seed=None)
    seed = query("SELECT value FROM meta WHERE key = 'seed'")[0][0]
    assert len(seed) > 9
    for name in ("leaderboard.json", "leaderboard.csv", "report.html"):
        assert seed not in Path("out", name).read_text("utf-8") + first.out + first.err
    with monkeypatch.context() as patch:
        patch.delattr("arena.sandbox.sandbox.Sandbox.start")
        again = arena_run(field, seed=None)
    assert again.reused_and_played == (24, 0) and again.out == first.out and "gone" in again.out
    command("run", "t.toml", "--seed", seed, "--out", "copy")
    assert leaderboards("copy") == leaderboards("out")


@pytest.mark.own_fork_server
def test_a_missing_package_is_looked_for_again(monkeypatch, tmp_path):
    field = [*FIELD, agent_file("needy.py", top="import installed_later")]
    assert "Excluded: needy" in arena_run(field, "--trust").out
    write("site/installed_later.py", "")
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert arena_run(field, "--trust").reused_and_played == (24, 16)


def test_whoever_loses_every_table_to_an_exclusion_is_given_another():
    late = "if view.round == 19 and not any(r.moves[1 - view.seat] for r in view.history): exit()"
    results = run(
        [{"use": "fixed", "copies": 5}, agent_file("a.py", f"{late}\nreturn 0")], max_tables=3
    )
    assert len(results.excluded) == 1 and len(results.standings) == 5


def test_an_exclusion_is_tried_again_under_new_limits():
    field = [*FIELD, agent_file("big.py", top="HOARD = b'x' * 150_000_000")]
    assert "Excluded: big" in arena_run(field, limits={"memory_mb": 100}).out
    assert arena_run(field, limits={"memory_mb": 400}).reused_and_played == (24, 16)


@pytest.mark.parametrize(
    ("options", "change", "why"),
    [
        ((), {"seed": 2}, "seed changed"),
        ((), {"seed": None}, "seed changed"),
        (("--seed", 5), {}, "seed changed"),
        ((), {"rounds": 21}, "rules changed"),
        ((), {"game": PENNIES | {"max_stones": 2}}, "rules changed"),
        (("--fresh",), {}, "fresh run"),
    ],
)
def test_other_rules_or_seeds_set_the_old_results_aside(options, change, why):
    arena_run()
    old = leaderboards("out")
    write("out/logs/notes.log", "mine")
    write("out.old-1/keep.txt", "")
    done = arena_run(FIELD, *options, **change)
    assert why in done.err and "out.old-2" in done.err and not done.reused_and_played
    assert leaderboards("out.old-2") == old and arena.load("out.old-2").standings
    assert stored_matches("out") == 24 and Path("out/logs/notes.log").exists()


def test_an_edited_game_file_is_a_change_of_rules():
    source = (ROOT / "configs" / "lowest_unique.py").read_text()
    arena_run(game={"name": write("g.py", source)})
    assert (
        "rules changed"
        in arena_run(game={"name": write("g.py", source.replace("== 1", "<= 2"))}).err
    )


def test_a_folder_in_use():
    with locked(Path("out")):
        done = subprocess.run(
            [*ARENA, "run", config_file(FIELD), "--out", "out"], capture_output=True
        )
        assert done.returncode == 2 and b"in use by another run" in done.stderr
    assert arena_run().status == 0


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"junk" * 99,
        lambda data: data[: len(data) // 2],
        lambda data: data[:8192] + b"\xff" * (len(data) - 8192),
    ],
)
def test_a_damaged_store_is_reported_and_kept(damage):
    arena_run()
    path = Path("out/matches.sqlite")
    path.write_bytes(damaged := damage(path.read_bytes()))
    for done in (arena_run(), command("report", "out"), command("replay", "out", "cycle")):
        assert (
            done.status == 2 and "matches.sqlite is damaged" in done.err and "--fresh" in done.err
        )
    assert arena_run(FIELD, "--fresh").status == 0
    assert Path("out.old-1/matches.sqlite").read_bytes() == damaged


def test_a_store_of_a_newer_format():
    arena_run()
    query("PRAGMA user_version = 3")
    done = arena_run()
    assert done.status == 2 and "newer Arena" in done.err and stored_matches("out") == 24


@pytest.fixture(scope="module")
def long_run(tmp_path_factory):
    """A config of several chunks, one agent in it hard to repeat, and its uninterrupted result."""
    folder = tmp_path_factory.mktemp("long")
    agent_file(
        folder / "wild.py", "return SHARED.randrange(2)", "import random; SHARED = random.Random(1)"
    )
    config = config_file([*FIELD, "wild.py"], path=folder / "t.toml", rounds=50, repetitions=400)
    arena.run(config, out=folder / "whole", jobs=1, quiet=True)
    return config, leaderboards(folder / "whole")


@pytest.mark.posix
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_resumes_to_the_same_bytes(how, long_run):
    config, whole = long_run
    arguments = [*ARENA, "run", config, "--out", "out", "--jobs", "2"]
    with subprocess.Popen(arguments, stderr=subprocess.DEVNULL, start_new_session=True) as main:
        wait_until(lambda: stored_matches("out"))
        os.killpg(main.pid, signal.Signals[how])
    assert 0 < stored_matches("out") < 8000
    assert "unfinished" in command("report", "out").out
    assert "Reused" in command("run", config, "--out", "out", "--jobs", 1).err
    assert leaderboards("out") == whole


@pytest.mark.posix
def test_a_full_disk_gets_a_message_and_the_run_resumes(long_run):
    config, whole = long_run
    limited = (
        "import resource, arena.cli; "
        "resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000)); arena.cli.main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", limited, "run", config, "--out", "out"], capture_output=True
    )
    assert (
        done.returncode == 2
        and b"Free some space" in done.stderr
        and b"Traceback" not in done.stderr
    )
    assert 0 < stored_matches("out") < 8000
    assert command("run", config, "--out", "out", "--jobs", 1).status == 0
    assert leaderboards("out") == whole


def test_memory_stays_flat_with_a_hundred_times_the_repetitions(monkeypatch):
    monkeypatch.setattr("arena.matches.batches.MAX_MATCHES", 256)
    monkeypatch.setattr("arena.ratings.tally.BLOCK", 500)
    monkeypatch.setattr("arena.store.read.BLOCK", 500)
    monkeypatch.setattr("shutil.COPY_BUFSIZE", 2**16)  # on Windows it is 1 MB

    def peak(repetitions):
        tracemalloc.start()
        run([{"use": "random", "copies": 8}], rounds=2, repetitions=repetitions)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1)  # imports and caches
    assert peak(500) < 2 * peak(5)


def test_a_long_step_before_the_first_match_says_that_it_goes_on(monkeypatch):
    plan = schedule.plan
    monkeypatch.setattr(console, "PATIENCE_S", 0.01)
    monkeypatch.setattr(schedule, "plan", lambda *arguments: time.sleep(0.2) or plan(*arguments))
    assert "Choosing the tables (0 s so far)" in arena_run().err
