"""Each course site's export gives one entrant for each student, from the latest attempt."""

import json
from pathlib import Path

import pytest

from arena.uploads.starter import starter_code
from tests.helpers import agent_source, by_name, command, run, write
from tests.uploads.test_submissions import zipped

OLD, NEW, OTHER, TEMPLATE = (agent_source(f"return {n} % 2") for n in range(4))
BOARD = "Bot_Contest_{}_attempt_2026-09-{}-21-36-07{}"
SPACE = "{}-2557369 - {} - {}"
SCOPE = "assignment_4812345_export/submission_{}"
METADATA = """
---
submission_1:
  :submitters:
  - :name: Ann Abel
    :sid: '0041'
    :email: ann@example.edu
  :created_at: 2026-09-12 21:36:07.000000000 Z
  :results: !ruby/hash:ActiveSupport::HashWithIndifferentAccess
    score: 0.0
...
submission_2:
  :submitters:
  - :name: Bo Chen
    :sid:
    :email: bo@example.edu
  - :name: No
    :sid: 7
  :created_at: 2026-09-12 21:36:07.000000000 Z
"""


def entries(files, *options, as_zip=True):
    """By name."""
    if as_zip:
        Path("class.zip").write_bytes(zipped(files))
    for name, text in () if as_zip else files.items():
        write(Path("class", name), text)
    done = command("entries", "class.zip" if as_zip else "class", "--json", *options)
    assert done.status == 0, done.err
    return {each.pop("name"): each for each in json.loads(done.out)}


def brief(found):
    return {name: (e["id"], e["file"], e["late"], e["status"]) for name, e in found.items()}


@pytest.mark.parametrize("as_zip", [False, True])
def test_blackboard(as_zip):
    files = {
        BOARD.format("s_15", 11, "_agent.py"): OLD,
        BOARD.format("s_15", 12, "_agent.py"): "import my_tools\n" + NEW,
        BOARD.format("s_15", 12, "_my_tools.py"): "",
        BOARD.format("s_15", 12, ".txt"): "Name: Ann Abel (s_15)\r\nAssignment: Bot_Contest\r\n",
        BOARD.format("s_16", 10, "_bot.py"): OTHER,
        BOARD.format("t17", 10, ".txt"): "Name: Cy Diaz (t17)\n",
    }
    found = entries(files, as_zip=as_zip)
    assert brief(found) == {
        "Ann Abel": ("s_15", BOARD.format("s_15", 12, "_agent.py"), False, "ready"),
        "s_16": ("s_16", BOARD.format("s_16", 10, "_bot.py"), False, "ready"),
        "Cy Diaz": ("t17", BOARD.format("t17", 10, ".txt"), False, "excluded"),
    }
    assert BOARD.format("s_15", 11, "_agent.py") in found["Ann Abel"]["note"]
    assert by_name(run(["class.zip" if as_zip else "class"])).keys() == {"Ann Abel", "s_16"}


@pytest.mark.parametrize("joint", ["/", " - "])
def test_brightspace_dates_are_read_and_not_sorted_as_text(joint):
    dates = [
        "Sep 30, 2026 1159 PM",
        "Oct 2, 2026 1205 AM",
        "Oct 2, 2026 935 AM",
        "Oct 2, 2026 1010 AM",
    ]
    nia = [SPACE.format(41015, "Nia O'Brien", date) + f"{joint}agent.py" for date in dates]
    bo = SPACE.format(41016, "Bo Chen-Li", dates[0]) + f"{joint}my - bot.py"
    found = entries(dict.fromkeys(nia, OLD) | {nia[-1]: NEW, bo: OTHER, "index.html": ""})
    assert brief(found) == {
        "Nia O'Brien": ("41015", nia[-1], False, "ready"),
        "Bo Chen-Li": ("41016", bo, False, "ready"),
    }
    assert all(earlier in found["Nia O'Brien"]["note"] for earlier in nia[:-1])


def test_attempts_that_cannot_be_ordered_are_not_guessed():
    files = {SPACE.format(1, "Jo", f"{d} 2026 935/a.py"): OLD for d in ("3 Okt", "4 Dez")}
    assert "Keep only the latest" in entries(files)["Jo"]["note"]


def test_gradescope():
    files = {SCOPE.format(f"{n}/agent.py"): code for n, code in enumerate([OLD, NEW, OTHER], 1)}
    found = entries(files | {SCOPE.format("metadata.yml"): METADATA})
    assert {name: each["id"] for name, each in found.items()} == {
        "Ann Abel": "0041",
        "Bo Chen": "bo@example.edu",
        "No": "7",
        "submission_3": None,
    }
    assert found["No"]["file"] == "submission_2/agent.py" and "group of 2" in found["No"]["note"]
    Path("bad.zip").write_bytes(zipped(files | {SCOPE.format("metadata.yml"): "a: [b"}))
    assert "submission_metadata.yml" in command("entries", "bad.zip").err


