"""Shows how far a wave has got, also inside the chunks that workers are still playing."""

import threading
import time
from contextlib import suppress
from pathlib import Path

from arena.arrays import Ints
from arena.console import progress_bar
from arena.engine.batch import Batch
from arena.engine.recorders import Recorder
from arena.games.game import Outcome

INTERVAL_S = 0.5


class ProgressNotes(Recorder):
    """A recorder that writes a worker's progress to a file, as slow agents make chunks long."""

    def __init__(self, file: str) -> None:
        self._file, self._due = Path(file), time.monotonic() + INTERVAL_S

    def begin(self, batch: Batch, places: Ints) -> None:
        self._matches_a_round = batch.matches / batch.rounds

    def add(self, round: int, outcome: Outcome) -> None:
        if time.monotonic() > self._due:
            self._due = time.monotonic() + INTERVAL_S
            with suppress(OSError):  # on a cluster the folder is not there
                self._file.write_text(str(int((round + 1) * self._matches_a_round)))


class Progress:
    """Counts finished chunks, and what the workers have noted of those under way."""

    def __init__(self, total: int, folder: Path, quiet: bool) -> None:
        self._folder, self._finished = folder, 0
        self._bar = progress_bar(total, "match", quiet)
        self._lock, self._done = threading.RLock(), threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def file(self, key: str) -> str:
        return str(self._folder / f"{key}.progress")

    def finish(self, key: str, matches: int) -> None:
        with self._lock:
            with suppress(OSError):
                Path(self.file(key)).unlink()
            self._finished += matches
            self._show()

    def close(self) -> None:
        self._done.set()
        self._thread.join()
        self._bar.close()

    def _follow(self) -> None:
        while not self._done.wait(INTERVAL_S):
            self._show()

    def _show(self) -> None:
        with self._lock:
            done = self._finished
            for file in self._folder.glob("*.progress"):
                with suppress(OSError, ValueError):  # it may be half written
                    done += int(file.read_text())
            if done > self._bar.n:  # a bar that stands still must not draw over a debugger
                self._bar.update(done - int(self._bar.n))
