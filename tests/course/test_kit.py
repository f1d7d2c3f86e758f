"""`arena kit`: what a student gets, and what they can do with it alone."""

import json
import shutil
import tomllib
from importlib.resources import files
from pathlib import Path

import pytest

import arena
from arena.contest.info import read_contest_info
from tests.helpers import agent_file, command, write

BUNDLED = Path(str(files("arena.configs")))
COURSE = """
challengers = "submissions"
rounds = 20
repetitions = 1
{top}
[game]
name = "multiples"
players = 3
[grades]
scale = {{ nash = 50, markov = 80 }}
late_penalty = 12
[[agents]]
use = "export.zip"
[[agents]]
use = "fixed"
copies = 2
{agents}
"""
CHECK = ("check", "agent.py", "--config", "practice.toml")


def kit_of(top="", agents=""):
    write("teacher/course.toml", COURSE.format(top=top, agents=agents))
    return command("kit", "teacher/course.toml", "--out", "kit")


def as_a_student(monkeypatch):
    shutil.rmtree("teacher")
    monkeypatch.chdir("kit")


def everything():
    return {
        path.relative_to("kit").as_posix(): path.read_bytes()
        for path in Path("kit").rglob("*")
        if path.is_file()
    }


def test_the_kit_alone_checks_grades_and_runs_an_agent(monkeypatch):
    assert kit_of().status == 0
    assert everything().keys() == {"practice.toml", "agent.py", "agent.ipynb", "README.md"}
    as_a_student(monkeypatch)
    assert "A late entry loses 12 points." in Path("README.md").read_text()
    # Two fixed rivals are read at once, and nash cannot use that.
    assert json.loads(command(*CHECK, "--json").out)["grade"] > 70
    assert command("run", "practice.toml", "--agent", "agent.py", "--jobs", 1).status == 0
    cells = json.loads(Path("agent.ipynb").read_text())["cells"]
    plays = [cell["source"] for cell in cells if "\narena." in "\n" + cell["source"]]
    assert len(plays) == 5 and all('config="practice.toml"' in each for each in plays)


def test_a_student_hears_of_a_package_that_the_teacher_lacks(monkeypatch):
    monkeypatch.setattr("arena.config.practice.installed_packages", lambda: ["numpy"])
    kit_of()
    as_a_student(monkeypatch)
    agent_file("agent.py", top="import tqdm")
    done = command(*CHECK)
    assert done.status == 1 and "the course lacks the package 'tqdm'" in done.out


def test_the_kit_holds_nothing_private():
    agent_file("teacher/hidden_boss.py", act="return 1  # hidden")
    agent_file("teacher/handout/sparring.py")
    write("teacher/hidden.csv", "id,name\n1,Hidden Student")
    top = 'seed = 987654321987\nroster = "hidden.csv"\noverrides = "hidden.csv"\ngiven = "handout"'
    done = kit_of(top, '[[agents]]\nuse="hidden_boss.py"\n[[agents]]\nuse="handout/sparring.py"')
    assert "1 private agent" in done.out
    for name, data in everything().items():
        assert not any(word in name.encode() + data for word in (b"idden", b"987654", b"export"))
    practice = tomllib.loads(Path("kit/practice.toml").read_text())
    assert [each["use"] for each in practice["agents"]] == ["fixed", "given/sparring.py"]
    assert "grades" not in practice and practice["house_imports"] is False
    assert len(arena.run("kit/practice.toml", ["kit/agent.py"], jobs=1).standings) >= 1


def test_given_files_may_not_hold_the_teachers_own():
    done = kit_of('given = "."')
    assert done.status == 2 and "given holds course.toml" in done.err and not everything()


@pytest.mark.parametrize("name", ["agent.py", "gradebook.csv"])
def test_a_persons_file_is_neither_overwritten_nor_handed_out(name):
    assert kit_of().status == kit_of().status == 0
    write(f"kit/{name}", "mine")
    before = everything()
    assert kit_of("opening = 2").status == kit_of().status == 2
    assert everything() == before


@pytest.mark.parametrize(
    ("config", "file"), [("own_game", "lowest_unique.py"), ("own_spell", "vanish.py")]
)
def test_the_kit_brings_the_games_own_files(config, file, monkeypatch):
    text = (BUNDLED / f"{config}.toml").read_text().replace(file, f"rules/{file}")
    write("teacher/course.toml", text)
    write(f"teacher/rules/{file}", (BUNDLED / file).read_text())
    agent_file("teacher/echo.py")
    assert command("kit", "teacher/course.toml").status == 0
    as_a_student(monkeypatch)
    assert command("match", *["agent.py"] * 3, "--config", "practice.toml").status == 0


def test_a_contest_hands_out_the_same_kit():
    assert command("kit", BUNDLED / "ladder.toml").status == 0
    assert read_contest_info(BUNDLED / "ladder.toml").kit == everything()
