"""`arena submit`."""

import io
import os
import threading
import time
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from unittest import mock

import pytest

from tests.contest.live import confined, contest_config, live
from tests.helpers import command, write
from tests.notebooks import BOT, IMAGE, notebook

TOKEN = "t" * 43


@confined
def test_it_lists_what_it_uploads_and_its_status_is_the_checks():
    write("bot/mine.py", "from agent import move\ndef act(view):\n    return move\n")
    write("bot/agent.py", "move = int(open('move.txt').read())\n")
    write("bot/move.txt", "1")
    write("bot/.env", "PASSWORD=1")
    with live(contest_config({"uploads_per_day": 2})) as contest:
        link = contest.students[0].link
        alone = command("submit", "bot/mine.py", link)
        assert (
            alone.status == 1 and "FileNotFoundError" in alone.out and "move.txt (" not in alone.out
        )
        whole = command("submit", "bot", link)
        assert whole.status == 0 and "Version 2 is in play" in whole.out
        assert [line.split()[0] for line in whole.out.splitlines()[1:5]] == [
            "agent.py", "mine.py", "move.txt", "Stored",
        ]  # fmt: skip
        for given, words in ((link, "used your 2 uploads"), (link + "x", "not valid")):
            refused = command("submit", "bot", given)
            assert refused.status == 2 and words in refused.err


@confined
@pytest.mark.posix
def test_a_refusal_gives_its_time_in_the_students_zone():
    write("a.py", "def act(view):\n    return 0\n")
    with live(contest_config({"deadline": "2001-01-01T00:00:00Z"}), checkers=0) as contest:
        try:
            with mock.patch.dict(os.environ, TZ="JST-9"):
                time.tzset()
                refused = command("submit", "a.py", contest.students[0].link)
        finally:
            time.tzset()
    assert "Your deadline was 2001-01-01 09:00:00 JST." in refused.err


@pytest.mark.parametrize(
    ("path", "link", "words"),
    [
        ("a.py", f"http://arena.invalid/me#{TOKEN}", "plain HTTP"),
        ("a.py", f"http://127.0.0.1@arena.invalid/me#{TOKEN}", "not a student's link"),
        ("a.py", f"https://arena.invalid/organiser#{TOKEN}", "not a student's link"),
        ("a.py", "https://arena.invalid/me", "Give the whole of it"),
        ("b.py", f"https://arena.invalid/me#{TOKEN}", "there is no b.py"),
    ],
)
def test_nothing_is_sent_where_it_should_not_go(path, link, words, monkeypatch):
    monkeypatch.setattr("socket.getaddrinfo", lambda *_, **__: pytest.fail("it tried to connect"))
    write("a.py", "def act(view):\n    return 0\n")
    done = command("submit", path, link)
    assert done.status == 2 and words in done.err and TOKEN not in done.err


def test_it_follows_no_redirect():
    asked = []

    class Redirecting(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((self.path, self.headers["Authorization"]))
            self.send_response(307)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    write("a.py", "def act(view):\n    return 0\n")
    with HTTPServer(("127.0.0.1", 0), Redirecting) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        done = command("submit", "a.py", f"http://127.0.0.1:{server.server_port}/me#{TOKEN}")
        server.shutdown()
    assert done.status == 2 and "redirects" in done.err
    assert asked == [("/api/me", f"Bearer {TOKEN}")]


@confined
def test_only_the_code_of_a_notebook_is_stored():
    text = notebook("## Notes", "!pip install x", BOT.format(0))
    write("big.ipynb", notebook("!pip install x", BOT.format(0), image=IMAGE * 2**21))
    with zipfile.ZipFile("bot.zip", "w") as archive:
        archive.writestr("bot.ipynb", text)
        archive.writestr("table.txt", "")
    with live(contest_config()) as contest:
        ann = contest.students[0]
        sent = command("submit", "big.ipynb", ann.link)
        assert sent.status == 0 and "cell 1 line 1, '!pip install x'" in sent.out
        assert ann.hand_in(text.encode(), "bot.ipynb")["status"] == "passed"
        assert ann.hand_in(Path("bot.zip").read_bytes(), "bot.zip")["status"] == "passed"
        *notebooks, zipped = (ann.get(f"/api/me/versions/{n}").content for n in (1, 2, 3))
        notebooks.append(zipfile.ZipFile(io.BytesIO(zipped)).read("bot.ipynb"))
        assert all(b"class Bot" in each and IMAGE.encode() not in each for each in notebooks)
        assert "cut short" in ann.upload(text[:-9].encode(), "bot.ipynb").text
        assert "written in Python" in ann.upload(b"class A {}", "Agent.java").text
