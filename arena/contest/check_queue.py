"""Checks uploads as they come, in a few child processes, and shares those fairly."""

import os
import threading
import time
from collections import Counter, defaultdict
from pathlib import Path

from arena.contest.check_upload import check_version
from arena.contest.child import Child, JobFailed
from arena.contest.contest import Contest
from arena.contest.store import FAILED, PASSED, WAITING, Version

FEWEST_CHECKERS, MOST_CHECKERS = 3, 8
RETRY_S, IDLE_S = 5, 600
MOST_CRASHES = 3


class Checks:
    """The queue of uploads to check.

    A student has one check at a time, and whoever has had the least checking time goes first.
    """

    def __init__(self, contest: Contest, scratch: Path) -> None:
        self._contest, self._scratch = contest, scratch
        self._news, self._stopping = threading.Condition(), threading.Event()
        self._spent: dict[int, float] = defaultdict(float)  # by student
        self._crashes = Counter[int]()  # by version
        self.running: dict[int, Version] = {}  # by student
        self.trouble = ""
        """Why the last check could not be made, if that is no author's fault."""
        number = min(max(os.cpu_count() or 1, FEWEST_CHECKERS), MOST_CHECKERS)
        self._children = [Child() for _ in range(0 if contest.unsafe else number)]
        self._threads = [threading.Thread(target=self._work, args=(c,)) for c in self._children]
        contest.listeners.append(self._wake)

    def __enter__(self) -> "Checks":
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._stopping.set()
        self._wake()
        for child in self._children:
            child.close()
        for thread in self._threads:
            thread.join()

    def in_turn(self, waiting: list[Version]) -> list[Version]:
        """Sort the waiting versions into the order in which they will be checked."""
        return sorted(waiting, key=lambda each: (self._spent.get(each.student, 0), each.id))

    def _wake(self) -> None:
        with self._news:
            self._news.notify_all()

    def _work(self, child: Child) -> None:
        while version := self._take(child):
            start = time.monotonic()
            try:
                self._check(child, version)
                self.trouble = ""
            except (JobFailed, OSError) as error:
                self.trouble = f"A check could not be made, and is tried again: {error}"
                self._stopping.wait(RETRY_S)
            with self._news:
                self._spent[version.student] += time.monotonic() - start
                del self.running[version.student]
                self._news.notify_all()
        child.rest()

    def _take(self, child: Child) -> Version | None:
        """Wait for the next version to check. Return None once the server stops."""
        with self._news:
            while not self._stopping.is_set():
                with self._contest.store.reading() as records:
                    waiting = records.versions(status=WAITING)
                for version in self.in_turn(waiting):
                    if version.student not in self.running:
                        self.running[version.student] = version
                        return version
                if not self._news.wait(IDLE_S):
                    child.rest()
        return None

    def _check(self, child: Child, version: Version) -> None:
        contest = self._contest
        try:
            arguments = contest.info.config, contest.store.path, version, self._scratch
            status, verdict = child.call(check_version, *arguments)
        except JobFailed as failure:
            self._crashes[version.id] += failure.crashed
            if self._crashes[version.id] < MOST_CRASHES:
                raise
            status, verdict = FAILED, "Failed: it could not be checked. Please tell the organiser."
        with contest.changing() as records:
            records.judge(version.id, status, verdict)
            if status == PASSED:
                records.changed()
