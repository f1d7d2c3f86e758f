"""The guard alone, given each part of a request in turn. A real server may join the parts."""

import asyncio
from types import SimpleNamespace

import pytest
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from arena.web import guard


async def echo(scope, receive, send):
    await Response(await Request(scope, receive).body())(scope, receive, send)


def guarded():
    return guard.Guard(echo, SimpleNamespace(answers_to=lambda host: True), {})


def post(app, parts=(b"",), client="one"):
    """Return the first message of the answer, which holds its status and headers."""
    left, sent = [*parts], []

    async def receive():
        await asyncio.sleep(0)
        return {"type": "http.request", "body": left.pop(0), "more_body": bool(left)}

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "method": "POST", "path": "/", "headers": [], "client": (client, 1)}
    asyncio.run(app(scope, receive, send))
    return sent[0]


def test_a_flood_is_refused_and_other_addresses_are_served(monkeypatch):
    monkeypatch.setattr(guard, "REQUESTS_A_SECOND", 1e-9)
    monkeypatch.setattr(guard, "REQUESTS_AT_ONCE", 2)
    app = guarded()
    assert [post(app)["status"] for _ in range(3)] == [200, 200, 429]
    assert post(app, client="other")["status"] == 200


def test_no_cache_may_keep_an_answer():
    assert dict(post(guarded())["headers"])[b"cache-control"] == b"no-store"


def test_the_parts_of_a_body_count_together():
    assert post(guarded(), [b"x" * (guard.MAX_BODY - 1), b"x"])["status"] == 200
    with pytest.raises(HTTPException, match="413"):
        post(guarded(), [b"x" * guard.MAX_BODY, b"x"])


def test_a_body_that_stops_coming_is_given_up(monkeypatch):
    monkeypatch.setattr(guard, "SILENCE_S", 0)
    with pytest.raises(HTTPException, match="408"):
        post(guarded())
