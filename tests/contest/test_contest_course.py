"""A live contest as part of a course: its roster, teams, lateness and regrades."""

import csv
import io
import time
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest

from arena.config.load import Config
from arena.store.course import stored_entries
from tests.contest.live import Holder, confined, contest_config, links_in, live, playing
from tests.contest.test_contest import WINNER, scores, seed_of
from tests.helpers import command, wait_until, write

pytestmark = confined
OPEN = {"deadline": "2999-01-01T00:00:00Z"}
CANVAS = "Student,ID,SIS User ID,SIS Login ID,Section\nAnn Abel,41001,20260101,aabel,A\n"
TWO_CLASSES = b"""
from arena import Agent
class Half(Agent):
    def act(self, view):
        return 0
class Whole(Agent):
    def act(self, view):
        return view.calls[view.seat]
"""


@pytest.fixture(autouse=True)
def quick_looks(monkeypatch):
    monkeypatch.setattr("arena.contest.ladder.LOOK_S", 0.05)


def add(contest, id, name):
    return contest.organiser.post("/api/organiser/students", json={"id": id, "name": name})


def extend(contest, student, seconds):
    deadline = seconds and datetime.fromtimestamp(time.time() + seconds, UTC).isoformat()
    path = f"/api/organiser/students/{student}/deadline"
    return contest.organiser.post(path, json={"deadline": deadline})


def override(contest, text):
    write("next.csv", text)
    Path("next.csv").replace("overrides.csv")
    contest.contest.follow_overrides()


def pass_unchecked(contest, student, data):
    student.upload(data).raise_for_status()
    with contest.contest.changing() as records:
        records.judge(records.versions()[-1].id, "passed", "")
        records.changed()


def entries():
    return {each.name: each for each in stored_entries(Path("live/final/matches.sqlite"))}


def grades(*options):
    assert command("grades", "live", *options).status == 0
    with Path("live/final/grades.csv").open(encoding="utf-8-sig") as file:
        return [*csv.DictReader(file)]


@pytest.mark.parametrize("id", ["20260115", "020260115", "CVale", "41015"])
def test_a_student_added_by_any_id_is_the_rosters_student(id):
    config = contest_config()
    write("class.csv", CANVAS)
    with live(config, checkers=0) as contest:
        assert "Another student has" in add(contest, "20260101", "Annie").text
        assert add(contest, id, "Cy Vale").status_code == 201
    tokens = [link.partition("#")[2] for link in links_in("live")]
    write("class.csv", CANVAS + '"Vale, Cyrus",41015,20260115,cvale,A\n')
    with live(config, checkers=0) as contest:
        assert [each.token for each in contest.students] == tokens
        rows = contest.organiser.get("/api/organiser").json()["students"]
        assert [(row["id"], row["unlisted"]) for row in rows] == [
            ("41001", False),
            ("41015", False),
        ]


def test_an_added_id_is_stored_in_the_column_that_it_belongs_in():
    config = contest_config()
    write("class.csv", CANVAS)
    typed = {"sis user id": "20260115", "id": "41016", "sis login id": "dee", "email": "e@x.org"}
    with live(config, checkers=0) as contest:
        for id in typed.values():
            add(contest, id, "Cy")
        with contest.contest.store.reading() as records:
            stored = [each.columns for each in records.students()[1:]]
    filled = [{key: value for key, value in row.items() if value} for row in stored]
    assert filled == [{column: id, "name": "Cy"} for column, id in typed.items()]
    assert stored[1]["sis user id"] == "", "which marks it as a row of Canvas's"


def test_an_extension_that_cannot_be_used_is_refused():
    with live(contest_config({"deadline": "2001-01-01T00:00:00Z"}), checkers=0) as contest:
        assert "has already passed" in extend(contest, 1, -60).text
        far = {"deadline": "20277-03-01T17:00:00Z"}
        assert contest.organiser.post("/api/organiser/students/1/deadline", json=far).is_error
        assert contest.students[0].state["closed"]


@pytest.mark.parametrize(
    ("deadline", "hour"), [({"deadline": "2999-01-01T00:00:00+02:00"}, 15), ({}, 17)]
)
def test_due_is_read_in_the_deadlines_zone(deadline, hour):
    config = contest_config(deadline, grades={"due": "2027-03-01T17:00:00"})
    assert Config(config).contest().due == datetime(2027, 3, 1, hour, tzinfo=UTC).timestamp()


