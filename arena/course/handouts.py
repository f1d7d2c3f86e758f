"""Writes what is handed out: a private page for each student, and the public leaderboard."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from arena.course.anonymiser import Anonymiser, Own
from arena.course.grades import Graded
from arena.ratings.grading import Scale
from arena.ratings.standings import Standing
from arena.report import charts, page, viewer
from arena.report.disk import csv_text, file_names, write_all
from arena.store.folder import ALIASES, CSV, FEEDBACK, JSON, PUBLIC, our_feedback


def write_public(folder: Path, anonymiser: Anonymiser) -> None:
    board = anonymiser.board()
    excluded = [{"agent": name, "reason": "excluded"} for name in board.excluded]
    standings = [standing._asdict() for standing in board.standings]
    html = page.render(
        "public.html",
        "arena.course",
        board=board,
        **charts.of_standings(board.standings, board.against, board.fair_share),
    )
    files = {
        f"{PUBLIC}/index.html": html,
        f"{PUBLIC}/{CSV}": csv_text([Standing._fields, *board.standings]),
        f"{PUBLIC}/{JSON}": json.dumps({"standings": standings, "excluded": excluded}, indent=1),
        ALIASES: csv_text([("name", "alias"), *anonymiser.aliases.items()]),
    }
    write_all(folder, files.items())


def write_feedback(
    folder: Path, anonymiser: Anonymiser, graded: Sequence[Graded], scale: Scale | None
) -> None:
    write_all(folder, _feedback_pages(anonymiser, graded, scale), outdated=our_feedback(folder))


def _feedback_pages(
    anonymiser: Anonymiser, graded: Sequence[Graded], scale: Scale | None
) -> Iterator[tuple[str, str]]:
    """Yield each student's file name and page."""
    board, stems = anonymiser.board(), file_names([each.entry.name for each in graded])
    descriptions = anonymiser.descriptions()
    for each in graded:
        entry, entrant = each.entry, each.entrant
        own = anonymiser.own(entrant) if entrant else Own("", None, "", "", None, {}, [])
        html = page.render(
            "feedback.html",
            "arena.course",
            **own._asdict(),
            reel=viewer.own_reel(own.matches),
            board=board,
            name=entry.name,
            late=entry.is_late,
            note=entrant and entry.note,
            file=entrant and entry.file.rpartition("/")[2],
            grade=each.grade,
            earned=each.earned,
            changes=each.changes,
            in_team=bool(entry.plays_as),
            scale=scale,
            descriptions=descriptions,
        )
        yield f"{FEEDBACK}/{stems[entry.name]}.html", html
