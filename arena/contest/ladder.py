"""Decides when the ladder runs, has a child process play it, and records what came of it."""

import json
import math
import re
import shutil
import threading
import time
from contextlib import suppress
from pathlib import Path

from arena.contest.child import Child, JobFailed
from arena.contest.contest import Contest
from arena.contest.ladder_run import LadderResult, audit_page, play_ladder
from arena.contest.store import EXCLUDED, FAILED, PASSED, WAITING, Records, Run, Version
from arena.report.disk import discard_result
from arena.store.database import FILE
from arena.store.folder import AUDIT, FINAL, place_aside
from arena.text import printable

RUNS = "runs"
NEXT_FINAL = f"{FINAL}.new"  # beside the final, so that relative paths hold once it moves there
KEPT_RUNS = 2
RETRY_S = 30
BACKLOG, RUSH = 3, 10  # students waiting for checks: enough to delay a run, and to interrupt one
PATIENCE_S = 300  # the longest that a run gives way to checks
LOOK_S = 5  # between looks at the overrides, and at the clock, which jumps if the machine sleeps


class Ladder:
    """The thread that runs the ladder.

    It runs audits too, so that a run's folder is never removed during its audit.
    """

    def __init__(self, contest: Contest) -> None:
        self._contest, self._child = contest, Child()
        self._news, self._stopping = threading.Event(), False
        self._thread = threading.Thread(target=self._work)
        self._failed = (-1, 0.0)  # at which count of changes, and when
        self._gave_way_at = 0.0
        self._may_break = self._broke_off = False
        self.playing_since: float | None = None
        self.due: float | None = None
        self.trouble = self.audit_state = ""
        self.wants_audit = False
        contest.listeners += [self._news.set, self._make_way]

    def __enter__(self) -> "Ladder":
        if not self._contest.unsafe:
            self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._stopping = True
        self._news.set()
        self._child.close()
        if self._thread.ident:
            self._thread.join()

    def ask_for_audit(self) -> None:
        self.wants_audit = True
        self._news.set()

    def folder_of(self, run: Run) -> Path:
        return self._contest.folder / (FINAL if run.final else f"{RUNS}/{run.number}")

    def _work(self) -> None:
        while not self._stopping:
            self._contest.follow_overrides()
            self._news.clear()
            with self._contest.store.reading() as records:
                runs, changes = records.runs(), records.get("changes", 0)
                self.due, final = self._next_run(records, runs)
            if self.wants_audit and runs:
                self._audit(runs[-1])
            elif self.due is not None and self.due <= time.time():
                self._try_to_play(runs, final)
                self._failed = (changes, time.time()) if self.trouble else (-1, 0.0)
            else:
                self._news.wait(min(LOOK_S, (self.due or math.inf) - time.time()))
            self._child.rest()

    def _next_run(self, records: Records, runs: list[Run]) -> tuple[float | None, bool]:
        """Return when the next run is due if nothing changes, and whether it is the final run."""
        now, closes, changes = time.time(), self._contest.closes(records), records.get("changes", 0)
        versions = records.versions()
        statuses = {version.status for version in versions}
        if statuses.isdisjoint((PASSED, EXCLUDED)) and not any(each.picked for each in versions):
            return None, False
        outdated = not runs or runs[-1].changes != changes
        earliest = self._failed[1] + RETRY_S * (self._failed[0] == changes)
        if closes and now > closes:
            wanted = WAITING not in statuses and (outdated or not runs[-1].final)
            return (earliest if wanted else None), True
        if runs and runs[-1].final:
            if not closes or now <= (self._contest.terms.deadline or now):
                return earliest, False  # the contest has been opened again for everyone
            # The final stands during an extension. New uploads wait for its end, or their author
            # could try one after another on the final's seed.
            if _uploaded_since(versions, runs[-1]):
                return closes + 0.01, True
            return (earliest if outdated else None), True
        after_pause = runs[-1].finished + self._contest.terms.pause_s if runs else 0
        due = max(earliest, after_pause)
        if outdated and due <= now and _students_waiting(versions) >= BACKLOG:
            due = self._give_way()
        times = [due] * outdated + ([closes + 0.01] if closes else [])
        return min(times, default=None), False

    def _give_way(self) -> float:
        """Return the time until which the coming run gives way to checks."""
        self._gave_way_at = self._gave_way_at or time.time()
        return self._gave_way_at + PATIENCE_S

    def _try_to_play(self, runs: list[Run], final: bool) -> None:
        self._may_break, self._broke_off = not final, False
        self.playing_since, broken = time.time(), False
        try:
            self.trouble = self._play(runs, final)
        except (JobFailed, OSError) as error:
            broken = self._broke_off
            self.trouble = "" if broken else str(error)
        self._may_break, self.playing_since = False, None
        if not broken:
            self._gave_way_at = 0.0

    def _make_way(self) -> None:
        """Break the run off for a rush of checks, which its many processes would crowd out."""
        if self._may_break:
            with self._contest.store.reading() as records:
                rush = _students_waiting(records.versions(status=WAITING)) >= RUSH
            if rush and self._may_break and time.time() < self._give_way():
                self._broke_off = True
                self._child.interrupt()

    def _play(self, runs: list[Run], final: bool) -> str:
        """Play and record a run, resuming an interrupted one.

        Return why it has no result, or "" if it has one.
        """
        contest, number = self._contest, runs[-1].number + 1 if runs else 1
        folder = contest.folder / (NEXT_FINAL if final else f"{RUNS}/{number}")
        if not final:
            shutil.rmtree(contest.folder / NEXT_FINAL, ignore_errors=True)
        elif not (folder / FILE).exists():
            self._start_from_final(runs, folder)
        result = self._child.call(play_ladder, contest.info.config, contest.store.path, folder)
        run = Run(number, time.time(), result.changes, final)
        if result.board:
            self._replace_final(folder if final else None)
        with contest.changing() as records:
            _record(records, run, result)
        if result.board:
            kept = {str(each.number) for each in [*runs, run][-KEPT_RUNS:]}
            for old in (contest.folder / RUNS).glob("*"):
                if re.fullmatch(r"\d+(\.old-\d+)?", old.name) and old.name not in kept:
                    with suppress(OSError):
                        discard_result(old, contest.folder / f"run-{old.name}")
            for old in contest.folder.glob(f"{NEXT_FINAL}.old-*"):  # a copy that could not resume
                shutil.rmtree(old, ignore_errors=True)
        return result.problem

    def _start_from_final(self, runs: list[Run], folder: Path) -> None:
        """Start a final run from the last one's store, so that scores need not move.

        If the contest was opened again for everyone and took uploads, it needs a new seed.
        """
        if not (finals := [run for run in runs if run.final]):
            return
        with self._contest.store.reading() as records:
            if not runs[-1].final and _uploaded_since(records.versions(), finals[-1]):
                return
            places = FINAL, records.get("final_aside", FINAL)
        stores = (self._contest.folder / place / FILE for place in places)
        if source := next(filter(Path.is_file, stores), None):
            folder.mkdir(exist_ok=True)
            shutil.copy(source, draft := folder / f".{FILE}.new")
            draft.replace(folder / FILE)

    def _replace_final(self, new: Path | None) -> None:
        """Set any earlier final run aside, and move `new`, if given, into its place.

        The earlier run is kept since it may hold grades.
        """
        final = self._contest.folder / FINAL
        if final.exists():
            aside = place_aside(final)
            with self._contest.store.writing() as records:
                records.set("final_aside", aside.name)
            _say(f"The earlier final run is set aside as {final.rename(aside)}.")
        if new:
            new.rename(final)
            _say(f"The final run is in {final}.")

    def _audit(self, run: Run) -> None:
        try:
            page = self._contest.folder / AUDIT
            self.audit_state = self._child.call(audit_page, self.folder_of(run), page)
            self.audit_state = f"Run {run.number}: {self.audit_state}"
        except (JobFailed, OSError) as error:
            self.audit_state = f"The audit failed: {error}"
        self.wants_audit = False


