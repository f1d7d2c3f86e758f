"""Grades that follow from the scale, and pages that give nobody else away."""

import csv
import html
import json
import re
import shutil
import tomllib
from pathlib import Path

import pytest

import arena
from arena import InputError
from arena.course.anonymiser import Anonymiser
from arena.ratings.standings import rate
from arena.store.read import open_stored
from tests.course import panel
from tests.helpers import MULTIPLES, ROOT, agent_file, by_name, command, run, write
from tests.uploads.test_roster import CANVAS

# A move earns the same whatever the other plays: -1, 0, 2 or 4.
POINTS = [-1, 0, 2, 4]
GAME = {
    "name": "matrix",
    "payoffs": [[points] * 4 for points in POINTS],
    "column_payoffs": [POINTS] * 4,
}
SCALE = {"random": 50, "fictitious-play": 100}  # they score 1.25, and 4 after a random first round
ROSTER = "id,name\n1,Ann\n2,=Bo()\n3,<b>Cy/..\n4,Di\n5,Ed"


def rows(path="out/grades.csv"):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return [*csv.DictReader(file)]


def graded(scale=SCALE, **settings):
    settings = {"challengers": "submissions", "grades": {"scale": scale}} | settings
    return run(["class", "cycle", "random"], GAME, out="out", **settings)


def test_every_student_gets_the_grade_that_the_scale_gives():
    for number, act in enumerate(["return 1", "return 2", "return 3", "return ("], 1):
        agent_file(f"class/{number}.py", act)
    results = graded(roster=write("r.csv", ROSTER))
    assert by_name(results).keys() == {"Ann", "=Bo()", "<b>Cy/.."}
    assert all(len({*each["agents"]} & {*by_name(results)}) < 2 for each in results.matches())
    done = command("grades", "out")
    found = {row["id"]: row for row in rows()}
    assert list(found["1"]) == ["id", "name", "grade", "score", "rank", "late", "note"]
    expected = [50 * 1 / 2.25, 50 + 50 * 0.75 / (2.75 * 19 / 20), 100, 0, 0]
    assert [float(found[str(n)]["grade"]) for n in range(1, 6)] == pytest.approx(expected, abs=0.01)
    assert found["2"]["name"] == "'=Bo()" and "SyntaxError" in found["4"]["note"]
    assert "missing" in found["5"]["note"] and "could guess" in done.err
    pages = [path.read_text("utf-8") for path in Path("out/feedback").iterdir()]
    assert len(pages) == 5 and not any("<b>Cy" in page for page in pages)
    graded(roster="r.csv", seed=None)
    assert "could guess" not in command("grades", "out").err


def test_a_scale_without_challengers_or_out_of_order_is_refused():
    agent_file("class/a.py")
    with pytest.raises(InputError, match="a scale needs challengers"):
        graded(challengers=None)
    with pytest.raises(InputError, match="Did you mean 'markov'"):
        graded({"markow": 1})
    assert "out of order" in repr(graded({"random": 90, "fictitious-play": 60}))
    done = command("grades", "out")
    assert done.status == 2 and "out of order" in done.err and not Path("out/grades.csv").exists()


def test_the_files_that_canvas_and_moodle_import():
    agent_file("class/abelzoë_LATE_41001_900_agent.py", "return 3")
    graded(roster=write("r.csv", CANVAS), title="Bots")
    assert command("grades", "out").status == 0 and rows()[0]["late"] == "true"
    command("grades", "out", "--format", "canvas")
    assert [[*row.values()] for row in rows()] == [
        ["Points Possible", "", "", "", "", "100.0"],
        ["Abel, Zoë", "41001", "S1", "zabel", "A", "100.0"],
        ["Chen, Bo", "41002", "S2", "bchen", "A", "0.0"],
    ]
    assert [*rows()[0]] == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Bots"]
    graded(roster=write("r.csv", "First name,Last name,ID number,Email address\nZoë,Abel,,z@x.edu"))
    command("grades", "out", "--format", "moodle")
    ((heading, email), *_, (_, grade), _) = rows()[0].items()
    assert (heading, email, grade) == ("Email address", "z@x.edu", "100.0")


