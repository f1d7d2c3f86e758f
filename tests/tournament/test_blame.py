"""Nobody is blamed for the machine's faults, and no entry stops the run."""

import errno
import io
import os
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path
from unittest import mock

import pytest

from arena.sandbox import sandbox
from arena.sandbox.remote import RemotePlayer
from arena.store.read import open_stored
from tests.helpers import (
    ARENA,
    MULTIPLES,
    agent_file,
    by_name,
    command,
    config_file,
    leaderboards,
    reasons,
    run,
    wait_until,
    write,
)

DISK_FULL = "raise OSError(28, 'No space left on device')"


def test_a_full_disk_stops_the_run_and_excludes_nobody(monkeypatch):
    """The disk is full for as long as the file `full` exists: for the agent, and for Arena."""
    full = Path(write("full", "")).absolute()
    agent_file("saver.py", init=f"if os.path.exists({str(full)!r}): {DISK_FULL}", top="import os")

    class NearlyFull(io.BytesIO):
        def write(self, data):
            if self.tell() + len(data) > 2**21 and full.exists():
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return super().write(data)

    def require_disk_space(self, log):
        with mock.patch("tempfile.TemporaryFile", lambda dir: NearlyFull()):
            require(self, log)

    require = sandbox.Sandbox.require_disk_space
    monkeypatch.setattr(sandbox.Sandbox, "require_disk_space", require_disk_space)
    config = config_file(["saver.py", "cycle", "markov"])
    done = command("run", config, "--jobs", 1)
    assert done.status == 2 and "No space left" in done.err and "free space" in done.err
    full.unlink()
    done = command("run", config, "--jobs", 1)
    assert done.status == 0 and "saver" in done.out and "xcluded" not in done.out


def test_an_agent_cannot_stop_the_run_by_claiming_a_full_disk():
    assert (
        "No space"
        in reasons(run([agent_file("liar.py", init=DISK_FULL), "cycle", "markov"]))["liar"]
    )


def test_a_process_that_cannot_start_excludes_nobody(monkeypatch):
    monkeypatch.setattr(sandbox, "FORK", False)
    monkeypatch.setitem(sandbox.FIXED, "PYTHONHOME", "nowhere")
    done = command("run", config_file([agent_file("a.py"), "cycle", "markov"]), "--jobs", 1)
    assert done.status == 2 and "cannot start a process for a submission" in done.err


@pytest.mark.time_limits
def test_starting_python_does_not_count_against_hang_s(monkeypatch):
    write("slow/sitecustomize.py", "import time; time.sleep(0.8)")
    monkeypatch.setattr(sandbox, "FORK", False)
    monkeypatch.setitem(sandbox.FIXED, "PYTHONPATH", str(Path("slow").absolute()))
    limits = {"hang_s": 0.3}
    done = command(
        "play", config_file([], limits=limits), "--against", agent_file("a.py"), typed="0\n"
    )
    assert "cannot play" not in done.err and "Round 2" in done.out


@pytest.mark.posix
def test_a_process_killed_from_outside_gets_another_try(monkeypatch):
    start, started = sandbox.Sandbox.start, []

    def note(self, *arguments):
        started.append(start(self, *arguments))
        return started[-1]

    def kill(self, method, fields):
        if len(started) == 2 and fields.round == 5:  # after the trial
            os.kill(started[-1].pid, signal.SIGKILL)
        submit(self, method, fields)

    submit = RemotePlayer.submit
    monkeypatch.setattr(sandbox.Sandbox, "start", note)
    monkeypatch.setattr(RemotePlayer, "submit", kill)
    assert not run([agent_file("a.py"), "cycle", "markov"]).excluded and len(started) == 3


@pytest.mark.posix
def test_ninety_seats_under_a_low_limit_on_open_files():
    code = (
        "import resource as r, arena.cli; "
        "r.setrlimit(r.RLIMIT_NOFILE, (256, r.getrlimit(r.RLIMIT_NOFILE)[1])); arena.cli.main()"
    )
    config = config_file([], {"name": "multiples", "players": 91, "max_stones": 1}, rounds=1)
    arguments = [sys.executable, "-c", code, "play", config, "--against", agent_file("a.py")]
    done = subprocess.run(arguments, input="0\n", capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.posix
def test_sigterm_leaves_no_temporary_folder():
    temp = Path("temp").absolute()
    temp.mkdir()
    config = config_file(
        [agent_file("a.py", "time.sleep(0.001)\nreturn 0", "import time"), "cycle"], rounds=9999
    )
    environment = os.environ | {"TMPDIR": str(temp)}
    with subprocess.Popen([*ARENA, "run", config], env=environment, stderr=subprocess.PIPE) as main:
        wait_until(lambda: list(temp.glob("arena-*/arena-*/a.py")))
        main.terminate()
        wait_until(lambda: main.poll() is not None)
    assert main.returncode == 143 and not list(temp.iterdir())


def test_under_trust_observe_reads_a_data_file():
    write("bot/data.txt", "1")
    source = """
        import numpy as np
        from arena import BatchAgent
        class Reader(BatchAgent):
            move = 0
            def observe(self, last):
                with open("data.txt") as file:
                    self.move = int(file.read())
            def act(self, view):
                return np.full(view.rows, self.move)
        """
    write("bot/agent.py", source)
    assert by_name(run(["bot", "cycle"], trust=True))["bot"]["forfeits"] == 0


def test_under_trust_os_exit_fails_the_run_with_the_cause():
    config = config_file([agent_file("a.py", "os._exit(0)", "import os"), "cycle"])
    done = subprocess.run([*ARENA, "run", config, "--trust", "--jobs", "1"], capture_output=True)
    assert done.returncode == 2 and b"a.py line 7 called os._exit" in done.stderr


def test_the_sample_is_mended_after_crashes_and_then_stays():
    """They crash only against `fixed`, so their trials pass."""
    act = """
        others = [seat for seat in range(3) if seat != view.seat]
        if view.round == 19 and any(not any(r.moves[s] for r in view.history) for s in others):
            raise SystemExit
        return 1"""
    agents = [{"use": agent_file("a.py", act), "copies": 2}, {"use": "fixed", "copies": 10}]
    results = run(agents, MULTIPLES, out="out", max_tables=40, repetitions=1)
    assert set(reasons(results)) == {"a-1", "a-2"}
    with open_stored(Path("out/matches.sqlite")) as stored:
        sat = Counter(member for table in stored.tables for member in table)
    assert sum(sat.values()) == 3 * 40 and max(sat.values()) - min(sat.values()) <= 1
    first = leaderboards("out")
    run(agents, MULTIPLES, out="out", max_tables=40, repetitions=1)
    assert leaderboards("out") == first
