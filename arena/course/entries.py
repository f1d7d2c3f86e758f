"""`arena.entries` lists whose file would play, before any code runs."""

import os
from collections import Counter
from pathlib import Path
from typing import Any

from arena.config.attempts import with_attempts
from arena.config.entrants import ClassTerms, enter_all
from arena.config.load import Config
from arena.config.origin import Origin
from arena.hosting.entrant import Submission
from arena.report.sections import Section, Shown
from arena.uploads.attempts import latest_that_works
from arena.uploads.class_list import with_team_lateness
from arena.uploads.person import Entry
from arena.uploads.preview import Preview, preview
from arena.uploads.roster import read_roster

STATUSES = ("ready", "excluded", "missing")


class Entries(Shown, list[dict[str, Any]]):
    """A dict for each student or upload, as `arena entries --json` prints them."""

    def _sections(self) -> list[Section]:
        rows = [
            [row["name"], row["id"] or "", row["status"], "late" * row["late"], row["file"] or ""]
            for row in self
        ]
        remarks = []
        for row in self:
            remarks += [f"{row['name']}: {row['note']}"] if row["note"] else []
            remarks += [f"{row['name']}: left out {each}" for each in row["left_out"]]
        times = Counter(row["status"] for row in self)
        total = ", ".join(f"{times[status]:,} {status}" for status in STATUSES)
        total += ". No code was run, so one that is ready may still fail."
        headers = ["name", "id", "status", "", "file"]
        return [Section("", headers, rows, remarks, range(5)), Section(total, [], [])]


def entries(path: str | os.PathLike[str], roster: str | os.PathLike[str] | None = None) -> Entries:
    """List the entries of a folder, a zip or a config, without running their code."""
    if Path(path).suffix.lower() == ".toml":
        config = Config(path, roster=str(Path(roster).absolute()) if roster else None)
        entrants, _, course = config.lineup()
        found = course.entries
    else:
        people = read_roster(Path(roster)) if roster else None
        entrants, found = enter_all([], Origin(), [Path(path)], False, ClassTerms(people))
    codes = {
        each.name: latest_that_works(each.code, lambda attempt: preview(attempt).problem)
        if each.code.earlier
        else each.code
        for each in entrants
        if isinstance(each.code, Submission)
    }
    _, found = with_attempts((), found, codes)
    found = with_team_lateness(found)
    return Entries(
        _row(each, Preview([]) if each.missing else preview(codes[each.entrant])) for each in found
    )


def _row(entry: Entry, seen: Preview) -> dict[str, Any]:
    problem = entry.problem or seen.problem
    return {
        "name": entry.name,
        "id": entry.person.id or None,
        "file": entry.file or None,
        "late": entry.is_late,
        "note": " Also: ".join(filter(None, [problem, entry.team_note, entry.note])),
        "status": "missing" if entry.missing else "excluded" if problem else "ready",
        "left_out": seen.left_out,
    }
