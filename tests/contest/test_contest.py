"""A live contest from the first upload to the grades."""

import csv
import io
import json
import os
import shutil
import time
import zipfile
from datetime import UTC, datetime
from pathlib import Path

from arena.contest.ladder_run import play_ladder
from arena.store.database import connect, read_meta
from tests.contest.live import confined, contest_config, links_in, live, playing
from tests.helpers import ROOT, command, wait_until, write

pytestmark = confined
WINNER = playing("view.calls[view.seat]")


def seed_of(folder):
    with connect(Path(folder, "matches.sqlite")) as database:
        return read_meta(database)["seed"]


def scores(board):
    return {each["agent"]: each["score"] for each in board["standings"]}


def test_a_whole_contest():
    config = contest_config(
        {"deadline": "2999-01-01T00:00:00Z"}, rounds=30, grades={"scale": {"fixed": 40}}
    )
    with live(config) as contest:
        ann, _, namesake = contest.students
        alias = ann.state["alias"]
        assert contest.anyone.get("/standings.json").json()["standings"] == []
        assert ann.hand_in(WINNER)["status"] == "passed"
        assert scores(contest.board()) == {alias: 1}
        seeds = [seed_of("live/runs/1")]

        broken = ann.hand_in(b"def act(view):\n    return 1 / 0\n", "C:\\bots\\mine.py")
        assert broken["status"] == "failed" and 'File "mine.py", line 2' in broken["verdict"]
        assert ann.state["current"] == 1
        assert ann.post("/api/me/current", json={"version": 2}).status_code == 400

        # Only the ladder's opponent holds nothing for so long, so this passes its check.
        tired = "view.round == 29 and not any(r.moves[1 - view.seat] for r in view.history)"
        assert ann.hand_in(playing(f"exit() if {tired} else view.round % 2"))["status"] == "passed"
        assert scores(contest.board()) == {alias: 1}
        state = ann.state
        assert (state["current"], state["versions"][0]["status"]) == (1, "excluded")
        assert "tried to exit" in state["versions"][0]["verdict"]
        seeds.append(seed_of("live/runs/2"))

        assert ann.hand_in(playing(0))["status"] == "passed"
        assert scores(contest.board()) == {alias: 0.5}
        assert [v["standing"] and v["standing"]["score"] for v in ann.state["versions"]] == [
            0.5, None, None, 1,
        ]  # fmt: skip
        assert sorted(path.name for path in Path("live/runs").iterdir()) == ["2", "3"]
        assert contest.anyone.get("/history.json").json()["ranks"] == {alias: [1, 1, 1]}

        later = datetime.fromtimestamp(time.time() + 3600, UTC).isoformat()
        contest.set_deadline(time.time() + 600)
        contest.organiser.post("/api/organiser/students/3/deadline", json={"deadline": later})
        assert ann.post("/api/me/current", json={"version": 1}).status_code == 200
        contest.set_deadline(time.time())
        for late in (ann.upload(WINNER), ann.post("/api/me/current", json={"version": 4})):
            assert late.status_code == 403 and "Your deadline was" in late.text
        assert "no final run yet" in command("grades", "live").err
        assert namesake.upload(playing(1)).status_code == 201
        contest.organiser.post("/api/organiser/students/3/deadline", json={"deadline": None})
        assert scores(contest.final()) == {alias: 1, namesake.state["alias"]: 0.5}
        seeds.append(seed_of("live/final"))
        assert len(set(seeds)) == 3

        contest.organiser.post("/api/organiser/students/3/withdrawn", json={"withdrawn": True})
        assert scores(contest.final()) == {alias: 1}
        assert seed_of("live/final") == seed_of("live/final.old-1") == seeds[-1]

        shutil.copytree("live/final", "graded")
        contest.set_deadline(time.time() + 600)
        wait_until(lambda: not ann.state["final"])
        assert (
            not Path("live/final").exists()
            and seed_of("live/runs/" + str(ann.state["run"])) not in seeds
        )
    shutil.move("graded", "live/final")

    assert command("grades", "live").status == 0
    with Path("live/final/grades.csv").open(encoding="utf-8-sig") as file:
        grades = [(row["id"], float(row["grade"]), row["note"]) for row in csv.DictReader(file)]
    assert grades == [
        ("101", 40, "version 1"),
        ("102", 0, "missing"),
        ("103", 0, "missing; withdrawn"),
    ]
    assert command("report", "live/final", "--public").status == 0
    assert alias in Path("live/final/public/index.html").read_text("utf-8")
    assert "Ann Abel" in command("replay", "live/final", "Ann Abel", "--worst").out


