"""Puts a live contest together."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from fastapi import FastAPI, Request
from starlette.exceptions import HTTPException
from starlette.responses import Response

from arena.contest.check_queue import Checks
from arena.contest.contest import Contest
from arena.contest.info import ContestInfo
from arena.contest.ladder import Ladder
from arena.contest.organiser_routes import organiser_routes
from arena.contest.public_routes import public_routes
from arena.contest.sign_in import SignIn
from arena.contest.store import CannotWrite
from arena.contest.student_routes import MAX_UPLOAD, UPLOAD_PATH, student_routes
from arena.errors import InputError
from arena.matches.confinement import require_hidden
from arena.sandbox.temp_folder import temp_folder
from arena.store.database import FILE
from arena.store.folder import locked
from arena.web.address import Address
from arena.web.guard import refusal
from arena.web.server import new_app


@contextmanager
def contest_app(
    info: ContestInfo, folder: Path, address: Address
) -> Iterator[tuple[FastAPI, Contest]]:
    """Yield the web app and its contest. Until exit, uploads are checked and the ladder runs."""
    for path in (folder, info.config):
        require_hidden(path.resolve(), "Move it to another folder, or choose another --out")
    if (folder / FILE).exists():
        raise InputError(f"{folder} holds the results of 'arena run'. Choose another --out.")
    with ExitStack() as stack:
        folder.mkdir(0o700, parents=True, exist_ok=True)  # it holds all links, code and seeds
        stack.enter_context(locked(folder))
        contest = Contest(info, folder.resolve(), address.url)
        stack.enter_context(contest.store.kept_open())
        contest.take_up()
        checks = stack.enter_context(Checks(contest, stack.enter_context(temp_folder())))
        ladder, sign_in = stack.enter_context(Ladder(contest)), SignIn(contest)
        app = new_app(address, "arena.contest", {UPLOAD_PATH: MAX_UPLOAD})
        app.include_router(public_routes(contest, ladder))
        app.include_router(student_routes(contest, checks, sign_in))
        app.include_router(organiser_routes(contest, checks, ladder, sign_in))
        app.add_exception_handler(CannotWrite, _not_stored)
        yield app, contest


async def _not_stored(request: Request, error: Exception) -> Response:
    message = "The server's disk is full, or has failed, so this was NOT stored."
    return refusal(HTTPException(507, f"{message} Tell the organiser, and send it again later."))
