"""Writes what is handed out: a private page for each student, and the public leaderboard."""

import json
from collections.abc import Sequence
from pathlib import Path

from arena.ratings.grading import Scale
from arena.ratings.standings import Standing
from arena.report import charts, page, viewer
from arena.report.allowed import Disguise, Own
from arena.report.disk import file_names, write_csv, write_whole
from arena.report.grades import Graded
from arena.store.folder import ALIASES, CSV, FEEDBACK, JSON, PUBLIC, our_feedback


def write_public(folder: Path, disguise: Disguise) -> None:
    board = disguise.board()
    excluded = [{"agent": name, "reason": "excluded"} for name in board.excluded]
    standings = [standing._asdict() for standing in board.standings]
    (public := folder / PUBLIC).mkdir(exist_ok=True)
    html = page.render(
        "public.html",
        board=board,
        **charts.of_standings(board.standings, board.against, board.fair_share),
    )
    write_whole(public / "index.html", html)
    write_csv(public / CSV, [Standing._fields, *board.standings])
    write_whole(public / JSON, json.dumps({"standings": standings, "excluded": excluded}, indent=1))
    write_csv(folder / ALIASES, [("name", "alias"), *disguise.aliases.items()])


def write_feedback(
    folder: Path, disguise: Disguise, graded: Sequence[Graded], scale: Scale | None
) -> None:
    board, stems = disguise.board(), file_names([each.entry.name for each in graded])
    (folder / FEEDBACK).mkdir(exist_ok=True)
    for outdated in our_feedback(folder):
        outdated.unlink()
    for entry, entrant, _, grade in graded:
        own = disguise.own(entrant) if entrant else Own("", None, "", "", None, {}, [])
        html = page.render(
            "feedback.html",
            **own._asdict() | {"matches": [*map(viewer.own, own.matches)]},
            board=board,
            name=entry.name,
            late=entry.late,
            note=entrant and entry.note,
            file=entrant and entry.file.rpartition("/")[2],
            grade=grade,
            scale=scale,
        )
        write_whole(folder / FEEDBACK / f"{stems[entry.name]}.html", html)