def test_one_students_hanging_uploads_hold_up_only_their_own():
    with live(contest_config(limits={"hang_s": 30}), checkers=2) as contest:
        ann, bo, _ = contest.students
        for _ in range(4):
            ann.upload(playing(0, top="import time; time.sleep(99)"))
        assert bo.hand_in(playing("1 / 0"))["status"] == "failed"
        queue = contest.organiser.get("/api/organiser").json()["queue"]
        assert [(each["name"], each["running"]) for each in queue] == [
            ("Ann Abel", number == 0) for number in range(4)
        ]


def test_uploads_are_read_and_run_only_in_confinement():
    def zipped(files):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        return buffer.getvalue()

    with live(contest_config()) as contest:
        ann = contest.students[0]
        spy = playing(
            0, top=f"raise ValueError(open({str(contest.folder / 'links.csv')!r}).read())"
        )
        refused = [
            (spy, "agent.py", "PermissionError"),
            (b"PK nothing", "a.zip", "not a readable zip"),
            (zipped({"../agent.py": WINNER}), "a.zip", "escape"),
            (zipped({"agent.py": WINNER, "big": bytes(21 * 2**20)}), "a.zip", "over 20 MB"),
            (zipped({"a.py": WINNER, "b.py": playing(1)}), "a.zip", "Call one of them agent.py"),
            (b"def act(view:\n", "agent.py", "SyntaxError"),
        ]
        for data, file, words in refused:
            version = ann.hand_in(data, file)
            assert version["status"] == "failed" and words in version["verdict"]
            assert ann.get(f"/api/me/versions/{version['number']}").content == data
        assert contest.students[1].token not in json.dumps(ann.state)


def test_a_contest_of_format_1_carries_on():
    shutil.copytree(ROOT / "tests" / "fixtures" / "contest_1", "live")
    tokens = [link.partition("#")[2] for link in links_in("live")]
    with live(contest_config(), checkers=0) as contest:
        ann, bo, _ = contest.students
        assert [each.token for each in contest.students] == tokens
        assert [each["status"] for each in ann.state["versions"]] == ["failed", "passed"]
        assert ann.get("/api/me/versions/1").content == WINNER
        assert scores(contest.board()) == {ann.state["alias"]: 1, bo.state["alias"]: 0.5}
        assert bo.get("/api/me/last-run").json()["own"]["matches"]
        with contest.contest.changing() as records:
            records.judge(records.versions(1)[-1].id, "failed", "Forfeit in round 4, seat 0: no")
        assert "round 5 (`view.round` is 4), seat 0" in ann.state["versions"][0]["verdict"]


def test_a_restart_keeps_the_links_and_takes_in_new_students():
    config = contest_config()
    with live(config, checkers=0) as contest:
        contest.organiser.post("/api/organiser/students", json={"id": "7", "name": "=Cy"})
        before = [each.token for each in (*contest.students, contest.organiser)]
        contest.students[1].upload(WINNER)
    write("class.csv", "id,name\n104,Ann Abel\n102,Bo Chen\n")
    with live(config, checkers=0) as contest:
        assert [each.token for each in (*contest.students[:3], contest.organiser)] == before
        names = [each.state["name"] for each in contest.students]
        assert names == ["Ann Abel", "Bo Chen", "fixed", "=Cy", "Ann Abel"]
        assert contest.students[1].get("/api/me/versions/1").content == WINNER
        assert contest.contest.news[:2] == [
            "New on the roster: Ann Abel (104).",
            "Renamed: <i>Bo</i> to Bo Chen.",
        ]
        assert "Ann Abel (101), fixed (103), =Cy (7)" in contest.contest.news[2]
    for moved in ("102,Ben New\n", "102,Bo Other\n105,Bo Chen\n"):
        write("class.csv", f"id,name\n{moved}")
        assert "but it was Bo Chen's" in command("serve", config, "--out", "live", "--port", 0).err
    assert ",'=Cy," in Path("live/links.csv").read_text("utf-8")
    assert {Path("live", name).stat().st_mode & 0o77 for name in (".", "links.csv")} == {0}


