"""Teams, attempts, lateness and the teacher's overrides, from the export to grades.csv."""

import csv
import html
import re
import sqlite3
from pathlib import Path

import pytest

import arena
from tests.helpers import command, config_file, write

# Against `fixed`, who holds 0, the first wins every round and the second half, as `nash` does.
WINS, HALF = (f"def act(view):\n    return {move}\n" for move in ("view.calls[view.seat]", "0"))
SCALE = {"nash": 50, "markov": 90}
ROSTER = "ID,Student,Section\n41001,Ann Abel,S\n41002,Bo Chen,S\n41003,Cy Dorn,S\n"
CLASS = "from arena import Agent\nclass {}(Agent):\n    def act(self, view):\n        return {}\n"


def course(files, roster=ROSTER, overrides="id\n", grades=None, **settings):
    for name, text in files.items():
        write(f"export/{name}", f"# {name}\n{text}")
    write("overrides.csv", overrides)
    if roster:
        settings["roster"] = str(write("roster.csv", roster))
    settings |= {"challengers": "submissions", "overrides": "overrides.csv"}
    return config_file(["export", "fixed"], grades={"scale": SCALE} | (grades or {}), **settings)


def graded(config="t.toml"):
    """The grades by name, after the teacher's usual commands."""
    arena.run(config, out="out", jobs=1, quiet=True)
    return {row["name"]: row["grade"] for row in arena.grades("out").rows}


def notes():
    with Path("out/grades.csv").open(encoding="utf-8-sig") as file:
        return {row["name"]: row["note"] for row in csv.DictReader(file)}


def page(name):
    return html.unescape(Path(f"out/feedback/{name}.html").read_text("utf-8"))


@pytest.mark.parametrize(
    "broken", ["def act(view)", "import nowhere\n" + WINS, "def act(view): 1/0"]
)
def test_the_latest_attempt_that_works_plays_with_its_own_lateness(broken):
    files = {
        "abelann_41001_901_agent.py": WINS,
        "abelann_LATE_41001_902_agent-1.py": broken,
        "chenbo_41002_903_agent.py": HALF,
        "chenbo_LATE_41002_904_agent-1.py": WINS,
        "dorncy_41003_905_agent.py": WINS,
        "dorncy_LATE_41003_906_report.pdf": "",
    }
    course(files, grades={"late_penalty": 10})
    assert graded() == {"Ann Abel": 90, "Bo Chen": 80, "Cy Dorn": 90}
    assert "an earlier attempt plays, since abelann_LATE" in notes()["Ann Abel"]
    assert "10 points off for being late" in page("Bo Chen")


def test_due_marks_work_late_and_a_later_report_discards_no_agent():
    files = {
        "41001-7 - Ann Abel - Mar 1, 2027 500 PM/agent.py": WINS,
        "41001-7 - Ann Abel - Mar 2, 2027 900 AM/report.pdf": "",
        "41002-7 - Bo Chen - Mar 1, 2027 501 PM/agent.py": WINS,
        "41003-7 - Cy Dorn - Mar 1, 2027 501 PM/agent.py": WINS,
    }
    terms = {"late_penalty": 25, "due": "2027-03-01T17:00:00"}
    course(files, overrides="name;late\ndorn, cy;No\n", grades=terms)
    assert graded() == {"Ann Abel": 90, "Bo Chen": 65, "Cy Dorn": 90}


