"""Writes what is handed out: a private page for each student, and the public leaderboard."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from arena.errors import InputError
from arena.ratings.grading import Scale
from arena.ratings.standings import Standing
from arena.report import charts, page, viewer
from arena.report.allowed import Disguise, own_log
from arena.report.disk import file_names, write_csv, write_whole
from arena.report.grades import Graded
from arena.store.folder import ALIASES, CSV, FEEDBACK, JSON, PUBLIC, our_feedback
from arena.store.read import Stored
from arena.store.stored_matches import Replay, StoredMatch, kept_rounds
from arena.studies import replay as replays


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
    folder: Path, stored: Stored, disguise: Disguise, graded: Sequence[Graded], scale: Scale | None
) -> None:
    board, stems = disguise.board(), file_names([each.entry.name for each in graded])
    (folder / FEEDBACK).mkdir(exist_ok=True)
    for outdated in our_feedback(folder):
        outdated.unlink()
    for entry, entrant, standing, grade in graded:
        matches = [
            viewer.single(disguise.replay(replay, entry.name), kind=kind, scores=found.scores)
            for kind, found, replay in (_extremes(stored, entry.name) if standing else ())
        ]
        html = page.render(
            "feedback.html",
            board=board,
            name=entry.name,
            alias=entrant and disguise.name(entry.name),
            late=entry.late,
            note=entrant and entry.note,
            file=entrant and entry.file.rpartition("/")[2],
            reason=entrant and entrant.reason,
            caveat=entrant and entrant.caveat,
            log=entrant and own_log(entrant.log),
            standing=standing,
            against=standing and disguise.against(entry.name),
            grade=grade,
            scale=scale,
            matches=matches,
        )
        write_whole(folder / FEEDBACK / f"{stems[entry.name]}.html", html)


def _extremes(stored: Stored, name: str) -> Iterator[tuple[str, StoredMatch, Replay]]:
    """Its best and its worst match. One whose moves are not stored is played again."""
    for kind in ("best", "worst"):
        found = replays.by_kind(stored, [name], kind)
        if kept := kept_rounds(stored, found):
            yield kind, found, kept
            continue
        with suppress(InputError):  # it cannot be, and the page says so
            if (seen := replays.see(stored, found, trust=False)).agrees:
                yield kind, found, seen.replay