def test_a_run_waits_for_a_backlog_of_checks_but_not_for_ever(monkeypatch):
    with live(contest_config(), checkers=0) as contest:
        for student in (*contest.students, contest.students[0]):
            student.upload(WINNER)
        with contest.contest.changing() as records:
            records.judge(1, "passed", "")
        state = lambda: contest.organiser.get("/api/organiser").json()  # noqa: E731
        assert wait_until(lambda: state()["due"]) > time.time() + 200 and not state()["last_run"]
        monkeypatch.setattr("arena.contest.ladder.PATIENCE_S", 0)
        contest.set_deadline(None)
        assert len(contest.board()["standings"]) == 1


def play_once_let(*arguments):
    """In the ladder's child."""
    write(f"starts/{os.getpid()}", "")
    wait_until(Path("go").exists)
    return play_ladder(*arguments)


def test_a_run_breaks_off_for_a_rush_of_checks_but_not_for_ever(monkeypatch):
    def starts():
        return len([*Path().glob("starts/*")])

    for name, value in {"RUSH": 1, "play_ladder": play_once_let}.items():
        monkeypatch.setattr(f"arena.contest.ladder.{name}", value)
    with live(contest_config(), checkers=0) as contest:
        ann, bo, namesake = contest.students
        ann.upload(WINNER)
        with contest.contest.changing() as records:
            records.judge(1, "passed", "")
        wait_until(starts)
        bo.upload(WINNER)
        wait_until(lambda: starts() == 2)
        assert contest.organiser.get("/api/organiser").json()["troubles"] == []
        monkeypatch.setattr("arena.contest.ladder.PATIENCE_S", 0)
        namesake.upload(WINNER)
        write("go", "")
        assert scores(contest.board()) == {ann.state["alias"]: 1} and starts() == 2


def test_a_run_that_has_waited_its_time_plays_to_its_end_at_the_servers_priority(monkeypatch):
    hurried = {"BACKLOG": 1, "RUSH": 1, "PATIENCE_S": 0, "play_ladder": play_once_let}
    for name, value in hurried.items():
        monkeypatch.setattr(f"arena.contest.ladder.{name}", value)
    with live(contest_config(), checkers=0) as contest:
        for student in contest.students[:2]:
            student.upload(WINNER)
        with contest.contest.changing() as records:
            records.judge(1, "passed", "")
        (start,) = wait_until(lambda: [*Path().glob("starts/*")])
        assert os.getpriority(os.PRIO_PROCESS, int(start.name)) == os.nice(0)
        contest.students[2].upload(WINNER)
        write("go", "")
        assert contest.board()["run"] == 1 and [*Path().glob("starts/*")] == [start]


def test_an_old_run_is_kept_if_the_organiser_has_worked_in_it(monkeypatch):
    monkeypatch.setattr("arena.contest.ladder.KEPT_RUNS", 1)
    with live(contest_config(), checkers=0) as contest:
        contest.students[0].upload(WINNER)
        for run in (1, 2):
            with contest.contest.changing() as records:
                records.judge(1, "passed", "")
                records.changed()
            assert contest.board()["run"] == run
            if run == 1:
                shutil.copytree("live/runs/1", "live/runs/1.mine")
                write("live/runs/1/leaderboard.csv", "mine")
    assert Path("live/run-1.old-1/leaderboard.csv").read_text() == "mine"
    assert sorted(path.name for path in Path("live/runs").iterdir()) == ["1.mine", "2"]
