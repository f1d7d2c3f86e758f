"""The loop of check, match, compare and exploit, on a class that is defined in a cell."""

import json
import os
import sys
from pathlib import Path
from types import ModuleType

import pytest

import arena
from arena.sandbox import probe
from tests.helpers import PENNIES, command, config_file, write
from tests.notebooks import BOT, notebook

CONFIG = {"game": PENNIES, "rounds": 10, "seed": 1, "agents": ["fixed", "cycle"]}
TWINS = """
from arena import Agent
count = 0
class InGlobal(Agent):
    def act(self, view):
        global count
        count += 1
        print("thinking")
        return view.calls[view.seat] if count <= 3 else 1 - view.calls[view.seat]
class InClass(Agent):
    count = 0
    def act(self, view):
        InClass.count += 1
        return view.calls[view.seat] if self.count <= 3 else 1 - view.calls[view.seat]
class InSelf(Agent):
    def act(self, view):
        return view.calls[view.seat] if view.round < 3 else 1 - view.calls[view.seat]
"""


@pytest.fixture
def kernel(monkeypatch):
    """The `__main__` of a notebook's kernel."""
    monkeypatch.setitem(sys.modules, "__main__", main := ModuleType("__main__"))
    return main


def test_a_cells_class_plays_each_match_afresh_and_quietly(kernel, capfd):
    exec(TWINS, vars(kernel))
    compared = arena.compare(kernel.InSelf, kernel.InGlobal, kernel.InClass, config=CONFIG, jobs=1)
    assert [each["difference"] for each in compared.candidates] == [0, 0]
    assert "thinking" not in capfd.readouterr().out and kernel.count == 0
    checked = arena.check(kernel.InGlobal, CONFIG)
    assert checked.passed and "each match gets its own import" in repr(checked)
    assert checked.scores["cycle"] == arena.check(kernel.InSelf, CONFIG).scores["cycle"]


def test_check_says_whether_it_tested_the_class_or_the_notebook(kernel):
    kernel.DELETED = 0  # its cell is gone from the notebook
    exec(source := BOT.format("DELETED"), vars(kernel))
    of_class = arena.check(kernel.Bot, CONFIG)
    assert (of_class.passed, of_class.tested) == (True, "class")
    assert "not the notebook" in repr(of_class) and "not the notebook" in of_class._repr_html_()
    of_file = arena.check(write("bot.ipynb", notebook(source)), CONFIG)
    assert (of_file.passed, of_file.tested) == (False, "notebook")
    assert "cell 1 line 5: NameError" in of_file.faults[0]


def test_a_class_is_checked_in_its_own_process_with_its_helpers(kernel, monkeypatch):
    write("cell_tools.py", "import os\nPID = os.getpid()")
    monkeypatch.syspath_prepend(Path.cwd())
    act = f"'<b>' if cell_tools.PID != {os.getpid()} else 0"
    exec("import cell_tools\n" + BOT.format(act), vars(kernel))
    checked = arena.check(kernel.Bot, CONFIG)
    assert "act returned '<b>'" in checked.faults[0] and "<b>" not in checked._repr_html_()


@pytest.mark.own_probe
def test_it_works_where_nothing_confines(kernel, monkeypatch, capsys):
    monkeypatch.setattr(probe, "_gap", "a submission could read a file")
    exec(BOT.format(0), vars(kernel))
    assert arena.check(kernel.Bot, CONFIG).passed
    assert arena.check(write("bot.ipynb", notebook(BOT.format(0))), CONFIG).passed
    assert "could read a file" in capsys.readouterr().err


def test_check_grades_without_the_class_or_the_roster():
    course = {"challengers": "submissions", "grades": {"scale": {"nash": 50, "markov": 80}}}
    write("class/ann.py", "def act(view):\n    return {0: 1, 1: 1}")
    teachers = arena.run(config_file(["class", "fixed"], **course), out="out", quiet=True)
    (row,) = arena.grades(teachers).rows
    students = config_file(["export.zip", "fixed"], roster="class.csv", **course)
    checked = json.loads(command("check", "class/ann.py", "--json", "--config", students).out)
    assert checked["grade"] == row["grade"] == pytest.approx(50)  # it plays as nash does
    assert checked["passed"] and checked["faults"] == []


def test_the_starter_gets_no_tip():
    command("new", "bot")
    assert "Tip" not in repr(arena.check("bot.py", CONFIG))


@pytest.mark.slow
def test_the_starter_notebook_runs_and_can_be_handed_in():
    import nbformat
    from nbclient import NotebookClient

    assert command("new", "my bot.ipynb").status == 0
    starter = nbformat.read("my bot.ipynb", as_version=4)
    nbformat.validate(starter)
    NotebookClient(starter, timeout=300).execute()
    outputs = [cell.outputs for cell in starter.cells if cell.cell_type == "code"][1:]
    assert all("text/html" in each[-1].data for each in outputs)
    assert all(sum(o.get("text", "").count("\n") for o in each) < 8 for each in outputs)
    assert "Tested the notebook my bot.ipynb" in outputs[-1][-1].data["text/plain"]
    nbformat.write(starter, "my bot.ipynb")
    assert arena.check("my bot.ipynb", CONFIG).passed


def test_a_cell_may_cache_a_function(kernel):
    cached = "import functools\n@functools.cache\ndef f(n):\n    return f(n - 1) if n else 0\n"
    exec(cached + BOT.format("f(3)"), vars(kernel))
    assert arena.check({"use": kernel.Bot}, CONFIG).passed
