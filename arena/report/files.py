"""Writes a result folder's files. All of them can be rebuilt from the store."""

import json
from pathlib import Path

from arena.ratings.standings import Ratings, Standing
from arena.report import page, remarks
from arena.report.disk import csv_text, file_names, write_all
from arena.report.results import Results
from arena.store.database import FILE
from arena.store.folder import CSV, JSON, LOG_HEADER, LOGS, PAGE, our_logs
from arena.store.read import Stored

FORMAT = 1


def write_files(folder: Path, stored: Stored, ratings: Ratings, with_page: bool) -> Results:
    results = Results(stored, ratings, folder / FILE, kept=True)
    files = {
        JSON: _json(results, stored, ratings),
        CSV: csv_text([Standing._fields, *ratings.standings]),
    }
    if with_page:
        files[PAGE] = page.report(stored, ratings)
    write_all(folder, files.items(), outdated=[folder / PAGE])  # it would show an earlier run
    return results


def write_logs(folder: Path, stored: Stored) -> None:
    stems = file_names([entrant.name for entrant in stored.entrants])
    logs = (
        (f"{LOGS}/{stems[entrant.name]}.log", f"{LOG_HEADER}{entrant.name}\n\n{entrant.log}\n")
        for entrant in stored.entrants
        if entrant.log
    )
    write_all(folder, logs, outdated=our_logs(folder))


def _json(results: Results, stored: Stored, ratings: Ratings) -> str:
    profiles = ratings.profiles
    document = {
        "format": FORMAT,
        "rounds_played": results.rounds_played,
        "standings": results.standings,
        "settled": results.settled,
        "excluded": results.excluded,
        "forfeits": [forfeits._asdict() for forfeits in ratings.forfeits],
        "caveats": remarks.caveats(stored),
        "approximate": stored.game.get("approximate", False),
        "unsolved": stored.game.get("unsolved", False),
        "fair_share": ratings.fair_share,
        "neutralised": ratings.neutralised,
        "identical": ratings.identical,
        "nash_averaging": [r._asdict() for r in ratings.nash_averaging or ()] or None,
        "worst_opponent": {name: next(iter(profile.against)) for name, profile in profiles.items()},
        "by_seat": {name: profile.by_seat for name, profile in profiles.items()},
        "head_to_head": results.head_to_head,
    }
    return json.dumps(document, indent=1, allow_nan=False) + "\n"
