"""Remarks, warnings and progress bars for the user, all on standard error."""

import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import TypeVar

from tqdm import tqdm

from arena.text import printable

PATIENCE_S = 2.0
FIRST_LINE_S, LONGEST_SILENCE_S = 5.0, 300.0  # where standard error is no terminal


T = TypeVar("T")


class _Bar(tqdm):  # type: ignore[type-arg]
    """A bar without tqdm's own thread, since a process with threads cannot fork its workers."""

    monitor_interval = 0


class _Lines:
    """Stands in for a bar in a file or a pipe. The pause between its lines doubles each time."""

    def __init__(self, total: int, unit: str, always: bool) -> None:
        """Write the last count on closing if an earlier one was written, or else if `always`."""
        self.n, self._total, self._unit = 0, total, unit
        self._start, self._pause = time.monotonic(), FIRST_LINE_S
        self._due, self._shown = self._start + self._pause, -1 if always else None

    def update(self, more: int = 1) -> None:
        self.n += more
        if (now := time.monotonic()) >= self._due:
            self._pause = min(2 * self._pause, LONGEST_SILENCE_S)
            self._due = now + self._pause
            self._write()

    def close(self) -> None:
        if self._shown not in (None, self.n):
            self._write()

    def _write(self) -> None:
        self._shown, elapsed = self.n, time.monotonic() - self._start
        form = "{percentage:3.0f}% {n_fmt}/{total_fmt} [{elapsed}<{remaining}, {rate_fmt}]"
        line = tqdm.format_meter(self.n, self._total, elapsed, unit=self._unit, bar_format=form)
        with suppress(OSError):  # a log on a full disk must not stop the run
            print(line, file=sys.stderr, flush=True)


def progress_bar(total: int, unit: str, quiet: bool, delay: float = 0) -> _Bar | _Lines:
    hidden = quiet or not total
    if not (hidden or sys.stderr.isatty()):
        return _Lines(total, unit, always=not delay)
    return _Bar(total=total, unit=unit, smoothing=0, miniters=0, delay=delay, disable=hidden)


class Console:
    """Lines for the organiser. Each is said once, and clear of the progress bar."""

    def __init__(self, quiet: bool = False) -> None:
        self.quiet = quiet
        self._said = {""}

    def tell(self, line: str) -> None:
        if not self.quiet:
            self.warn(line)

    def counted(self, items: Iterable[T], total: int, unit: str) -> Iterator[T]:
        """Yield the items, and show a progress bar if they are slow to come."""
        with closing(progress_bar(total, unit, self.quiet, PATIENCE_S)) as bar:
            for item in items:
                yield item
                bar.update()

    @contextmanager
    def working(self, what: str) -> Iterator[None]:
        """Report now and then that a long step, which has nothing to count, is still going on."""
        done, start = threading.Event(), time.monotonic()

        def report() -> None:
            pause = PATIENCE_S
            while not done.wait(pause):
                self.tell(f"{what} ({time.monotonic() - start:.0f} s so far)")
                pause = min(2 * pause, 5 * PATIENCE_S)

        thread = threading.Thread(target=report, daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def warn(self, line: str) -> None:
        if line not in self._said:
            self._said.add(line)
            tqdm.write(printable(line), file=sys.stderr)