def test_no_page_gives_another_student_away():
    names = {"Annabel": 777001, "Bartholomew": 777002, "Cordelia": 777003, "Desmond": 777004}
    for name, number in names.items():
        act = (
            f"print('{name}-MARKER')\nreturn {{0: 0.4321, 1: 0.5679}} if view.round < 9 else 1 / 0"
        )
        agent_file(f"class/{name}_{number}_900_{name}bot.py", act, "(" * (name == "Desmond"))
    settings = {"seed": 987654321, "title": "<i>Cup", "rounds": 10, "out": "out"}
    run(["class", "markov"], MULTIPLES, **settings)
    assert "no scale" in command("grades", "out").err
    assert command("report", "out", "--public").status == 0
    aliases = {row["name"]: row["alias"] for row in rows("out/aliases.csv")}
    for name in names:
        page = Path(f"out/feedback/{name}.html").read_text("utf-8")
        assert [other for other in names if other in page] == [name] and aliases[name] in page
        assert (f"{name}-MARKER" in page) == (name != "Desmond") and "--match" not in page
        assert not re.search(r"987654321|43%|77700|<i>", page.replace(f"{names[name]}", ""))
    public = "".join(path.read_text("utf-8") for path in Path("out/public").iterdir())
    assert not re.search("|".join([*names, r"987654321|77700|\.py|Error|MARKER|<i>"]), public)
    assert all(alias in public for alias in aliases.values()) and "markov" in public
    tied = [row["agent"] for row in rows("out/public/leaderboard.csv")][1:]
    assert tied == sorted(tied) and len(tied) == 3
    agent_file("class/Aaron_777005_901_a.py")
    run(["class", "markov"], MULTIPLES, **settings)
    command("report", "out", "--public")
    assert aliases.items() < {row["name"]: row["alias"] for row in rows("out/aliases.csv")}.items()


def test_a_result_of_the_first_release_can_be_graded_and_published():
    shutil.copytree(ROOT / "tests" / "fixtures" / "format_1", "out")
    assert command("grades", "out").status == command("report", "out", "--public").status == 0
    assert [row["name"] for row in rows()] == ["broken", "clumsy"]
    assert "clumsy" not in json.dumps(rows("out/public/leaderboard.csv"))


def test_the_reports_config_repeats_a_graded_run():
    agent_file("class/a.py", "return 2")
    agent_file("class/b.py", "return 1")
    first = graded(title="Cup", opening=2)
    page = Path("out/report.html").read_text("utf-8")
    assert "<h1>Cup</h1>" in page and "first 2 rounds" in page
    config = html.unescape(re.search(r'(?s)<pre id="config">(.*?)</pre>', page)[1])
    assert arena.run(write("again.toml", config), jobs=1, quiet=True).standings == first.standings


def test_the_bundled_panel_pays_for_learning_and_not_for_knowing_it():
    kinds = panel.known_kinds()
    kinds = {name: kinds[name] for name in ("knows cycles", "lag 12", "order 1", "order 2")}
    results = panel.play(kinds, repetitions=2)
    scores, scale = [by_name(results)[name]["score"] for name in kinds], results._ratings.scale
    assert scores == sorted(scores) and scores[-1] < scale["mentalist (scale)"]
    # A grade of 60 is a third of the way from the 50 of nash to the 80 of markov.
    assert scores[0] < (2 * scale["nash (scale)"] + scale["markov (scale)"]) / 3


def test_the_bundled_contest_has_the_opening_that_the_manual_states():
    config = tomllib.loads((ROOT / "configs" / "contest.toml").read_text("utf-8"))
    assert config["opening"] == 20


def test_opponents_are_listed_by_alias_so_that_their_order_names_nobody():
    for name, move in {"ann": 0, "bo": 1, "cy": 2}.items():
        agent_file(f"class/{name}.py", f"return {move}")
    game = {"name": "matrix", "payoffs": [[0, -1, 1], [1, 0, -1], [-1, 1, 0]]}
    run(["class", {"use": "fixed", "name": "rock"}], game, out="out", trust=True)
    with open_stored(Path("out/matches.sqlite")) as stored:
        anonymiser = Anonymiser(stored, rate(stored), {"ann": "Mole", "bo": "Wren", "cy": "Elk"})
        # By name it would be Mole, Wren, Elk, and by score Wren, Mole, Elk.
        assert [*anonymiser.against("rock").items()] == [("Elk", 1), ("Mole", 0), ("Wren", -1)]
