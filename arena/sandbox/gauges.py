"""Reads one process from outside: its CPU time, its memory, and whether it sleeps.

A process that has gone reads as using nothing.
"""

import mmap
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from arena.sandbox import proc
from arena.sandbox.confine import can_filter
from arena.sandbox.hidden_use import HiddenUse, find_hidden_use


class Gauge(Protocol):
    """What a meter needs to know of a process. Sizes are in bytes."""

    def cpu(self) -> float: ...

    def resident(self) -> int: ...

    def shared(self) -> int:
        """Return the part of `resident` that the machine would hold without this process too."""

    def hidden(self, scratch: Path) -> HiddenUse: ...

    def asleep(self, used: float) -> bool:
        """Say whether the process waits of its own accord.

        `used` is its CPU since the last look.
        """

    def signal(self, number: int) -> None: ...


def gauge_of(pid: int) -> Gauge:
    return LinuxGauge(pid) if sys.platform == "linux" else PortableGauge(pid)


def descendants(pid: int) -> list[int]:
    import psutil

    with suppress(psutil.Error):
        return [child.pid for child in psutil.Process(pid).children(recursive=True)]
    return []


class LinuxGauge:
    """A gauge that reads /proc sparingly, since each read takes the GIL from the round loop."""

    def __init__(self, pid: int) -> None:
        self._pid, self._folder = pid, f"/proc/{pid}"
        self._clock = ~pid << 3 | 2  # what clock_getcpuclockid gives
        self._born = proc.stat(self._folder).born
        self._machine_shmem = proc.machine_shmem()
        self._children_cpu = 0.0

    def cpu(self) -> float:
        if sys.platform == "linux":
            with suppress(OSError):  # unlike a read, this keeps the GIL
                return time.clock_gettime(self._clock) + self._children_cpu
        return proc.stat(self._folder).cpu + self._children_cpu

    def resident(self) -> int:
        stat = self._live_thread()[1]
        self._children_cpu = stat.children_cpu
        return stat.resident_pages * mmap.PAGESIZE

    def shared(self) -> int:
        text = proc.read(f"{self._folder}/smaps_rollup")
        return 1024 * (proc.number(text, b"Rss") - proc.number(text, b"Private_Dirty"))

    def hidden(self, scratch: Path) -> HiddenUse:
        return find_hidden_use(self._live_thread()[0], scratch, self._machine_shmem)

    def asleep(self, used: float) -> bool:
        before = self.cpu()
        # If it ran meanwhile, a thread may have woken one that we had passed, and then slept.
        return self._all_sleep() and (self.cpu() == before or self._all_sleep())

    def signal(self, number: int) -> None:
        with suppress(OSError):
            if proc.stat(self._folder).born == self._born:  # the pid is still this process's
                os.kill(self._pid, number)

    def _all_sleep(self) -> bool:
        """Say whether every thread sleeps of its own accord, and is not held up by the machine.

        Waiting for a core (R) is the machine's doing. So is waiting for the disk (D), but only
        where the filter keeps a process from entering that state for good.
        """
        held_up = "RD" if can_filter() else "R"
        main = proc.stat(self._folder)
        return main.state not in held_up and (
            main.threads == 1
            or all(proc.stat(thread).state not in held_up for thread in proc.threads(self._folder))
        )

    def _live_thread(self) -> tuple[str, proc.Stat]:
        """Return the /proc folder and the stat of a thread that is still alive.

        Once the main thread has ended, only the others show the memory and the open files.
        """
        main = proc.stat(self._folder)
        if main.state == "Z":
            for thread in proc.threads(self._folder):
                if (stat := proc.stat(thread)).resident_pages:
                    return thread, stat
        return self._folder, main


class PortableGauge:
    """A gauge that asks psutil, for systems other than Linux."""

    def __init__(self, pid: int) -> None:
        import psutil

        self._gone = suppress(psutil.Error)
        self._process = None
        with self._gone:
            self._process = psutil.Process(pid)

    def cpu(self) -> float:
        with self._gone:
            if self._process:
                return float(sum(self._process.cpu_times()[:4]))
        return 0.0

    def resident(self) -> int:
        with self._gone:
            if self._process:
                return int(self._process.memory_info().rss)
        return 0

    def shared(self) -> int:
        return 0  # it was not forked

    def hidden(self, scratch: Path) -> HiddenUse:
        return HiddenUse(0, 0)

    def asleep(self, used: float) -> bool:
        return used == 0  # a sleeper may be reported as running

    def signal(self, number: int) -> None:
        with self._gone:
            if self._process:
                self._process.send_signal(number)