def test_a_regrade_replays_one_student_and_shows_its_reason():
    two = CLASS.format("Spar", 0) + CLASS.format("Bot", "view.calls[view.seat]")
    files = {"abelann_41001_901_a.py": two, "chenbo_41002_902_a.py": WINS}
    course(files | {"chenbo_41002_903_a-1.py": HALF, "dorncy_41003_904_a.py": HALF})
    assert "defines Spar and Bot" in arena.entries("t.toml")[0]["note"]
    assert graded() == {"Ann Abel": 0, "Bo Chen": 50, "Cy Dorn": 50}

    def stored_scores():
        with sqlite3.connect("out/matches.sqlite") as store:
            query = "SELECT s.* FROM scores s JOIN entrants e ON e.id = entrant WHERE name = ?"
            return store.execute(query, ["Cy Dorn"]).fetchall()

    before = stored_scores()
    lines = "41001,a.py:Bot,<b>asked</b>\n41002,chenbo_41002_902_a.py,\n"
    write("overrides.csv", f"id,use,reason\n{lines}")
    with pytest.raises(arena.InputError, match="Run the config again"):
        arena.grades("out")
    assert graded() == {"Ann Abel": 90, "Bo Chen": 90, "Cy Dorn": 50}
    assert stored_scores() == before != []
    assert "<b>asked</b>" in page("Ann Abel") and "asked" not in page("Bo Chen")
    assert "<b>asked" not in Path("out/feedback/Ann Abel.html").read_text("utf-8")


def test_points_need_no_new_run():
    course({"abelann_41001_901_a.py": HALF, "chenbo_41002_902_a.py": HALF})
    graded()
    write("overrides.csv", 'Name,Add,Grade\nAnn Abel,"2,5",\nAnn Abel,-1,\nCy Dorn,,70\n')
    assert [row["grade"] for row in arena.grades("out").rows] == [51.5, 50, 70]


TEAMS = {
    "overrides": ({"redteam_41001_950_a.py": WINS}, ROSTER, "id,team\n41001,R\n41002,r\n"),
    "Canvas group": (
        {"redteam_41001_950_a.py": WINS},
        "ID,Student,Group\n41001,Ann Abel,Red Team\n41002,Bo Chen,Red Team\n41003,Cy Dorn,\n",
        "id\n",
    ),
    "Moodle group": (
        {"Red_41003_assignsubmission_file/a.py": WINS},
        "ID,Full name,Group\n41001,Ann Abel,Red\n41002,Bo Chen,Red\n41003,Cy Dorn,Blue\n",
        "id\n",
    ),
    "file column": (
        {"Red_17_assignsubmission_file/a.py": WINS},
        "name,file\nAnn Abel,Red_17_assignsubmission_file\nBo Chen,Red_17_assignsubmission_file\n"
        "Cy Dorn,\n",
        "id\n",
    ),
}


@pytest.mark.parametrize("files, roster, overrides", TEAMS.values(), ids=TEAMS)
def test_a_team_plays_once_and_shares_its_grade(files, roster, overrides):
    course(files, roster, overrides)
    assert graded() == {"Ann Abel": 90, "Bo Chen": 90, "Cy Dorn": 0}
    assert len(arena.load("out").standings) == 1 and "your team's entry" in page("Bo Chen")


@pytest.mark.parametrize("roster", [ROSTER, None])
def test_moodles_copies_for_each_member_form_a_team_with_no_group_column(roster):
    course({"Cy Dorn_103_assignsubmission_file/a.py": HALF}, roster)  # the teacher added it
    for folder in ("Red-Ann Abel_101", "Red-Bo Chen_102"):
        write(f"export/{folder}_assignsubmission_file/a.py", WINS)
    assert graded() == {"Ann Abel": 90, "Bo Chen": 90, "Cy Dorn": 50}
    assert len(arena.load("out").standings) == 2 and "your team's entry" in page("Bo Chen")


def test_the_reports_config_repeats_the_class_and_its_grades():
    write("handout/tools.py", "def side(view):\n    return view.calls[view.seat]\n")
    files = {"abelann_LATE_41001_901_a.py": "import tools\ndef act(view): return tools.side(view)"}
    files["chenbo_41002_902_a.py"] = HALF
    terms = {"late_penalty": 10, "due": "2027-03-01T17:00:00"}
    course(files, overrides="id,add\n41002,5\n", grades=terms, given="handout")
    assert graded() == {"Ann Abel": 80, "Bo Chen": 55, "Cy Dorn": 0}
    report = Path("out/report.html").read_text("utf-8")
    again = html.unescape(re.search(r'(?s)<pre id="config"[^>]*>(.*?)</pre>', report)[1])
    arena.run(write("again.toml", again), out="again", jobs=1, quiet=True)
    assert arena.grades("again").rows == arena.grades("out").rows


