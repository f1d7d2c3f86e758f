"""What a live contest refuses, and what it keeps from whom."""

import re
import socket
import sqlite3
import sysconfig
from contextlib import closing
from pathlib import Path

import pytest

from arena.contest import contest as rules
from arena.contest import store
from tests.contest.live import Holder, confined, contest_config, links_in, live, playing
from tests.helpers import command, wait_until
from tests.web.serving import visitor

OPEN = {"/", "/me", "/organiser", "/standings.json", "/history.json", "/api/status"}
OPEN |= {"/api/alias"}  # it tells the visitor their own, or none


def routes(app):
    """From the application itself, so that no new route is left out."""
    paths = app.openapi()["paths"]
    return [(verb, re.sub("{.*}", "1", path)) for path in paths for verb in paths[path]]


@confined
def test_no_route_shows_one_students_private_data_to_another_or_to_nobody():
    # Here students meet. Ann forfeits against Bo alone, who holds 1 in every round.
    meets_bo = "view.round == 29 and all(r.moves[1 - view.seat] for r in view.history)"
    with live(contest_config(challengers=None, rounds=30)) as contest:
        ann, bo, _ = contest.students
        bo.upload(playing(1))
        secret = playing(
            f"SECRET_NAME if {meets_bo} else view.round % 2", top="print('SECRET_OUT')"
        )
        assert ann.hand_in(secret, "SECRET_FILE.py")["status"] == "passed"
        assert len(contest.board()["standings"]) == 3
        contest.organiser.post("/api/organiser/audit")
        wait_until((contest.folder / "audit.html").exists)
        private = re.compile(f"SECRET|Ann Abel|{ann.token}|{contest.organiser.token}|--match|seed")
        assert all(word in ann.get("/api/me/last-run").text for word in ("SECRET_NAME", "Ann"))
        assert ann.state["alias"] in bo.get("/api/me/last-run").text
        for path in ("", "/students/1", "/links.csv", "/report"):
            assert "Ann Abel" in (text := contest.organiser.get(f"/api/organiser{path}").text) or (
                "SECRET_NAME" in text
            )
        assert (
            "sandbox"
            in contest.organiser.get("/api/organiser/audit").headers["content-security-policy"]
        )

        every = routes(contest.app)
        assert len(every) > 25
        stranger = Holder(f"{contest.url}/me#{'x' * 43}")
        for verb, path in every:
            for name, client in (
                ("nobody", contest.anyone),
                ("bo", bo.client),
                ("x", stranger.client),
            ):
                answer = client.request(verb, path, headers={"x-arena": "1"})
                allowed = path in OPEN or (name == "bo" and path.startswith("/api/me"))
                assert (answer.status_code not in (401, 429)) == allowed, (name, verb, path)
                assert not private.search(answer.text + str(answer.headers)), (name, verb, path)
        assert contest.organiser.get("/api/me").status_code == 401
    names = " ".join(str(path) for path in contest.folder.rglob("*"))
    assert ann.token not in names and contest.organiser.token not in names


@confined
def test_a_cookie_stands_for_its_link_until_that_is_replaced():
    with live(contest_config(), checkers=0) as contest:
        ann, browser = contest.students[0], visitor(contest.url)
        traded = browser.post("/api/me/sign-in", headers=ann.client.headers).headers["set-cookie"]
        assert "HttpOnly" in traded and "SameSite=strict" in traded and ann.token not in traded
        assert browser.get("/api/me").json()["name"] == "Ann Abel"

        def upload(**headers):
            return browser.post("/api/me/versions?file=a.py", content=b"#", headers=headers)

        page = {"x-arena": "page"}
        assert (
            upload().status_code == upload(**page, origin="http://evil.example").status_code == 403
        )
        assert upload(**page, **{"x-student": "Player OTHER"}).status_code == 409
        assert upload(**page, origin=contest.url).status_code == 201

        contest.organiser.post("/api/organiser/students/1/link")
        assert browser.get("/api/me").status_code == ann.get("/api/me").status_code == 401
        assert len(Holder(links_in("live")[0]).state["versions"]) == 1
        contest.organiser.post("/api/organiser/link")
        assert contest.organiser.token not in Path("live/organiser.txt").read_text()


