"""Starts one of Arena's servers on loopback, and asks it things as cheaply as a client can."""

import asyncio
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np


@contextmanager
def server(*arguments: str, cwd: Path | None = None) -> Iterator[tuple[int, int]]:
    """Its port and its process id."""
    command = [sys.executable, "-m", "arena", *arguments, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=cwd) as process:
        try:
            assert process.stdout
            yield int(re.findall(r"127.0.0.1:(\d+)", process.stdout.readline())[0]), process.pid
        finally:
            process.terminate()


class Client:
    """One browser: a kept connection and a cookie. A library would use a core of its own."""

    def __init__(self, port: int) -> None:
        self._port, self._cookie = port, ""
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self.seconds = 0.0
        """What the last request took."""

    async def ask(self, path: str, body: object = None, header: str = "") -> Any:
        """A POST if there is a `body`. Any status above 299 is an error."""
        start = time.perf_counter()
        if not self._streams or self._streams[0].at_eof():
            self._streams = await asyncio.open_connection("127.0.0.1", self._port)
        reader, writer = self._streams
        data = (
            body if isinstance(body, bytes) else b"" if body is None else json.dumps(body).encode()
        )
        lines = [f"{'GET' if body is None else 'POST'} {path} HTTP/1.1", "Host: 127.0.0.1"]
        lines += [f"Content-Length: {len(data)}", "Content-Type: application/json"]
        lines += filter(None, [self._cookie, header])
        writer.write("\r\n".join([*lines, "", ""]).encode() + data)
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        answer = await reader.readexactly(int(re.findall(r"content-length: (\d+)", head)[0]))
        self.seconds = time.perf_counter() - start
        if int(head.split()[1]) > 299:
            raise RuntimeError(f"{path}: {answer.decode()}")
        for cookie in re.findall(r"set-cookie: ([^;]+)", head):
            self._cookie = f"Cookie: {cookie}"
        return json.loads(answer) if "application/json" in head else answer


def quantiles(seconds: list[float]) -> str:
    median, high, most = 1000 * np.quantile(seconds, [0.5, 0.95, 1])
    return f"median {median:.1f} ms, 95% within {high:.1f} ms, at most {most:.0f} ms"
