"""Other people's code runs only where a probe has proved that it is confined."""

import subprocess
import sys
from pathlib import Path

import pytest

import arena
from arena.matches import confinement
from arena.sandbox import confine, probe
from arena.sandbox.sandbox import Sandbox
from tests.helpers import CONFINES, PENNIES, agent_file, command, config_file, run

pytestmark = [pytest.mark.own_probe, pytest.mark.own_fork_server]
confines = pytest.mark.skipif(not CONFINES, reason="this system cannot confine")


@pytest.fixture
def switch_off(monkeypatch):
    """Start submissions' processes without some guards, and let the probe run anew."""
    start = subprocess.Popen

    def switch_off(*guards):
        off = "".join(f"confine.{guard} = lambda *_: 0; " for guard in guards)

        def weakened(arguments, **options):
            patch = f"from arena.sandbox import confine; {off}main()"
            return start([each.replace(" main()", f" {patch}") for each in arguments], **options)

        monkeypatch.setattr(subprocess, "Popen", weakened)
        monkeypatch.setattr(probe, "_gap", None)

    return switch_off


@pytest.fixture
def unconfined(switch_off):
    switch_off("_landlock_version", "seatbelt.restrict")


@pytest.fixture
def a_class():
    """Each leaves a mark if it runs with the teacher's files open to it."""
    for name in "ab":
        agent_file(f"class/{name}.py", top=f"open({str(Path('mark').resolve())!r}, 'w').close()")
    return config_file(["class", "cycle"])


@confines
@pytest.mark.skipif(sys.platform != "linux", reason="these are Linux's guards")
@pytest.mark.parametrize(
    ("off", "gap"),
    [
        ((), ""),
        (["_landlock_version"], "read your files and change your files"),
        (
            ["_landlock_version", "can_filter"],
            "read your files, change your files and use the network",
        ),
    ],
)
def test_the_probe_finds_what_the_guards_really_stop(switch_off, off, gap):
    switch_off(*off)
    with Sandbox() as sandbox:
        assert probe.confinement_gap(sandbox) == gap


@confines
def test_guards_that_would_break_every_agent_are_the_machines_fault(switch_off):
    switch_off("installation = list; confine.unused")
    with pytest.raises(OSError, match="could not import numpy"):
        run([agent_file("me.py"), "cycle"])


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "t.toml", "--jobs", 1],
        ["check", "class"],
        ["match", "class#a.py", "cycle", "--config", "t.toml"],
        ["compare", "cycle", "fixed", "--config", "t.toml", "--within", 1, "--jobs", 1],
        ["exploit", "a", "--config", "t.toml", "--jobs", 1],
        ["evolve", "t.toml", "--generations", 2, "--jobs", 1],
        ["play", "--against", "class#a.py"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_a_class_is_refused_before_any_of_it_runs(unconfined, a_class, arguments):
    done = command(*arguments)
    assert done.status == 2 and "WSL 2" in done.err and "--unconfined" in done.err
    assert not Path("mark").exists()
    done = command(*arguments, "--unconfined", typed="q\n")
    assert done.status == 0 and done.err.count("cannot confine") == 1 and Path("mark").exists()


def test_a_stores_code_is_other_peoples(unconfined):
    results = run([agent_file("me.py"), "cycle"], out="out")
    assert "--unconfined" in command("audit", "out", "--jobs", 1).err
    assert command("audit", "out", "--jobs", 1, "--unconfined").status == 0
    assert "Only its stored moves" in str(arena.replay(results, "me", worst=True))
    assert arena.replay(results, "me", worst=True, unconfined=True).remarks == []


def test_an_environment_refuses_a_class(unconfined, a_class):
    with pytest.raises(arena.InputError, match="unconfined=True"):
        arena.rl.vector_env(a_class, 8).reset(seed=1)
    arena.rl.vector_env(a_class, 8, unconfined=True).reset(seed=1)
    assert Path("mark").exists()


def test_ones_own_file_or_folder_runs_and_every_door_says_so(unconfined, capsys):
    config = {"game": PENNIES, "rounds": 2}
    agent_file("mine/agent.py")
    for door in (
        lambda: run([agent_file("me.py"), "mine"]),
        lambda: arena.match("me.py", "mine", config=config),
        lambda: arena.rl.env(config, ["mine"]).reset(),
    ):
        door()
        (line,) = capsys.readouterr().err.splitlines()
        assert line.startswith("Warning: this machine cannot confine agents")


@confines
@pytest.mark.parametrize(
    ("config", "field", "out"),
    [
        ("t.toml", "open/class", "out"),
        ("t.toml", "open/class/a.py", "out"),
        ("open/t.toml", "../class", "out"),
        ("t.toml", "class", "open/out"),
    ],
)
def test_nothing_private_may_lie_where_submissions_read(monkeypatch, config, field, out):
    monkeypatch.setattr(confine, "installation", lambda: [str(Path("open").resolve())])
    confinement._readable_among.cache_clear()
    for folder in ("class", "open/class"):
        for name in "ab":
            agent_file(f"{folder}/{name}.py")
    config_file([field, "cycle"], path=config)
    done = command("run", config, "--agent", agent_file("me.py"), "--out", out, "--jobs", 1)
    assert done.status == 2 and "submissions could read" in done.err
    assert command("check", "open/class/a.py").status == 0  # it has no rival
