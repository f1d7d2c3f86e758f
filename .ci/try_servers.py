"""Asks an installed Arena's servers for their pages, which shows that the wheel holds them."""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())


@contextmanager
def serving(*arguments: str) -> Iterator[str]:
    command = ["arena", *arguments, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield re.findall(r"http://[\d.:]+", server.stdout.readline())[0]
        finally:
            server.terminate()


def get(url: str, body: bytes | None = None) -> str:
    with browser.open(Request(url, body, {"Content-Type": "application/json"})) as response:
        return response.read().decode()


with serving("play", "--web", "--no-browser", "--against", "markov") as url:
    for file in re.findall(r'"(/static/[^"]+)"', get(url)):
        get(url + file)
    assert "<svg" in get(f"{url}/hall/code.svg")
    key = get(f"{url}/api/matches", b"{}").split('"')[3]
    assert '"accepted":true' in get(f"{url}/api/matches/{key}/answer", b'{"turn":0,"option":1}')

if sys.platform == "win32":  # a live contest needs a system that confines
    sys.exit()

with serving("serve", "configs/ladder.toml") as url:
    for page in ("/", "/me", "/organiser"):
        for file in re.findall(r'"(/static/[^"]+|/viewer.js)"', get(url + page)):
            get(url + file)
    token = Path("results/ladder-live/organiser.txt").read_text().strip().partition("#")[2]
    browser.addheaders = [("Authorization", f"Bearer {token}")]
    get(f"{url}/api/organiser/students", b'{"name": "Ann"}')
    link = get(f"{url}/api/organiser/links.csv").split(",")[-1].strip()
    subprocess.run(["arena", "submit", "mine.py", link], check=True)