def answer_before_the_body(holder, length):
    """The server's answer to an upload whose body never comes."""
    url = holder.client.base_url
    head = ["POST /api/me/versions?file=a.py HTTP/1.1", f"Host: {url.host}", "Connection: close"]
    head += [f"Authorization: Bearer {holder.token}", f"Content-Length: {length}", "", ""]
    with socket.create_connection((url.host, url.port), timeout=20) as connection:
        connection.sendall("\r\n".join(head).encode())
        return connection.makefile().read()


@confined
def test_size_quota_and_withdrawal_are_refused_before_the_body(monkeypatch):
    with live(contest_config({"uploads_per_day": 2}), checkers=0) as contest:
        ann, bo, _ = contest.students
        assert "The limit is 20 MB" in answer_before_the_body(ann, 21 * 2**20)
        assert "Windows may hide" in ann.upload(b"#", "agent.py.txt").text
        assert "is empty" in ann.upload(b"").text
        assert [ann.upload(b"#", "../.\0a\n.PY").status_code for _ in range(2)] == [201, 201]
        assert ann.state["versions"][0]["file"] == "_x00a .py"
        assert "used your 2 uploads" in answer_before_the_body(ann, 9)
        monkeypatch.setattr(rules, "DAY_S", 0)
        assert ann.upload(b"#").status_code == 201
        contest.organiser.post("/api/organiser/students/2/withdrawn", json={"withdrawn": True})
        assert "withdrawn" in answer_before_the_body(bo, 9)
        assert 429 in {
            ann.post("/api/me/current", json={"version": 1}).status_code for _ in range(40)
        }


@confined
def test_a_full_disk_refuses_the_upload_and_loses_nothing(monkeypatch):
    def small(*arguments, connect=sqlite3.connect, **keywords):
        database = connect(*arguments, **keywords)
        database.execute("PRAGMA max_page_count = 40")  # SQLite then fails as on a full disk
        return database

    with live(contest_config(), checkers=0) as contest:
        ann = contest.students[0]
        with monkeypatch.context() as patch:
            patch.setattr(sqlite3, "connect", small)
            assert ann.upload(b"# small").status_code == 201
            refused = ann.upload(b"#" * 2**20)
            assert refused.status_code == 507 and "disk is full" in refused.text
            assert (len(ann.state["versions"]), ann.state["uploads_left"]) == (1, 9)
        assert ann.upload(b"#" * 2**20).json() == {"version": 2}


def test_without_confinement_it_takes_no_upload_and_says_what_to_do(monkeypatch):
    monkeypatch.setattr("arena.sandbox.probe._gap", "read your files")
    with live(contest_config()) as contest:
        refused = contest.students[0].upload(playing(0))
        assert refused.status_code == 503 and "cannot confine uploads" in refused.text
        assert "Linux 5.13" in contest.organiser.get("/api/organiser").json()["troubles"][0]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"seed": 1}, "t.toml line 1: a live contest draws a new secret seed"),
        ({"contest": {"deadline": "2027-03-01 17:00"}}, "a date, a time and a zone"),
        ({"contest": {"uploads_a_day": 3}}, "uploads_per_day"),
        ({"contest": {"every_minutes": -1}}, "every_minutes must be"),
        ({"max_tables": 1}, "max_tables is too few"),
        ({"roster": "nobody.csv"}, "nobody.csv"),
    ],
)
def test_a_poor_config_is_refused_at_the_start(settings, words):
    done = command("serve", contest_config(**settings), "--port", "0")
    assert done.status == 2 and words in done.err
    assert not Path("results").exists()


def test_a_folder_that_is_unsafe_in_use_or_of_another_format_is_refused():
    def refusal(folder):
        return command("serve", "t.toml", "--port", "0", "--out", folder).err

    with live(contest_config(), checkers=0):
        assert "in use" in refusal("live")
    assert "submissions could read" in refusal(Path(sysconfig.get_path("purelib"), "live"))
    with closing(sqlite3.connect("live/contest.sqlite")) as database:
        database.execute(f"PRAGMA user_version = {store.FORMAT + 1}")
    assert "from a newer Arena" in refusal("live")
    Path("live/contest.sqlite").write_bytes(b"not a database" * 99)
    assert "is damaged" in refusal("live")
