"""A real Dask scheduler and two workers, all on loopback."""

import json
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import arena
from tests.helpers import (
    ARENA,
    MULTIPLES,
    agent_file,
    alive,
    command,
    config_file,
    leaderboards,
    wait_until,
    write,
)  # fmt: skip
from tests.tournament.test_resume import stored_matches

pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path):
    (home := tmp_path / "elsewhere").mkdir()

    def start(module, *arguments):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        return subprocess.Popen(
            [sys.executable, "-m", f"distributed.cli.dask_{module}", *arguments, *local],
            cwd=home,
            stderr=subprocess.DEVNULL,
        )

    def address():
        text = file.read_text() if (file := home / "scheduler.json").exists() else ""
        return text.rstrip().endswith("}") and json.loads(text)["address"]

    processes = [start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")]
    try:
        found = wait_until(address)
        processes += [start("worker", found, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        yield found, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.slow
def test_a_cluster_gives_the_same_bytes_even_when_a_worker_is_killed(cluster, tmp_path):
    address, workers = cluster
    write("class/a/helper.py", "MOVE = 1")
    # Once the far run has begun, this agent holds up its worker until the gate opens.
    held = f"exists({str(tmp_path / 'far/matches.sqlite')!r}) > exists({str(tmp_path / 'gate')!r})"
    agent_file(
        "class/a/agent.py",
        "return random.choice([0, helper.MOVE])",
        "import helper, random, time; from os.path import exists",
        f"while {held}: time.sleep(0.01)",
    )
    agent_file("class/quitter.py", "import os; os._exit(1)")
    field, limits = ["class", "markov", "cycle", "nash"], {"hang_s": 600}
    config = config_file(field, MULTIPLES, rounds=20, repetitions=180, settle=0.005, limits=limits)
    assert "after 1 wave" not in repr(arena.run(config, out="local", jobs=1, quiet=True))

    def busy():
        families = [psutil.Process(worker.pid).children(recursive=True) for worker in workers]
        return next((pair for pair in zip(workers, families, strict=True) if len(pair[1]) > 1), 0)

    arguments = [*ARENA, "run", config, "--out", "far", "--cluster", address, "--seed", "1"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE) as main:
        wait_until(Path("far/matches.sqlite").exists)
        Path("class").rename("moved")  # the workers never needed the files
        victim, family = wait_until(busy)
        victim.kill()
        assert stored_matches("far") == 0
        Path("gate").touch()
        assert main.wait(120) == 0, main.stderr.read()
    assert leaderboards("far") == leaderboards("local")
    assert not any(map(alive, family))


def test_an_address_that_is_no_scheduler():
    done = command("run", config_file(["nash", "cycle"]), "--cluster", "nonsense://127.0.0.1:1")
    assert done.status == 2 and "no Dask scheduler answers" in done.err
