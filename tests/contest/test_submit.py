"""`arena submit`."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.contest.live import confined, contest_config, live
from tests.helpers import command, write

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