def test_a_team_shares_its_versions_its_quota_and_its_result():
    write("handout/course_tools.py", "def own_call(view):\n    return view.calls[view.seat]\n")
    write("handout/agent.py", playing(1).decode())
    write("overrides.csv", "id,team\n103,red\n")
    config = contest_config(
        OPEN | {"uploads_per_day": 3, "every_minutes": 60},
        given="handout",
        overrides="overrides.csv",
        grades={"scale": {"fixed": 40}, "due": "2001-01-01T00:00:00", "late_penalty": 10},
    )
    write("class.csv", "id,name,team,group\n101,Ann,Red,T\n102,Bo,Red,T\n103,Cy,,T\n104,Di,,T\n")
    with live(config) as contest:
        ann, bo, cy, di = contest.students
        assert "Ann + Bo + Cy" in contest.contest.news[-1]
        helped = playing("own_call(view)", top="from course_tools import own_call")
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            archive.writestr("mine.py", helped)
            archive.write("handout/agent.py", "agent.py")
        assert bo.hand_in(buffer.getvalue(), "all.zip")["status"] == "passed"
        extend(contest, 3, 10**11)
        assert ann.upload(playing(0)).json() == {"version": 2}
        extend(contest, 3, None)
        assert cy.hand_in(playing("1 / 0"))["number"] == 3
        assert bo.upload(WINNER).status_code == 429 and di.state["uploads_left"] == 3
        assert [each["late"] for each in ann.state["versions"]] == [True, False, True]
        assert ann.state["current"] == 2 and ann.state["teammates"] == ["Bo", "Cy"]
        assert cy.post("/api/me/current", json={"version": 1}).status_code == 200
        assert ann.get("/api/me/versions/1").content == buffer.getvalue()
        assert di.get("/api/me/versions/1").status_code == 404

        contest.set_deadline(time.time())
        assert scores(contest.final()) == {ann.state["board_alias"]: 1}
        seen = [each.get("/api/me/last-run").json()["own"] for each in contest.students]
        assert seen[0] == seen[1] == seen[2] != seen[3] is None
    assert [(e.entrant, e.missing, e.late, e.decision.team) for e in entries().values()] == [
        ("Bo", False, True, ""),
        ("Bo", False, True, ""),
        ("Bo", False, True, "red"),
        ("Di", True, False, ""),
    ]
    write("overrides.csv", "id,team,add\n103,red,3\n")
    assert [float(row["grade"]) for row in grades()] == [30, 30, 33, 0]


@pytest.mark.slow
def test_nothing_after_the_final_changes_another_students_grade():
    write("overrides.csv", "id,use\n")
    config = contest_config(
        OPEN | {"every_minutes": 60},
        overrides="overrides.csv",
        rounds=40,
        grades={"scale": {"fixed": 40}},
    )
    write("class.csv", "name,email\nAnn,a@x.org\nBo,b@x.org\n")
    with live(config, checkers=0) as contest:
        ann, bo = contest.students
        dice = playing(
            "view.calls[view.seat] if random() < 0.5 else 0", "from random import random"
        )
        pass_unchecked(contest, ann, dice)
        pass_unchecked(contest, bo, playing(0))
        bo.upload(TWO_CLASSES)
        with contest.contest.changing() as records:
            records.judge(3, "failed", "")
        contest.set_deadline(time.time())
        first, seed = contest.final(), seed_of("live/final")
        expected = scores(first)

        extend(contest, 2, 600)
        extend(contest, 2, None)
        override(contest, "name,add,reason\nBo,5,appeal\n")
        assert contest.final() == first

        for use, words in {"7": "no version 7", "bot.py": "must be a version"}.items():
            override(contest, f"name,use\nBo,{use}\n")
            (trouble,) = contest.organiser.get("/api/organiser").json()["troubles"]
            assert "overrides.csv line 2" in trouble and words in trouble
        write("overrides.csv", "name,use\nBo,version 2:Whole\n")
        wait_until(lambda: bo.state["current"] == 2)
        expected[bo.state["alias"]] = 1
        assert scores(contest.final()) == expected

        add(contest, "ann2@x.org", "Ann")
        extend(contest, 3, 600)
        assert scores(contest.final()) == expected
        rows = grades("--format", "moodle")
        assert [row["Email address"] for row in rows] == ["a@x.org", "b@x.org", "ann2@x.org"]

        newcomer, run = Holder(links_in("live")[2]), bo.state["run"]
        pass_unchecked(contest, newcomer, playing(0))
        wait_until(
            lambda: (contest.organiser.get("/api/organiser").json()["due"] or 0) > time.time()
        )
        assert bo.state["run"] == run
        extend(contest, 3, None)
        expected[newcomer.state["alias"]] = 0.5
        assert scores(contest.final()) == expected

        closed = contest.contest.terms.deadline
        contest.set_deadline(time.time() + 600)
        wait_until(lambda: not bo.state["final"])
        contest.set_deadline(closed)
        assert scores(contest.final()) == expected

        override(contest, "email,team,use\na@x.org,1,1\nb@x.org,1,\nann2@x.org,1,\n")
        assert scores(contest.final()) == {(alias := ann.state["alias"]): expected[alias]}
        assert seed_of("live/final") == seed
        assert not [*Path("live").glob("final.new*")]
