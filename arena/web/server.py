"""A guarded FastAPI application with Arena's pages, and the server that runs it."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from pydantic import BaseModel, ConfigDict
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, Response
from starlette.staticfiles import StaticFiles

from arena.errors import InputError
from arena.text import one_line
from arena.web.address import Address
from arena.web.guard import Guard, refusal

TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}


class Body(BaseModel):
    """A request's JSON, which takes no unknown key and converts no value."""

    model_config = ConfigDict(extra="forbid", strict=True)


class _Static(StaticFiles):
    """Files that a browser may keep, as long as it asks whether they have changed."""

    def file_response(self, full_path: Any, *arguments: Any, **keywords: Any) -> Response:
        response = super().file_response(full_path, *arguments, **keywords)
        response.headers["cache-control"] = "no-cache"
        # Windows may call a script text/plain, which a browser then refuses to run.
        response.headers["content-type"] = TYPES[str(full_path).rpartition(".")[2]]
        return response


def new_app(
    address: Address, package: str, larger_bodies: Mapping[str, int] | None = None
) -> FastAPI:
    """Make a guarded application that serves the static files of `package` and the shared ones.

    Every refusal is JSON with an `error`, or a page if a browser was going there.
    """
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.add_middleware(Guard, address=address, larger=larger_bodies or {})
    homes = (package, "arena.web", "arena.report")
    app.mount("/static", _Static(packages=[(home, "static") for home in homes]))
    for kind in (HTTPException, InputError, RequestValidationError):
        app.add_exception_handler(kind, _refuse)
    return app


def page(package: str, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    """Answer with a template of the package. It may extend the shared ones."""
    return HTMLResponse(_templates(package).get_template(template).render(values), status)


def download(content: str | bytes, name: str) -> Response:
    """Answer with a file to download. `name` is not escaped, so it must never be a user's."""
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    kind = "text/csv" if name.endswith(".csv") else "application/octet-stream"
    return Response(content, headers=headers, media_type=kind)


def cookie(response: Response, request: Request, name: str, value: str, days: int) -> None:
    """Set a cookie that no script can read, and no other site's page can make a browser send."""
    secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(name, value, days * 86_400, secure=secure, httponly=True, samesite="strict")


def server_of(app: FastAPI) -> uvicorn.Server:
    """Make a server that logs no requests. Pass the address's socket to its `run`."""
    return uvicorn.Server(
        uvicorn.Config(
            app,
            log_level="error",
            access_log=False,
            server_header=False,
            lifespan="off",
            ws="none",
            timeout_keep_alive=30,
            timeout_graceful_shutdown=3,
        )
    )


@cache
def _templates(package: str) -> Environment:
    loader = ChoiceLoader([*map(PackageLoader, (package, "arena.web", "arena.report"))])
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        error = HTTPException(400, one_line(f"{first['loc'][-1]}: {first['msg']}."))
    elif not isinstance(error, HTTPException):
        error = HTTPException(400, str(error))
    if "text/html" in request.headers.get("accept", ""):
        return page("arena.web", "refused.html", error.status_code, message=error.detail)
    return refusal(error)
