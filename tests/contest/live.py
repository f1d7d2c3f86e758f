"""A live contest in this process, with its children, and its visitors."""

import csv
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

from arena.contest import check_queue as checks
from arena.contest.app import contest_app
from arena.contest.info import read_contest_info
from arena.web.address import Address
from tests.helpers import CONFINES, config_file, wait_until, write
from tests.web.serving import serving, visitor

confined = pytest.mark.skipif(not CONFINES, reason="a contest needs full confinement")
ROSTER = "id,name\n101,Ann Abel\n102,<i>Bo</i>\n103,fixed\n"


def playing(move, top=""):
    return f"{top}\ndef act(view):\n    return {move}\n".encode()


def contest_config(contest=None, folder=".", **settings):
    """Against `fixed`, who holds 0, an agent scores half, and `view.calls[view.seat]` all."""
    write(Path(folder, "class.csv"), ROSTER)
    usual = {"seed": None, "rounds": 6, "roster": "class.csv", "challengers": "submissions"}
    contest = {"every_minutes": 0} | (contest or {})
    path = Path(folder, "t.toml")
    return config_file(["fixed"], path=path, **usual | {"contest": contest} | settings)


def links_in(folder):
    with Path(folder, "links.csv").open(encoding="utf-8-sig", newline="") as file:
        return [row["link"] for row in csv.DictReader(file)]


class Holder:
    """Someone who has a link, and sends its token as `arena submit` does."""

    def __init__(self, link):
        site, self.token = link.split("#")
        self.link, self.client = link, visitor(site.rpartition("/")[0])
        self.client.headers["authorization"] = f"Bearer {self.token}"
        self.get, self.post = self.client.get, self.client.post

    def upload(self, data, file="agent.py"):
        return self.post("/api/me/versions", params={"file": file}, content=data)

    @property
    def state(self):
        return self.get("/api/me").raise_for_status().json()

    def hand_in(self, data, file="agent.py"):
        """The version, once it has a verdict."""
        self.upload(data, file).raise_for_status()
        return self.checked()["versions"][0]

    def checked(self):
        def done():
            state = self.state
            return all(each["status"] != "waiting" for each in state["versions"]) and state

        return wait_until(done)


class Live:
    def __init__(self, url, contest, app):
        self.url, self.contest, self.app, self.folder = url, contest, app, contest.folder
        self.students = [*map(Holder, links_in(self.folder))]
        self.organiser = Holder((self.folder / "organiser.txt").read_text().strip())
        self.anyone = visitor(url)

    def board(self):
        """Once it is up to date."""

        def current():
            with self.contest.store.reading() as records:
                runs = records.runs()
                return runs and runs[-1].changes == records.get("changes")

        wait_until(current)
        return self.anyone.get("/standings.json").json()

    def final(self):
        def done():
            return (board := self.board())["final"] and board

        return wait_until(done)

    def set_deadline(self, seconds):
        self.contest.terms = self.contest.terms._replace(deadline=seconds)
        with self.contest.changing():
            pass


@contextmanager
def live(config, folder="live", checkers=1):
    """With no `checkers`, uploads stay waiting, and so no child is started."""
    address = Address("127.0.0.1", range(1))
    with (
        mock.patch.object(checks, "MOST_CHECKERS", checkers),
        contest_app(read_contest_info(Path(config)), Path(folder), address) as (app, contest),
        serving(app, address) as url,
    ):
        yield Live(url, contest, app)
