"""Identifies who sent a request, by a link's token or the cookie it was traded for."""

import hashlib
import hmac

from fastapi import Request
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from arena.contest.contest import Contest
from arena.contest.store import Participant
from arena.web.rate import RateLimit
from arena.web.server import cookie

COOKIE_DAYS = 60
STUDENT, ORGANISER = "student", "organiser"
WRONG = "This link is not valid, or has been replaced. Ask the organiser for yours."
UNKNOWN = "Open your private link to see this page."


class SignIn:
    """The check of students' and the organiser's tokens and cookies.

    A cookie is made from its token, so replacing a link also signs out whoever had it.
    """

    def __init__(self, contest: Contest) -> None:
        self._store = contest.store
        with self._store.reading() as records:
            self._id = records.get("id")
        self._requests = RateLimit(20, 200, "requests")
        self._failures = RateLimit(1, 60, "wrong links")

    def student(self, request: Request) -> Participant:
        with self._store.reading() as records:
            number = self._holder(request, STUDENT, records.tokens())
            (student,) = records.students(number)
        # Another link may have been opened in a second tab, and tabs share their cookies.
        if request.headers.get("x-student", student.alias) != student.alias:
            raise HTTPException(409, "Another student's link was opened here. Open yours again.")
        return student

    def organiser(self, request: Request) -> None:
        with self._store.reading() as records:
            self._holder(request, ORGANISER, [(0, records.get("organiser"))])

    def with_cookie(self, request: Request, role: str, token: str) -> Response:
        """Return a response that sets the role's cookie, or removes it if `token` is empty."""
        response = JSONResponse({})
        value, days = (_cookie_of(token), COOKIE_DAYS) if token else ("", 0)
        cookie(response, request, self._cookie_name(role), value, days)
        return response

    def _cookie_name(self, role: str) -> str:
        return f"arena-{role}-{self._id}"

    def _holder(self, request: Request, role: str, tokens: list[tuple[int, str]]) -> int:
        """Return the number of whoever's token the request proves, or raise an HTTP error."""
        token, kept = bearer(request), request.cookies.get(self._cookie_name(role), "")
        if not (token or kept):
            raise HTTPException(401, UNKNOWN)
        # A form on another site can make a browser send its cookie, but never a header.
        if not token and request.method != "GET" and "x-arena" not in request.headers:
            raise HTTPException(403, "Another site's page may not send this request.")
        given = (_cookie_of(token) if token else kept).encode(errors="replace")
        fits = [n for n, each in tokens if hmac.compare_digest(given, _cookie_of(each).encode())]
        if not fits:
            self._failures.spend(request.client and request.client.host)
            raise HTTPException(401, WRONG)
        self._requests.spend((role, *fits))
        return fits[0]


def bearer(request: Request) -> str:
    return request.headers.get("authorization", "").partition("Bearer ")[2].strip()


def _cookie_of(token: str) -> str:
    return hashlib.sha256(f"cookie {token}".encode(errors="replace")).hexdigest()
