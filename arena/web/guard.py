"""What every request must pass before a route sees it, and what every answer carries."""

import asyncio
from collections.abc import Mapping

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.web.address import Address
from arena.web.rate import RateLimit

MAX_BODY = 4096  # bytes
SILENCE_S = 30  # in the middle of a body
# A whole hall may share one address, so this only stops a flood.
REQUESTS_A_SECOND, REQUESTS_AT_ONCE = 1500, 6000
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
HEADERS = {
    b"content-security-policy": POLICY.encode(),
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"no-referrer",
    b"cross-origin-resource-policy": b"same-origin",
    b"cache-control": b"no-store",
}


def refusal(error: HTTPException) -> JSONResponse:
    return JSONResponse({"error": error.detail}, error.status_code, error.headers)


class Guard:
    """ASGI middleware. `larger` gives the most bytes of a body for paths that take more."""

    def __init__(self, app: ASGIApp, address: Address, larger: Mapping[str, int]) -> None:
        self._app, self._address, self._larger = app, address, larger
        self._rate = RateLimit(REQUESTS_A_SECOND, REQUESTS_AT_ONCE, "requests from your address")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*(HEADERS | dict(message["headers"])).items()]
            await send(message)

        limit = self._larger.get(scope["path"], MAX_BODY)
        try:
            self._check(scope, limit)
        except HTTPException as error:
            return await refusal(error)(scope, receive, send_with_headers)
        await self._app(scope, _limited(receive, limit), send_with_headers)

    def _check(self, scope: Scope, limit: int) -> None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._address.answers_to(host):
            raise HTTPException(
                400, "This server does not go by that name. Its owner can allow one with --url."
            )
        if scope["method"] not in ("GET", "HEAD") and (
            headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
            or (origin is not None and not self._address.is_own_origin(origin, host))
        ):
            raise HTTPException(403, "Another site's page may not send this request.")
        self._rate.spend((scope.get("client") or ("",))[0])
        if int(headers.get("content-length", 0)) > limit:
            raise _too_large(limit)


def _limited(receive: Receive, limit: int) -> Receive:
    """Wrap `receive` to refuse a body that stalls or passes `limit`, as chunks state no length."""
    size, whole = 0, False

    async def counted() -> Message:
        nonlocal size, whole
        try:
            message = await asyncio.wait_for(receive(), None if whole else SILENCE_S)
        except TimeoutError:
            raise HTTPException(408, "The request stopped halfway. Send it again.") from None
        size, whole = size + len(message.get("body", b"")), not message.get("more_body")
        if size > limit:
            raise _too_large(limit)
        return message

    return counted


def _too_large(limit: int) -> HTTPException:
    most = f"{limit / 2**20:.3g} MB" if limit >= 2**20 else f"{limit:,} bytes"
    return HTTPException(413, f"That is too large. The limit is {most}.")
