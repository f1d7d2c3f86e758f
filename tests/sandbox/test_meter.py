"""A meter charges a process for what it uses. The tests say how much time has passed."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from unittest import mock

import psutil
import pytest

from arena.sandbox import gauges, hidden_use, meter
from arena.sandbox.limits import Limits
from arena.sandbox.watchdog import Watchdog
from tests.helpers import wait_until

linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
PROGRAM = """
import mmap, os, sys, tempfile, time
MB = 2**20
def ready(): print(flush=True)
def spin():
    ready()
    while True: pass
def doze():
    ready()
    sys.stdin.read()
def filled(megabytes):
    file = tempfile.TemporaryFile(dir=".")
    file.write(b"x" * megabytes * MB)
    file.flush()
    return file
{}
doze()
"""
IN_A_POOL = "from concurrent.futures import ThreadPoolExecutor as P; P().submit({}).result()"
DROPPED_MAP = """
shared = mmap.mmap(-1, 96 * MB)
for start in range(0, 96 * MB, MB):
    shared[start : start + MB] = bytes(MB)
    shared.madvise(mmap.MADV_DONTNEED)
"""
MAPPED_AND_CLOSED = """
import ctypes
for _ in range(6):
    with filled(8) as file:
        ctypes.CDLL(None).mmap(None, 4096, mmap.PROT_READ, mmap.MAP_SHARED, file.fileno(), 0)
