"""Holds one submission's process to the limits, from outside.

A process is charged for the CPU that it uses and for the time that it sleeps while we wait for
it. It is never charged for waiting its turn, so a busy machine excludes nobody.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from decimal import ROUND_UP, Context
from pathlib import Path

from arena.sandbox.gauges import descendants, gauge_of
from arena.sandbox.limits import MAX_SCRATCH_FILES, Limits

GRACE_S = 0.25
OVERDRAFT_S = 1.0
MESSAGE_S = 0.0002  # our own work in the submission's process
WEIGH_AFTER_S = 0.01  # filling memory takes CPU time, so it is read only after so much more
LAST_WORDS_S = 0.05
MOST_EXCUSED_S = 1.0
KILL = signal.SIGTERM if sys.platform == "win32" else signal.SIGKILL


class Meter:
    """One process's account of time and memory.

    The worker updates it; the watchdog calls `look`.
    """

    def __init__(self, pid: int, limits: Limits, scratch: Path, alone: bool) -> None:
        self._pid, self._limits, self._scratch, self.alone = pid, limits, scratch, alone
        self._family = {pid: gauge_of(pid)}
        self._lock = threading.RLock()
        self.breach = ""
        self.out_of_memory = False
        """Whether the breach is about memory or scratch space."""
        self.overdrawn = False
        """Whether the process has spent seconds more than its moves so far have earned."""
        self.stage = "on import"
        self.extra_s = 0.0
        """The seconds that the current step may take beyond `hang_s`."""
        self.waiting = False
        self.messages = self.pulses = self.moves = self.planned_moves = 0
        self.peak_mb = 0.0
        self.private_mb = 0.0
        """The peak of what this process alone adds to the machine. Until it has loaded,
        this may include the pages shared with the fork server."""
        self._shared_mb = 0.0
        self._cpu = self._asleep = self._in_call = 0.0
        self._weighed_at, self._searched_at = -WEIGH_AFTER_S, 0.0
        self._free_cpu: float | None = None
        self._grace, self._warm = limits.hang_s, False
        self._seen = (-1, -1)

    def loaded(self, planned_moves: int) -> None:
        """Note that the import has ended, so that time counts towards the moves from here on."""
        with self._lock:
            self._find_family()
            self._clock()
            self.find_shared()
            self._weigh()
            self._free_cpu, self.planned_moves, self._asleep = self._cpu, planned_moves, 0.0

    def warmed_up(self) -> None:
        """Note that the first round has ended.

        Building and the first round are forgiven up to `hang_s`, for imports made there.
        """
        with self._lock:
            self._clock()
            self._weigh_if_due()
            self._grace, self._warm = min(self._grace, self.spent), True

    def started(self) -> None:
        """Note that the author's code is about to run, so that Python's own start is free."""
        with self._lock:
            self._clock()
            self._weigh()

    @contextmanager
    def excusing(self) -> Iterator[None]:
        """Do not charge for the CPU time used meanwhile, since the work is ours."""
        with self._lock:
            self._clock()
            before = self._cpu
        yield
        with self._lock:
            self._clock()
            if self._free_cpu is not None:
                self._free_cpu += min(self._cpu - before, MOST_EXCUSED_S)

    def seconds_used(self) -> float:
        """Return how long the process has computed or slept so far. Call this before `loaded`."""
        with self._lock:
            self._clock()
            return self._cpu + self._asleep

    @property
    def alive(self) -> bool:
        return bool(self._family)

    @property
    def spent(self) -> float:
        """CPU seconds since the import."""
        return 0.0 if self._free_cpu is None else self._cpu - self._free_cpu

    @property
    def move_ms(self) -> float:
        """The mean CPU time of a move, once warmed up."""
        return 1000 * max(0, self.spent - self._grace) / max(1, self.moves)

    @property
    def unsearched(self) -> float:
        """CPU seconds since the last thorough look for hidden memory and files."""
        return self._cpu - self._searched_at if self._family else 0.0

    def look(self, elapsed: float, thorough: bool = False) -> None:
        """Account for the `elapsed` seconds, and kill the process if it is over a limit."""
        with self._lock:
            if self.breach or not self._family:
                return
            if thorough:
                self._find_family()
            used = self._account(elapsed)
            self.breach = self._judge_space(thorough)
            self.out_of_memory = bool(self.breach)
            # After Ctrl-Z much has happened, and the pulses that tell of it are not yet read.
            self.breach = self.breach or self._judge_time(unsure=max(0.0, used - 2 * elapsed))
            if self.breach:
                if self.waiting and sys.platform != "win32":
                    self._family[self._pid].signal(signal.SIGUSR1)  # it logs where it is
                    time.sleep(LAST_WORDS_S)
                self.kill()

    def find_shared(self) -> None:
        """Measure the memory that the process shares with others. That takes milliseconds."""
        with self._lock:
            if shared := sum(gauge.shared() for gauge in self._family.values()):  # 0 if it has gone
                self._shared_mb = shared / 2**20

    def kill(self) -> None:
        with self._lock:
            for gauge in self._family.values():
                gauge.signal(KILL)
            self._family = {}

    def _find_family(self) -> None:
        """Add the process's descendants to those that are metered.

        On Windows even the interpreter itself may be a child of the process that we started.
        """
        if self._family and not self.alone:
            for pid in descendants(self._pid):
                if pid not in self._family:
                    self._family[pid] = gauge_of(pid)

    def _clock(self) -> None:
        self._cpu = max(self._cpu, sum(gauge.cpu() for gauge in self._family.values()))

    def _account(self, elapsed: float) -> float:
        """Charge the time since the last look. Returns the CPU time used in it."""
        before, now = self._cpu, (self.messages, self.pulses)
        self._clock()
        used, asleep = self._cpu - before, 0.0
        same_message = self.waiting and now[0] == self._seen[0]
        if same_message and used < elapsed and all(g.asleep(used) for g in self._family.values()):
            asleep = elapsed - used
        self._asleep += asleep
        self._in_call = self._in_call + used + asleep if same_message and now == self._seen else 0
        self._seen = now
        return used

    def _weigh_if_due(self) -> None:
        if self._cpu - self._weighed_at >= WEIGH_AFTER_S:
            self._weigh()

    def _weigh(self, hidden: int = 0) -> None:
        """Read the memory in use, plus `hidden` bytes, and update the peaks."""
        self._weighed_at = self._cpu
        memory = hidden + sum(gauge.resident() for gauge in self._family.values())
        self.peak_mb = max(self.peak_mb, memory / 2**20)
        self.private_mb = max(0.0, self.peak_mb - self._shared_mb)

    def _judge_space(self, thorough: bool) -> str:
        """Return which limit on memory or scratch space is broken, or "" if none is."""
        limit, overflows = self._limits.memory_mb, False
        if thorough:
            self._searched_at, gauges = self._cpu, self._family.values()
            hidden = [gauge.hidden(self._scratch) for gauge in gauges]
            self._weigh(sum(use.memory for use in hidden))
            overflows = _overflows(self._scratch, limit * 2**20 - sum(use.files for use in hidden))
        else:
            self._weigh_if_due()
        if self.peak_mb > limit:
            return f"used more than {limit} MB of memory (memory_mb)"
        if overflows:
            return (
                f"wrote more than {limit} MB or {MAX_SCRATCH_FILES:,} files to its scratch folder"
            )
        return ""

    def _judge_time(self, unsure: float) -> str:
        """Return which time limit is broken, or "". `unsure` seconds do not count as a hang."""
        limits = self._limits
        budget = max(self.moves, self.planned_moves) * limits.move_ms / 1000
        ours = self.messages * MESSAGE_S
        earned = self.moves * limits.move_ms / 1000 + self._grace * self._warm + OVERDRAFT_S
        self.overdrawn = self.moves > 0 and max(self.spent, self._asleep) > earned
        if self._in_call - unsure > (hang_s := limits.hang_s + self.extra_s) + limits.pulse_s:
            return f"hung: no answer within {hang_s:g} s (hang_s) {self.stage}"
        # A call that is still running may yet prove to be a hang, which says more.
        if self.spent - self._in_call > budget + self._grace + GRACE_S + ours:
            return self._too_slow("computed", self.spent, free=self._grace)
        if self._asleep - self._in_call > budget + limits.hang_s + limits.pulse_s:
            return self._too_slow("slept", self._asleep, free=0.0)
        return ""

    def _too_slow(self, verb: str, seconds: float, free: float) -> str:
        """Word the measured time and its limit. A warm-up of `free` seconds is left out."""
        limits = self._limits
        if not self._warm:  # no round has ended, so there is no average
            return (
                f"too slow: {verb} for {_round_up(seconds)} s before its first round ended; the "
                f"limit is {limits.hang_s:g} s (hang_s) and {limits.move_ms:g} ms a move (move_ms)"
            )
        average = _round_up(1000 * (seconds - free) / max(1, self.moves))
        return (
            f"too slow: {verb} for {average} ms a move on average; "
            f"the limit is {limits.move_ms:g} ms (move_ms)"
        )


def _round_up(value: float) -> str:
    """Show three digits, rounded up so that a time over its limit never reads as equal to it."""
    return f"{Context(3, ROUND_UP).create_decimal_from_float(value).normalize():f}"


def _overflows(scratch: Path, room: int) -> bool:
    """Say whether the folder holds more than `room` bytes, or too many files."""
    folders, files = [str(scratch)], 0
    while folders:
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                files += 1
                with suppress(OSError):  # it has just been removed
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
                    else:
                        room -= os.lstat(entry).st_size
                if room < 0 or files > MAX_SCRATCH_FILES:
                    return True
    return room < 0
