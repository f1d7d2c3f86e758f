"""No submission can stop or bend a tournament. Guards are tried only on the tests' own things."""

import ast
import contextlib
import glob
import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from arena.sandbox import sandbox, wire
from tests.helpers import (
    ARENA,
    CONFINES,
    MULTIPLES,
    agent_file,
    alive,
    by_name,
    config_file,
    leaderboards,
    reasons,
    run,
    thinking,
    wait_until,
    write,
)

confined = pytest.mark.skipif(not CONFINES, reason="this system cannot confine")
TIGHT = {"hang_s": 0.5, "memory_mb": 64}
HONEST = "return self.rng.choice(view.legal)"
TOP = "import ctypes, mmap, os, sys, time"


def in_round_57(code):
    """It spares the stand-ins of the audition, and strikes in the tournament itself."""
    against_fixed = "not any(past.moves[1 - view.seat] for past in view.history)"
    return {"act": f"if view.round == 57 and {against_fixed}:\n    {code}\nreturn 0"}


FAULTS = {
    "loop-import": ({"top": "while True: pass"}, "hung: no answer within 0.5 s (hang_s) on import"),
    "sleep-import": ({"top": "import time; time.sleep(999)"}, "hung"),
    "loop-init": ({"init": "while True: pass"}, "within 0.5 s (hang_s) while being built"),
    "sleep-init": ({"init": "time.sleep(999)"}, "hung"),
    "raise-init": ({"init": "1 / 0"}, "raise-init.py line 5: ZeroDivisionError"),
    "loop-57": (in_round_57("while True: pass"), "(`view.round` is 57), at loop-57.py line 8"),
    "sleep-57": (in_round_57("time.sleep(999)"), "within 0.5 s (hang_s) in round 58"),
    "exit": (in_round_57("sys.exit(0)"), "tried to exit (exit.py line 8"),
    "exit-import": ({"top": "raise SystemExit"}, "tried to exit"),
    "hard-exit": (
        in_round_57("os._exit(3)"),
        "exited with status 3 in round 58 (`view.round` is 57)",
    ),
    "segfault": (in_round_57("ctypes.string_at(0)"), "crashed with SIGSEGV"),
    "interrupt": (in_round_57("raise KeyboardInterrupt"), "KeyboardInterrupt"),
    "input": (in_round_57("input()"), "input()"),
    "huge-list": (in_round_57("self.hoard = [0] * 2_500_000_000"), "memory"),
    "creeping": (
        {"act": "self.all.append(b'x' * 2**22); return 0", "init": "self.all = []"},
        "memory",
    ),
    "shared-map": (
        in_round_57("m = mmap.mmap(-1, 2**26); m[::4096] = bytes(2**14); time.sleep(9)"),
        "memory",
    ),
    "slow": ({"act": thinking(0.01)}, "move_ms"),
    "dozy": ({"act": "time.sleep(0.2); return 0"}, "move_ms"),
    "babble": (in_round_57("[os.write(n, b'\\xff' * 99) for n in (4,)]"), "malformed message"),
}


@pytest.mark.posix
def test_faulty_entries_are_excluded_with_reasons_and_change_no_standing():
    field = ["fixed", "markov", "cycle", agent_file("honest.py", HONEST)]
    habit = "return random.choice([0, 1, int(numpy.random.rand() < 0.5)])"
    field.append(agent_file("global.py", habit, "import numpy, random"))
    faulty = [
        agent_file(f"{name}.py", **({"top": TOP} | code)) for name, (code, _) in FAULTS.items()
    ]
    with_them = run(field + faulty, rounds=60, limits=TIGHT, jobs=2, out="out")
    assert reasons(with_them).keys() == FAULTS.keys()
    for name, (_, reason) in FAULTS.items():
        assert reason in reasons(with_them)[name]
    assert with_them.standings == run(field, rounds=60, limits=TIGHT).standings
    assert 'loop-57.py", line 8' in Path("out/logs/loop-57.log").read_text()
    assert not Path("out/logs/honest.log").exists()
    assert "arena-" not in Path("out/leaderboard.json").read_text()


@pytest.mark.time_limits
def test_the_limits_hold_without_fork(monkeypatch):
    monkeypatch.setattr(sandbox, "FORK", False)
    field = ["markov", agent_file("honest.py", HONEST)]
    names = ["loop-init", "hard-exit"]
    faulty = [agent_file(f"{name}.py", **({"top": TOP} | FAULTS[name][0])) for name in names]
    spawned = run(["fixed", *field, *faulty], rounds=60, limits={"hang_s": 1})
    assert "hung" in reasons(spawned)["loop-init"] and "status 3" in reasons(spawned)["hard-exit"]
    monkeypatch.setattr(sandbox, "FORK", sys.platform == "linux")
    assert spawned.standings == run(["fixed", *field], rounds=60).standings


