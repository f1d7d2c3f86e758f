"""The browser game's routes."""

import io
from typing import Annotated

import segno
from fastapi import FastAPI, Query, Request
from pydantic import Field
from starlette.responses import JSONResponse, Response

from arena.play.hall import HallEntry
from arena.play.lobby import Lobby
from arena.play.menu import GAMES, OPPONENTS, Menu
from arena.play.table import Table
from arena.play.web_match import WebMatch
from arena.text import one_line
from arena.web.address import Address
from arena.web.rate import RateLimit
from arena.web.server import Body, cookie, download, new_app, page

NICKNAME_LENGTH = 24
MOVES_A_SECOND, MOVES_AT_ONCE = 50, 400  # in one match
STARTS_A_SECOND, STARTS_AT_ONCE = 10, 600  # from one address, which a whole hall may share


class RematchRequest(Body):
    """A match like an earlier one. With `make_room`, another of the visitor's may end for it."""

    make_room: bool = False


class NewMatchRequest(RematchRequest):
    """A new match. Where the server has one fixed game, the choice of game is not read."""

    game: str = ""
    form: str = ""
    players: int = 0
    opponent: str = ""
    nickname: str | None = Field(default=None, max_length=NICKNAME_LENGTH)


class AnswerRequest(Body):
    """One decision. `since` is how many rounds the page has been told of."""

    turn: int
    option: int
    since: int = Field(default=0, ge=0)


def game_app(address: Address, menu: Menu, lobby: Lobby) -> FastAPI:
    app = new_app(address, "arena.play")
    moves = RateLimit(MOVES_A_SECOND, MOVES_AT_ONCE, "moves")
    starts = RateLimit(STARTS_A_SECOND, STARTS_AT_ONCE, "new matches")
    cookie_name = f"arena-player-{address.port}"  # a cookie knows no ports

    def own_match(request: Request, key: str) -> WebMatch:
        match = lobby.find(request.cookies.get(cookie_name), key)
        moves.spend(key)
        return match

    def open_match(
        request: Request, table: Table, nickname: str | None, make_room: bool
    ) -> Response:
        starts.spend(request.client and request.client.host)
        visitor, key = lobby.open(request.cookies.get(cookie_name), nickname, table, make_room)
        response = JSONResponse({"key": key}, 201)
        cookie(response, request, cookie_name, visitor.token, days=1)
        return response

    @app.get("/")
    def start_page(request: Request) -> Response:
        visitor = lobby.visitor(request.cookies.get(cookie_name))
        fixed = menu.fixed and menu.fixed.layout
        return page(
            "arena.play",
            "start.html",
            games=GAMES,
            opponents=OPPONENTS,
            fixed=fixed,
            nickname=visitor.nickname if visitor else "",
            longest=NICKNAME_LENGTH,
        )

    @app.get("/match/{key}")
    def match_page(key: str) -> Response:
        return page("arena.play", "match.html")

    @app.get("/hall")
    def hall_page() -> Response:
        return page("arena.play", "hall.html", url=address.url, unreachable=not address.reachable)

    @app.get("/hall/code.svg")
    def hall_code() -> Response:
        picture = io.BytesIO()
        segno.make_qr(f"{address.url}/").save(picture, kind="svg", light="#fff", omitsize=True)
        return Response(picture.getvalue(), media_type="image/svg+xml")

    @app.get("/api/hall")
    def hall(nicknames: bool = True) -> Response:
        players = [HallEntry(each.number, each.nickname, match) for each, match in lobby.matches()]
        return JSONResponse(lobby.hall.summary(players, nicknames))

    @app.get("/api/matches")
    def unfinished(request: Request) -> Response:
        visitor = lobby.visitor(request.cookies.get(cookie_name))
        return JSONResponse(
            [
                {"key": key, "title": match.table.layout["title"], "played": match.progress.rounds}
                for key, match in [*(visitor.matches.items() if visitor else ())]
                if match.ending is None
            ]
        )

    @app.post("/api/matches")
    def start(request: Request, wanted: NewMatchRequest) -> Response:
        table = menu.table(wanted.game, wanted.form, wanted.players, wanted.opponent)
        nickname = wanted.nickname and one_line(wanted.nickname, NICKNAME_LENGTH)
        return open_match(request, table, nickname, wanted.make_room)

    @app.post("/api/matches/{key}/again")
    def again(request: Request, key: str, wanted: RematchRequest) -> Response:
        return open_match(request, own_match(request, key).table, None, wanted.make_room)

    @app.get("/api/matches/{key}")
    def state(request: Request, key: str, since: Annotated[int, Query(ge=0)] = 0) -> Response:
        match = own_match(request, key)
        return JSONResponse(match.state(since) | {"layout": match.table.layout})

    @app.post("/api/matches/{key}/answer")
    def answer(request: Request, key: str, answer: AnswerRequest) -> Response:
        match = own_match(request, key)
        played = match.answer(answer.turn, answer.option)
        return JSONResponse(match.state(answer.since) | {"accepted": played})

    @app.post("/api/matches/{key}/stop")
    def stop(request: Request, key: str) -> Response:
        own_match(request, key).stop("You stopped the match.")
        return JSONResponse({})

    @app.get("/api/matches/{key}/moves.csv")
    def moves_file(request: Request, key: str) -> Response:
        return download(own_match(request, key).csv(), "moves.csv")

    return app
