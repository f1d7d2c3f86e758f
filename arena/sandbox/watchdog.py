"""Holds submissions' processes to the limits, from outside.

A process is charged for the CPU that it uses and for the time that it sleeps while we wait for
it. It is never charged for waiting its turn, so a busy machine excludes nobody.
"""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from arena.sandbox.limits import Limits

TICK_S = 0.05
SWEEP_TICKS = 5  # processes that we are not waiting for are looked at less often
GRACE_S = 0.25
MESSAGE_S = 0.0002  # our own work in the submission's process
MAX_SCRATCH_FILES = 10_000


class Meter:
    """One process's account. The worker says what it waits for; the watchdog calls `look`."""

    def __init__(self, pid: int, limits: Limits, scratch: Path, alone: bool) -> None:
        self._limits, self._scratch, self._alone = limits, scratch, alone
        self._family = [psutil.Process(pid)]
        self._lock = threading.RLock()
        self.breach = ""
        self.stage = "on import"
        self.waiting = False
        self.messages = self.pulses = self.moves = self.planned_moves = 0
        self.peak_mb = self._cpu = self._asleep = self._in_call = 0.0
        self._import_cpu: float | None = None
        self._grace = limits.hang_s
        self._seen = (-1, -1)

    def loaded(self, planned_moves: int) -> None:
        """Time counts towards the moves from here on."""
        with self._lock:
            self._find_family()
            self._measure()
            self._import_cpu, self.planned_moves, self._asleep = self._cpu, planned_moves, 0.0

    def warmed_up(self) -> None:
        """Building and the first round are forgiven up to `hang_s`, for imports made there."""
        with self._lock:
            self._measure()
            self._grace = min(self._grace, self.spent)

    @property
    def spent(self) -> float:
        """CPU seconds since the import."""
        return 0.0 if self._import_cpu is None else self._cpu - self._import_cpu

    @property
    def move_ms(self) -> float:
        """The mean CPU time of a move, once warmed up."""
        return 1000 * max(0, self.spent - self._grace) / max(1, self.moves)

    def look(self, elapsed: float, thorough: bool = False) -> None:
        """Account for the `elapsed` seconds, and kill the process if it is over a limit."""
        with self._lock:
            if self.breach or not self._family:
                return
            if thorough:
                self._find_family()
            before, now = self._cpu, (self.messages, self.pulses)
            sleeping = self._measure()
            used = self._cpu - before
            if sys.platform != "linux":  # elsewhere a sleeper may be reported as running
                sleeping = used == 0
            asleep = max(0.0, elapsed - used) * sleeping
            if self.waiting and now[0] == self._seen[0]:
                self._asleep += asleep
            self._in_call = (
                self._in_call + used + asleep if self.waiting and now == self._seen else 0
            )
            self._seen = now
            self.breach = self._judge() or (self._judge_scratch() if thorough else "")
            if self.breach:
                if self.waiting and sys.platform != "win32":
                    with suppress(psutil.Error):
                        self._family[0].send_signal(signal.SIGUSR1)  # it logs where it is
                        time.sleep(TICK_S)
                self.kill()

    def kill(self) -> None:
        with self._lock:
            for process in self._family:
                with suppress(psutil.Error):
                    process.kill()
            self._family = []

    def _find_family(self) -> None:
        """On Windows even the interpreter itself may be a child of the process that we started."""
        if self._family and not self._alone:
            with suppress(psutil.Error):
                found = self._family[0].children(recursive=True)
                self._family += [process for process in found if process not in self._family]

    def _measure(self) -> bool:
        """Update the CPU time and memory. Returns whether the whole family sleeps."""
        cpu, memory, sleeping = 0.0, 0, True
        for process in self._family:
            with suppress(psutil.Error), process.oneshot():
                cpu += sum(process.cpu_times()[:4])
                memory += process.memory_info().rss
                sleeping &= process.status() != psutil.STATUS_RUNNING
        self._cpu = max(self._cpu, cpu)
        self.peak_mb = max(self.peak_mb, memory / 2**20)
        return sleeping

    def _judge(self) -> str:
        limits = self._limits
        budget = max(self.moves, self.planned_moves) * limits.move_ms / 1000
        if self.peak_mb > limits.memory_mb:
            return f"used more than {limits.memory_mb} MB of memory (memory_mb)"
        if self._in_call > limits.hang_s + limits.pulse_s:
            return f"hung: no answer within {limits.hang_s:g} s {self.stage} (hang_s)"
        # A call that is still running may yet prove to be a hang, which says more.
        if self.spent - self._in_call > budget + self._grace + GRACE_S + self.messages * MESSAGE_S:
            return f"too slow: over {limits.move_ms:g} ms of CPU time a move on average (move_ms)"
        if self._asleep - self._in_call > budget + limits.hang_s + limits.pulse_s:
            return f"too slow: slept over {limits.move_ms:g} ms a move on average (move_ms)"
        return ""

    def _judge_scratch(self) -> str:
        files = size = 0
        with suppress(OSError, RecursionError):
            for root, folders, names in os.walk(self._scratch):
                files += len(folders) + len(names)
                size += sum(Path(root, name).lstat().st_size for name in names[:MAX_SCRATCH_FILES])
                if files > MAX_SCRATCH_FILES or size > self._limits.memory_mb * 2**20:
                    return (
                        f"wrote more than {self._limits.memory_mb} MB or "
                        f"{MAX_SCRATCH_FILES:,} files to its scratch folder"
                    )
        return ""


class Watchdog:
    """A thread that looks at every meter. Killing a process also frees whoever waits for it."""

    def __init__(self) -> None:
        self.meters: list[Meter] = []
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> "Watchdog":
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._done.set()
        self._thread.join()

    def _watch(self) -> None:
        tick = 0
        while not self._done.wait(TICK_S):
            tick += 1
            for meter in list(self.meters):
                # Exactly one tick is charged, so a suspended laptop counts for nothing.
                if meter.waiting or tick % SWEEP_TICKS == 0:
                    meter.look(TICK_S, thorough=tick % (4 * SWEEP_TICKS) == 0)
