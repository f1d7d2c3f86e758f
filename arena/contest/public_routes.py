"""The routes that anyone may ask for. All that they give is under aliases."""

import json
from functools import lru_cache

from fastapi import APIRouter
from starlette.responses import JSONResponse, Response

from arena.contest.contest import Contest
from arena.contest.ladder import Ladder
from arena.web.server import page

CHARTED_RUNS = 60
NO_BOARD: dict[str, object] = {
    "run": 0,
    "finished": None,
    "final": False,
    "standings": [],
    "excluded": [],
}


def public_routes(contest: Contest, ladder: Ladder) -> APIRouter:
    router, info = APIRouter(), contest.info

    def last_run() -> int:
        with contest.store.reading() as records:
            return records.last_run()

    @lru_cache(1)
    def board(run: int) -> str:
        with contest.store.reading() as records:
            return json.dumps(records.get("board", NO_BOARD))

    @lru_cache(1)
    def history(run: int) -> str:
        """Return JSON of each alias's rank in evenly spaced runs, including the last."""
        with contest.store.reading() as records:
            runs = records.runs()
            runs = runs[:: -max(1, -(-len(runs) // CHARTED_RUNS))][::-1]
            ranks = [{row[1]: row[0] for row in records.standings(each.number)} for each in runs]
        lines = {alias: [each.get(alias) for each in ranks] for alias in (ranks or [{}])[-1]}
        return json.dumps({"times": [each.finished for each in runs], "ranks": lines})

    @router.get("/")
    def board_page() -> Response:
        return page("arena.contest", "contest/board.html", info=info)

    @router.get("/standings.json")
    def standings() -> Response:
        return Response(board(last_run()), media_type="application/json")

    @router.get("/history.json")
    def ranks_over_time() -> Response:
        return Response(history(last_run()), media_type="application/json")

    @router.get("/api/status")
    def status() -> Response:
        """Report the last run's number, in an answer small enough for pages to poll."""
        with contest.store.reading() as records:
            state = {"run": records.last_run(), "closes": contest.closes(records)}
        playing = ladder.playing_since is not None
        return JSONResponse(state | {"playing": playing, "deadline": contest.terms.deadline})

    return router
