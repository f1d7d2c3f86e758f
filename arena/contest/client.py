"""The student's end of a live contest, for `arena submit`. No message repeats the token."""

import json
import re
import time
from contextlib import suppress
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from arena.contest.moments import in_local_time
from arena.errors import InputError
from arena.text import one_line
from arena.web.address import is_loopback

TIMEOUT_S = 120
RETRIES, RETRY_S = 10, 3
MOST_ANSWERED = 8 * 2**20


class _NoRedirects(HTTPRedirectHandler):
    """A handler that refuses redirects, since the token would be sent to the new address."""

    def redirect_request(self, *arguments: Any) -> None:
        return None


class Unreachable(InputError):
    """The server gave no answer, or not one from a contest, as when a proxy fails."""


class Client:
    """A student's connection. It sends the token in a header, and only to the link's site."""

    def __init__(self, link: str, allow_http: bool) -> None:
        found = re.fullmatch(r"(https?://[^/\s@#?]+)/me/?#([\w-]{20,200})", link.strip(), re.ASCII)
        host = None
        with suppress(ValueError):
            host = found and urlsplit(found[1]).hostname
        if not (found and host):
            raise InputError(
                "that is not a student's link. Give the whole of it, in quotes, as in "
                "'https://arena.example.org/me#...'."
            )
        self.site, self._token = found.groups()
        encrypted = self.site.startswith("https:")
        if not (encrypted or is_loopback(host) or allow_http):
            raise InputError(
                f"{self.site} is plain HTTP, so others on the network could read your link and "
                "your code. Ask the organiser for an https link, or add --allow-http."
            )
        # A proxy sees all of a plain request.
        proxies = ProxyHandler(None if encrypted and not is_loopback(host) else {})
        self._opener = build_opener(proxies, _NoRedirects)

    def state(self, retry: bool = False) -> Any:
        """Fetch the student's state and versions. With `retry`, wait out a server restart."""
        for _ in range(RETRIES * retry):
            with suppress(Unreachable):
                return self._ask("/api/me", "versions")
            time.sleep(RETRY_S)
        return self._ask("/api/me", "versions")

    def upload(self, name: str, main: str, data: bytes) -> int:
        query = urlencode({"file": name, "main": main}, errors="replace")
        return int(self._ask(f"/api/me/versions?{query}", "version", data)["version"])

    def _ask(self, path: str, expected: str, data: bytes | None = None) -> Any:
        headers = {"Authorization": f"Bearer {self._token}"}
        headers["Content-Type"] = "application/octet-stream"
        try:
            try:
                response = self._opener.open(
                    Request(self.site + path, data, headers), None, TIMEOUT_S
                )
            except HTTPError as refusal:
                response = refusal
            with response:
                status, body = response.status, response.read(MOST_ANSWERED)
        except (OSError, HTTPException, ValueError) as error:
            cause = one_line(str(getattr(error, "reason", error)))
            if "CERTIFICATE_VERIFY_FAILED" in cause:
                raise InputError(
                    f"the certificate of {self.site} is not trusted ({cause}). If the organiser "
                    "gave you a certificate file, set SSL_CERT_FILE to its path."
                ) from None
            unsure = " Your page shows whether the upload arrived." * (data is not None)
            raise Unreachable(f"no answer from {self.site} ({cause}). Try again.{unsure}") from None
        if 300 <= status < 400:
            raise InputError(
                f"{self.site} redirects elsewhere, and your link is sent to no other address. "
                "Ask the organiser for a link with the right address."
            )
        answer = {}
        with suppress(ValueError, TypeError):
            answer = dict(json.loads(body))
        if "error" in answer:
            raise InputError(in_local_time(one_line(str(answer["error"]), 500)))
        if status >= 300 or expected not in answer:
            raise Unreachable(
                f"{self.site} answered with status {status}, but not as an Arena contest does. "
                "Try again, or tell the organiser."
            )
        return answer