def test_two_canvas_downloads_merged():
    files = {
        "abelann_41001_999_agent.py": OLD,
        "abelann_LATE_41001_1050_agent-1.py": NEW,
        "chenbo_41002_901_agent.py": OLD,
        "chenbo_LATE_41002_951_better.py": OTHER,
        "de_la_cruzcy_41003_902_agent.py": TEMPLATE,
        "engdi_41004_text.html": "",
        "_41005_903_agent.py": OLD,
        "_41005_953_Agent (1).py": NEW,
    }
    found = entries(files)
    assert brief(found) == {
        "abelann": ("41001", "abelann_LATE_41001_1050_agent-1.py", True, "ready"),
        "chenbo": ("41002", "chenbo_LATE_41002_951_better.py", True, "ready"),
        "de_la_cruzcy": ("41003", "de_la_cruzcy_41003_902_agent.py", False, "ready"),
        "41005": ("41005", "_41005_953_Agent (1).py", False, "ready"),
        "engdi": ("41004", "engdi_41004_text.html", False, "excluded"),
    }
    assert "abelann_41001_999_agent.py" in found["abelann"]["note"]


def test_moodles_second_file_is_named_by_the_dry_run_and_by_the_run():
    folder = "Bo Chen_11_assignsubmission_file_"
    files = {f"{folder}/agent.py": OLD, f"{folder}/agent (1).py": NEW}
    found = entries(files | {"Cy_12_assignsubmission_file/a.py": OTHER})
    assert found["Bo Chen"]["file"] == f"{folder}/agent.py" and found["Bo Chen"]["id"] == "11"
    assert "agent (1).py" in found["Bo Chen"]["note"] and "agent (1).py" in repr(run(["class.zip"]))


def test_a_template_never_plays_in_place_of_a_students_own_work():
    own = {
        "ann": {"agent.py": OLD},
        "bo": {"agent.ipynb": "{}"},
        "cy": {"src/deep/mine.py": NEW},
        "di": {"mine.py": "class Broken"},
        "ed": {},
    }
    files = {}
    for user, work in own.items():
        work["examples/random_bot.py"] = TEMPLATE.replace("\n", "\r\n" if user == "bo" else "\n")
        files |= {f"hw-1-submissions/hw-1-{user}/{name}": text for name, text in work.items()}
    found = {each["id"]: each for each in entries(files).values()}
    assert [found[user]["file"].partition("/")[2] for user in own] == [
        *("agent.py", "", "src/deep/mine.py", "mine.py", "examples/random_bot.py")
    ]
    assert found["bo"]["status"] == "excluded" and "agent.ipynb" in found["bo"]["note"]
    assert "is a template" in found["ed"]["note"] and not found["ann"]["note"]


def test_a_template_that_most_have_edited_is_known_too():
    files = {f"s{n}/agent.py": agent_source(f"return {n} % 2") for n in range(9)}
    files |= {f"{n}/agent.py": OTHER.replace("2", "-2") for n in "abc"} | {"a/mine.py": NEW}
    files |= {"d/bot.py": starter_code("Bot"), "d/bot.ipynb": "{}"}
    found = entries(files)
    assert found["a"]["file"] == "a/mine.py" and found["d"]["status"] == "excluded"


def test_a_template_that_loads_the_students_file_is_their_agent():
    files = {f"{n}/agent.py": "import plan\n" + TEMPLATE for n in "abc"}
    found = entries(files | {f"{n}/plan.py": f"MOVE = {n!r}" for n in "abc"})
    assert [(e["file"], e["note"]) for e in found.values()] == [
        (f"{n}/agent.py", "") for n in "abc"
    ]


def test_an_entrant_keeps_its_name_and_matches_when_a_namesake_hands_in():
    write("class/Bo Chen_11_assignsubmission_file_/agent.py", OLD)
    before = run(["class", "cycle"], out="out")
    write("class/Bo Chen_12_assignsubmission_file_/agent.py", NEW)
    for _ in range(2):
        after = run(["class", "cycle"], out="out")
        assert by_name(after).keys() == {"Bo Chen", "Bo Chen (12)", "cycle"}
        assert after.head_to_head["Bo Chen"]["cycle"] == before.head_to_head["Bo Chen"]["cycle"]