"""


@pytest.fixture
def metered(tmp_path):
    """Runs code in a process until it is ready, and gives a meter that waits for it."""

    def start(code, **limits):
        process = subprocess.Popen(
            [sys.executable, "-S", "-c", PROGRAM.format(code)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        cleanup.enter_context(process)
        cleanup.callback(process.kill)
        account = meter.Meter(process.pid, Limits(**limits), tmp_path, sys.platform == "linux")
        assert process.stdout.readline()
        account.waiting = True
        return account, process

    with ExitStack() as cleanup:
        yield start


@pytest.fixture(params=["native", "psutil"])
def either_gauge(request, monkeypatch):
    if request.param == "psutil":
        monkeypatch.setattr(meter, "gauge_of", gauges.PortableGauge)


@pytest.fixture(params=["as we are", "unprivileged"])
def either_user(request, monkeypatch):
    if request.param == "unprivileged":
        monkeypatch.setattr(hidden_use, "_exact_size", lambda mappings: None)
        # Other tests fill and free the machine's shared memory, so it bounds nothing here.
        readings = iter([0])
        monkeypatch.setattr(hidden_use.proc, "machine_shmem", lambda: next(readings, 2**40))


def look_until_breach(account):
    wait_until(lambda: account.look(10) or account.breach)
    return account.breach


@linux
def test_waiting_for_a_core_is_free_in_every_thread(metered):
    account, _ = metered(IN_A_POOL.format("spin"), hang_s=60)
    for _ in range(20):  # 2,000 s in which it got hardly any CPU, and its main thread slept
        account.look(100)
    assert not account.breach


def test_sleeping_in_every_thread_is_a_hang(metered, either_gauge):
    account, process = metered(IN_A_POOL.format("doze"))
    assert "hung" in look_until_breach(account) and not account.out_of_memory
    assert process.wait(30)


@linux
def test_a_stopped_process_is_a_hang(metered):
    account, process = metered("spin()", hang_s=60)
    os.kill(process.pid, signal.SIGSTOP)
    assert "hung" in look_until_breach(account)


def test_cpu_time_and_memory_are_those_that_the_system_reports(metered, either_gauge):
    account, process = metered(
        "ready(); input(); kept = b'x' * 30 * MB\nwhile time.process_time() < 0.15: pass"
    )
    account.loaded(planned_moves=1000)
    before = sum(psutil.Process(process.pid).cpu_times()[:2])
    process.stdin.write(b"\n")
    process.stdin.flush()
    process.stdout.readline()
    account.look(0, thorough=True)
    if sys.platform != "win32":  # there the interpreter may be a child
        used = sum(psutil.Process(process.pid).cpu_times()[:2]) - before
        assert account.spent == pytest.approx(used, abs=0.04)
    assert 30 < account.private_mb <= account.peak_mb < 70


@linux
def test_private_memory_leaves_out_what_a_fork_shares(metered, tmp_path):
    _, parent = metered(
        "shared = b'x' * 40 * MB\nif os.fork(): sys.stdin.read()\nown = b'y' * 10 * MB"
    )
    (child,) = psutil.Process(parent.pid).children()
    account = meter.Meter(child.pid, Limits(), tmp_path, alone=True)
    account.loaded(planned_moves=1)
    account.kill()
    assert account.peak_mb > 50 and 9 < account.private_mb < 15


@linux
@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("kept = [filled(8) for _ in range(8)]", "scratch folder"),
        ("kept = [filled(8) for _ in range(3)]; open('a', 'w').truncate(24 * MB)", "scratch"),
        (MAPPED_AND_CLOSED, "scratch folder"),
        (DROPPED_MAP, "memory_mb"),
    ],
    ids=["nameless files", "with a named file", "closed files", "dropped map"],
)
def test_space_without_a_name_counts(code, reason, metered, either_user):
    account, process = metered(code, memory_mb=40)
    account.look(0, thorough=True)
    assert reason in account.breach and account.out_of_memory and process.wait(30)


@linux
@pytest.mark.parametrize(
    "code",
    [
        "for _ in range(8): filled(8).close()",
        "files = [filled(8) for _ in range(4)]; kept = b'x' * 20 * MB",
        "file = filled(8); copies = [os.dup(file.fileno()) for _ in range(9)]",
        "file = filled(8); maps = [mmap.mmap(file.fileno(), 0) for _ in range(9)]",
        "sparse = mmap.mmap(-1, 900 * MB); sparse[0] = 1",
        "shared = mmap.mmap(-1, 20 * MB)\nfor _ in range(20): shared.write(bytes(MB))",
    ],
    ids=["closed", "two budgets", "many handles", "many maps", "sparse map", "resident map"],
)
def test_nothing_counts_twice_or_before_it_is_used(code, metered, either_user):
    account, _ = metered(code, memory_mb=40)
    account.look(0, thorough=True)
    assert not account.breach


@linux
def test_the_watchdog_finds_a_hoard_in_a_process_that_nobody_waits_for(metered):
    honest, _ = metered("", memory_mb=40)
    hoarder, _ = metered(DROPPED_MAP, memory_mb=40)
    honest.waiting = hoarder.waiting = False
    with Watchdog() as watchdog:
        watchdog.meters += [honest, hoarder]
        wait_until(lambda: hoarder.breach)
    assert not honest.breach


@pytest.mark.parametrize(
    ("cpu", "asleep", "warm", "message"),
    [
        (1.234, 0, True, "computed for 12.4 ms a move on average; the limit is 2 ms (move_ms)"),
        (0, 250, True, "slept for 2500 ms a move on average; the limit is 2 ms (move_ms)"),
        (9, 0, False, "computed for 9 s before its first round ended; the limit is 5 s (hang_s)"),
    ],
)
def test_too_slow_gives_the_measured_time_the_limit_and_the_key(
    cpu, asleep, warm, message, monkeypatch, tmp_path
):
    gauge = mock.Mock(**{f"{name}.return_value": 0 for name in ("cpu", "resident", "shared")})
    monkeypatch.setattr(meter, "gauge_of", lambda pid: gauge)
    account = meter.Meter(1, Limits(hang_s=5), tmp_path, alone=True)
    account.loaded(planned_moves=100)
    if warm:
        gauge.cpu.return_value = 3  # a slow start is no part of the average
        account.warmed_up()
    account.moves, account.waiting = 100, True
    gauge.cpu.return_value += cpu
    account.look(cpu)
    account.pulses += 1  # it gets on, so this is no hang
    account.look(asleep)
    assert account.breach.startswith(f"too slow: {message}") and "(move_ms)" in account.breach