def test_a_group_column_joins_nobody_who_handed_in_alone():
    roster = "ID,Student,Group\n41001,Ann Abel,Tuesday\n41002,Bo Chen,Tuesday\n"
    course({"abelann_41001_950_a.py": WINS}, roster)
    assert graded() == {"Ann Abel": 90, "Bo Chen": 0}


@pytest.mark.parametrize("stray", ["redteam_41001_950_a.py", "mystery.py"])
def test_a_grade_stays_blank_while_an_upload_may_be_theirs(stray):
    others = {"dorncy_41003_951_a.py": "def act(view", "egedi_41004_952_a.py": WINS}
    course({stray: WINS} | others, ROSTER + "41004,Di Ege,S\n")
    assert graded()["Bo Chen"] is None
    ending = command("grades", "out").out.partition("Check these")[2]
    assert "Bo Chen has no grade yet" in ending and "Cy Dorn got 0: excluded" in ending
    mend = "id,use\n41002,mystery.py" if stray == "mystery.py" else "id,team\n41001,x\n41002,x"
    write("overrides.csv", mend)
    assert graded()["Bo Chen"] == 90


def test_a_dropped_students_upload_blanks_nobody():
    course({"abelann_41001_950_a.py": WINS, "goneeve_49999_951_a.py": WINS})
    assert graded() == {"Ann Abel": 90, "Bo Chen": 0, "Cy Dorn": 0}
    assert "No row for an upload: goneeve" in command("grades", "out").out


@pytest.mark.parametrize(
    "overrides, words",
    [
        ("id,add\n41009,1", "line 2: '41009' fits no student"),
        ("id,name,add\n41001,Bo Chen,1", "fits several students"),
        ("id,grades\n41001,1", "Call it 'grade'"),
        ("id,late\n41001,perhaps", "late must be yes or no"),
        ("id,add\n41001,nan", "add must be a number"),
        ("id,grade\n41001,1\n41001,2", "line 3: an earlier line"),
        ("id,use\n41001,b.py", "Theirs are abelann_41001_901_a.py"),
    ],
)
def test_a_bad_override_is_refused_with_its_cause(overrides, words):
    course({"abelann_41001_901_a.py": WINS}, overrides=overrides)
    with pytest.raises(arena.InputError, match=words):
        arena.entries("t.toml")


def test_given_files_are_everyones_and_never_play_in_place_of_own_work():
    write("handout/tools.py", "def mine(view):\n    return view.calls[view.seat]\n")
    write("handout/agent.py", CLASS.format("Example", 0))
    uses_it = "from tools import mine\ndef act(view):\n    return mine(view)\n"
    files = {"Ann Abel/bot.py": uses_it, "Ann Abel/agent.py": CLASS.format("Example", 0)}
    course(files | {"Bo Chen.py": uses_it}, given="handout")
    assert graded() == {"Ann Abel": 90, "Bo Chen": 90, "Cy Dorn": 0}
    assert arena.check(write("elsewhere/mine.py", uses_it), "t.toml").passed


def test_the_audits_flag_is_for_the_teacher_alone():
    long = WINS + "".join(f"def f{n}(x):\n    return [x * {n} + y for y in x]\n" for n in range(9))
    course({"abelann_41001_901_a.py": long, "chenbo_41002_902_a.py": long})
    graded()
    assert "audit: identical to Bo Chen" in notes()["Ann Abel"]
    assert "Bo Chen" not in page("Ann Abel") and "audit" not in page("Ann Abel")