def _say(line: str) -> None:
    with suppress(OSError):  # the terminal may be long gone
        print(printable(line), flush=True)


def _uploaded_since(versions: list[Version], run: Run) -> bool:
    return any(each.time > run.finished and each.status != FAILED for each in versions)


def _students_waiting(versions: list[Version]) -> int:
    return len({each.student for each in versions if each.status == WAITING})


def _record(records: Records, run: Run, result: LadderResult) -> None:
    for id, log in result.exclusions.items():
        records.judge(
            id, EXCLUDED, f"It passed the check, but was excluded on the ladder.\n\n{log}"
        )
    if not (board := result.board):
        return
    tried_again = {version.id for version in records.versions(status=EXCLUDED)}
    for id, standing in result.standings.items():
        records.update_version(id, standing=json.dumps(standing | {"run": run.number}))
        if id in tried_again:
            records.judge(id, PASSED, "It was excluded on the ladder once, but has played since.")
    for student in records.students():
        records.update_student(student.number, last_run=result.own.get(student.number))
    rows = [
        [s.rank, s.agent, *(round(x, 6) for x in (s.score, s.low, s.high))] for s in board.standings
    ]
    records.add_run(run, rows)
    records.set("aliases", records.get("aliases", {}) | result.aliases)
    shown = {key: getattr(board, key) for key in ("matches", "fair_share", "house", "teachers")}
    shown["standings"] = [standing._asdict() for standing in board.standings]
    shown["excluded"] = [{"agent": name, "reason": "excluded"} for name in board.excluded]
    records.set("board", shown | {"run": run.number, "finished": run.finished, "final": run.final})