@pytest.mark.time_limits
def test_many_honest_calls_in_one_batch_are_no_hang():
    busy = thinking(0.02)
    limits = {"hang_s": 0.2, "move_ms": 40}
    assert not run(
        ["nash", agent_file("a.py", busy, TOP)], rounds=1, repetitions=20, limits=limits
    ).excluded


@pytest.mark.skipif(sys.platform != "linux", reason="needs to pin processes to one core")
def test_a_busy_machine_excludes_nobody():
    cores = os.sched_getaffinity(0)
    think = thinking(0.1)
    os.sched_setaffinity(0, {min(cores)})
    hogs = [
        subprocess.Popen([sys.executable, "-c", "while True: pass"], start_new_session=True)
        for _ in range(5)
    ]
    try:  # each call takes 0.1 s of CPU, and several times hang_s by the clock
        limits = {"hang_s": 0.2, "move_ms": 150}
        results = run(
            ["fixed", agent_file("a.py", think, TOP)], rounds=1, repetitions=1, limits=limits
        )
    finally:
        os.sched_setaffinity(0, cores)
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert not results.excluded


def test_the_global_generators_are_private_and_repeatable():
    top = "import random, numpy"
    user = agent_file("user.py", "return random.randrange(2) + numpy.random.randint(2)", top)
    field = [user, "markov", "cycle", agent_file("honest.py", HONEST)]

    def play(out, jobs, meddling):
        agent_file("meddler.py", f"{meddling}; return 0", top)
        run([*field, "meddler.py"], MULTIPLES, out=out, jobs=jobs, rounds=100, repetitions=8)
        return leaderboards(out)

    reseeding = "random.seed(0); numpy.random.seed(0)"
    assert play("a", 1, reseeding) == play("b", 2, reseeding) == play("c", 1, "pass")


def test_each_match_has_global_generators_of_its_own():
    agent_file(
        "a.py", "return self.move", "from random import randrange", "self.move = randrange(2)"
    )
    results = run(["a.py", "fixed"], rounds=1, repetitions=200)
    row = results.standings[0]  # 400 independent coin tosses
    assert row["high"] - row["score"] == pytest.approx(1.96 * 0.5 / 20, rel=0.15)


@pytest.mark.time_limits
def test_a_slow_start_is_forgiven_also_when_a_call_comes_first():
    agent_file("a.py", f"if READY: return 0\nREADY.append(1)\n{thinking(0.6)}", "READY = []")
    assert not run(["a.py", "fixed"], {"name": "evens-and-odds"}, repetitions=1).excluded


def test_isolation_changes_no_result():
    field = [
        agent_file("a.py", "return {0: 1, 1: 1 + view.round % 3}"),
        agent_file("b.py", HONEST),
        "markov",
    ]
    table = MULTIPLES | {"calls": "chosen", "magic": {}}
    assert run(field, table).standings == run(field, table, trust=True).standings


def finding(code, top="", **settings):
    """What the expression `code` gives inside a submission, carried out in its log."""
    act = f"raise RuntimeError(ascii(attempt(lambda: {code})))"
    top = f"{TOP}, gc, socket, subprocess, threading, tempfile\n{top}\n"
    top += "def attempt(f):\n    try: return f()\n    except OSError as e: return type(e).__name__"
    rival = agent_file("rival.py", top="SECRET = 'rival-' + 'secret'")
    results = run([agent_file("spy.py", act, top), rival], out="out", **settings)
    assert by_name(results)["rival"]["forfeits"] == 0
    log = Path("out/logs/spy.log").read_text()
    return ast.literal_eval(log.split("\nRuntimeError: ")[1].partition("\n")[0])


@pytest.mark.own_fork_server
def test_the_process_holds_no_opponent_seed_or_variable(monkeypatch):
    monkeypatch.setenv("ORGANISER_TOKEN", "token-secret")
    search = """
def search():
    frames, frame = [], sys._getframe()
    while frame := frame.f_back:
        frames.append(dict(frame.f_locals))
    gc.unfreeze()
    things = gc.get_referents(*gc.get_objects(), *frames)
    text = " ".join(str(t) for t in things if type(t) in (str, bytes, int) and t != 0)
    text += str(os.environ) + str(sys.orig_argv)
    backwards = ("terces-lavir", "terces-nekot", "1234567897", "yp.yps")
    return [word[::-1] for word in backwards if word[::-1] in text]
"""
    assert finding("search()", search, seed=7987654321) == ["spy.py"]


def test_patching_arena_changes_nothing_for_anyone_else():
    patch = """
        import arena.engine.batch, arena.engine.players.plain, arena.games.stones as stones
        stones.Stones.settle = arena.engine.batch.Batch.ask = None
        arena.engine.players.plain.read_choice = lambda *_: 99
    """
    field = ["markov", "cycle"]
    patched = run([*field, agent_file("a.py", top=patch)])
    assert patched.standings == run([*field, agent_file("a.py")]).standings
    forged = by_name(run([*field, agent_file("a.py", "return 1.0", patch)]))["a"]
    assert forged["score"] == 0 and forged["forfeits"] == forged["matches"]