def test_files_that_were_uploaded_one_by_one_play_together():
    agent = "from tools import pick\ndef act(view):\n    return pick(view)\n"
    tools = WINS.replace("act", "pick")
    files = {
        "41001-7 - Ann Abel - Mar 1, 2027 400 PM/agent.py": agent,
        "41001-7 - Ann Abel - Mar 1, 2027 401 PM/tools.py": tools,
        "41002-7 - Bo Chen - Mar 1, 2027 400 PM/tools.py": tools,
        "41002-7 - Bo Chen - Mar 1, 2027 401 PM/agent.py": agent,
    }
    course(files)
    assert graded() == {"Ann Abel": 90, "Bo Chen": 90, "Cy Dorn": 0}


def test_a_team_with_two_uploads_is_decided_by_one_members_line():
    files = {"abelann_41001_901_a.py": HALF, "chenbo_LATE_41002_902_a.py": WINS}
    lines = "id,team,use,late\n41001,Red,-,\n41003,n/a,,\n41002,Red,{}"
    course(files | {"dorncy_41003_903_a.py": HALF}, ROSTER, lines.format(","), {"late_penalty": 10})
    assert graded() == {"Ann Abel": None, "Bo Chen": None, "Cy Dorn": 50}
    write("overrides.csv", lines.format("a.py,no"))
    assert graded() == {"Ann Abel": 90, "Bo Chen": 90, "Cy Dorn": 50}


def test_a_name_that_several_attempts_have_means_the_latest_that_works():
    files = {"abelann_41001_901_a.py": WINS, "abelann_41001_902_a-1.py": "def act(view): 1/0"}
    course(files, overrides="id,use,grade\n41001,a.py,\n")
    assert graded()["Ann Abel"] == 90
    for column, cell in (("grade", 0.85), ("add", 0.05), ("add", -0.1)):  # as a workbook holds them
        write("overrides.csv", f"id,use,{column}\n41001,a.py,{cell}\n")
        with pytest.raises(arena.InputError, match="not as a percentage"):
            arena.grades("out")


def test_moodles_worksheet_says_who_is_late():
    roster = (
        "Identifier,Full name,Status\nParticipant 1,Ann Abel,Submitted for grading - 1 hour late"
    )
    course({"Ann Abel_1_assignsubmission_file_/a.py": WINS}, roster, grades={"late_penalty": 10})
    assert graded() == {"Ann Abel": 80}


def test_an_edit_to_the_grades_table_is_never_passed_over():
    files = {"abelann_LATE_41001_901_agent.py": WINS}
    course(files, grades={"late_penalty": 10})
    assert graded()["Ann Abel"] == 80
    course(files, grades={"late_penalty": 25})
    with pytest.raises(arena.InputError, match=r"t\.toml has changed its \[grades\]"):
        arena.grades("out")
    assert graded()["Ann Abel"] == 65


def test_a_teammates_earlier_upload_is_named():
    files = {
        "41001-7 - Ann Abel - Mar 1, 2027 400 PM/agent.py": WINS,
        "41002-7 - Bo Chen - Mar 1, 2027 500 PM/agent.py": HALF,
    }
    course(files, overrides="id,team\n41001,Red\n41002,Red\n")
    assert graded() == {"Ann Abel": 50, "Bo Chen": 50, "Cy Dorn": 0}
    assert "passed over the earlier 41001-7 - Ann Abel" in notes()["Ann Abel"]


def test_a_grade_in_moodles_worksheet_is_not_replaced_by_0_for_no_upload():
    roster = "Identifier;Full name;Grade\nParticipant 1;Ann Abel;12,00\n"
    roster += "Participant 2;Bo Chen;15,50\nParticipant 3;Cy Dorn;0,00"
    course({"Ann Abel_1_assignsubmission_file_/a.py": WINS}, roster)
    assert graded() == {"Ann Abel": 90, "Bo Chen": None, "Cy Dorn": 0}
    assert "already gives them 15.5" in notes()["Bo Chen"]