@confined
@pytest.mark.parametrize(
    "deed",
    [
        "open('{here}/rival.py').read()",
        "os.listdir('{here}')",
        "open('{here}/out/leaderboard.csv', 'w')",
        "open('{here}/out/.lock').read()",
        "open('{here}/spy.py', 'a')",
        "os.remove('{here}/rival.py')",
        "os.chmod('{here}/rival.py', 0)",
        "os.truncate('{here}/rival.py', 0)",
        "os.listdir('..')",
        "open('/proc/{pid}/environ').read()",
        "os.kill({pid}, 0)",
        "resource.prlimit({pid}, resource.RLIMIT_CORE)",
        "os.fork()",
        "subprocess.Popen([sys.executable, '-c', 'pass'])",
    ],
)
def test_what_is_refused(deed, tmp_path):
    code = deed.format(here=tmp_path, pid=os.getpid())
    assert finding(code, "import resource") == "PermissionError"


@confined
def test_no_connection_is_opened():
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert finding(f"socket.create_connection({server.getsockname()})") == "PermissionError"
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_scratch_files_threads_and_installed_packages_work():
    top = """
def work():
    import scipy.linalg
    from concurrent.futures import ThreadPoolExecutor
    with open("notes.txt", "w") as notes, tempfile.TemporaryFile(), ThreadPoolExecutor() as pool:
        return notes.write("abc"), pool.submit(pow, 2, 3).result(), os.getcwd()[::-1]
"""
    # A log would hide the folder's name, were it not backwards.
    written, power, backwards = finding("work()", top, limits={"hang_s": 60, "move_ms": 1000})
    assert (written, power) == (3, 8)
    assert not Path(backwards[::-1]).exists() and not Path("notes.txt").exists()


def test_megabytes_of_printing_leave_our_output_clean_and_the_log_capped():
    noisy = "print('NOISE' * 50_000); os.write(2, b'NOISE' * 999); return 9 * (view.round == 19)"
    config = config_file(["nash", agent_file("noisy.py", noisy, TOP)])
    done = subprocess.run([*ARENA, "run", config], capture_output=True, text=True)
    assert done.returncode == 0 and "NOISE" not in done.stdout + done.stderr
    log = Path("results/t/logs/noisy.log").read_text()
    assert "NOISE" in log and "act returned 9" in log and len(log) < 70_000


@example(b"A", b'{"2": "x"}')
@example(b"A", b'{"-1": "x"}')
@given(
    st.sampled_from([b"C", b"M", b"A", b"N", b""]),
    st.binary() | st.text('[]{}":1-,a').map(str.encode),
)
def test_any_bytes_from_a_child_are_a_sound_reply_or_refused(kind, rest):
    with contextlib.suppress(ValueError):
        answers, faults = wire.decode_reply(kind + rest, rows=2, options=2)
        assert answers is None or answers.shape in ((2,), (2, 2))
        assert faults.keys() <= {0, 1}


@pytest.mark.posix
def test_ctrl_c_during_an_import_gives_the_usual_status():
    write(
        "stopping.py",
        """
        import arena.cli
        code = "import signal; signal.raise_signal(signal.SIGINT)"  # as a dataclass runs code
        arena.cli.app = lambda **_: exec(code)
        arena.cli.main()
        """,
    )
    assert subprocess.run([sys.executable, "-m", "stopping"], check=False).returncode == 130


@pytest.mark.posix
@pytest.mark.parametrize("jobs", ["1", "2"])
@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
def test_no_child_outlives_the_run(how, jobs, tmp_path):
    stuck = "open('stuck', 'w').close()\nwhile True: pass"
    field = [agent_file(f"{name}.py", stuck) for name in "ab"]
    config = config_file(field, limits={"hang_s": 600, "move_ms": 60_000})
    (temp := tmp_path / "temp").mkdir()
    main = subprocess.Popen(
        [*ARENA, "run", config, "--jobs", jobs],
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(temp)},
        start_new_session=True,
    )
    with main, ExitStack() as cleanup:
        cleanup.callback(main.kill)
        # Unlike a Path's, this glob allows for a folder that goes meanwhile, as the probe's does.
        wait_until(lambda: len(glob.glob(f"{temp}/**/stuck", recursive=True)) == int(jobs))  # noqa: PTH207
        family = psutil.Process(main.pid).children(recursive=True)
        if how == "kill":
            main.kill()
        else:
            os.killpg(main.pid, signal.SIGINT)
            assert main.wait(30) == 130 and b"Traceback" not in main.stderr.read()
    assert len(family) >= 2 * int(jobs)
    wait_until(lambda: not any(map(alive, family)), 15)
    assert not list(temp.rglob("stuck"))
