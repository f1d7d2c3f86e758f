"""Paths in a config, the names that they give, and the config that a report gives back."""

import html
import re
from pathlib import Path

import pytest

import arena
from arena.config.load import Config
from arena.config.toml_file import read_toml
from tests.helpers import PENNIES, agent_file, command, config_file, leaderboards, write
from tests.uploads.test_submissions import AGENT, RUNS_BRAIN, zipped


def entrants(agents, extra=()):
    return {e.name: e for e in Config({"game": PENNIES, "agents": agents}).entrants(extra)}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (r"C:\Users\u1234567\bots", "C:/Users/u1234567/bots"),
        (r"C:\\Users\\u1234567\\bots", "C:/Users/u1234567/bots"),
        (r"class\u1234567", "class/u1234567"),
        (r"\\server\class\bots", "//server/class/bots"),
        (r"\\\\server\\class\\bots", "//server/class/bots"),
        ("new\\bots\\", "new/bots/"),
        (r"Zo\u00eb\\a.py:Bot", "Zoë/a.py:Bot"),
    ],
)
def test_a_path_is_read_as_typed(typed, meant):
    write("Zoë/a.py", "")
    text = f'use = "{typed}"\nother = {{ use = "{typed}", name = "x" }}'
    tables, _ = read_toml(Path(write("t.toml", text)))
    assert tables == {"use": meant, "other": {"use": meant, "name": "x"}}


def test_dots_digits_and_brackets_in_text_are_no_excess():
    odd = "a." * 30 + "9" * 400 + "[" * 60
    text = f'a = \'{odd}\'  # {odd}\nb = """\n"{odd}"""\nc = {[0.5] * 100}'
    assert read_toml(Path(write("t.toml", text)))[0] == {"a": odd, "b": f'"{odd}', "c": [0.5] * 100}


def test_a_folders_only_upload_gives_way_to_the_config_but_not_to_other_uploads():
    agent_file("class/nash.py")
    assert entrants(["class", "nash"])["nash-2"].isolated
    assert entrants(["class"], [agent_file("a/nash.py")])["nash"].use == "./class"


def test_an_added_house_agent_gives_way_to_one_with_params():
    found = entrants([{"use": "markov", "params": {"order": 2}}], ["markov"])
    assert {name: e.params for name, e in found.items()} == {"markov": {"order": 2}, "markov-2": {}}


def test_the_same_upload_in_two_sections_is_renamed():
    paths = [agent_file(f"{section}/class/agent.py") for section in "ab"]
    assert entrants([], paths).keys() == {"agent", "agent-2"}


def test_check_and_run_read_a_folder_alike():
    write("bot/agent.py", RUNS_BRAIN)
    write("bot/brain.py", AGENT)
    write("two/agent.py", AGENT)
    write("two/bo.py", AGENT)
    config = Config({"game": PENNIES})
    for path, names in ("bot", ["bot"]), ("two", ["agent", "bo"]):
        assert config.agents(path) == config.entrants([path])
        assert [entrant.name for entrant in config.agents(path)] == names


@pytest.mark.parametrize("typed", ["agent", "agent.py", "agent.py.txt"])
def test_a_hidden_txt_ending_is_named(typed):
    write("agent.py.txt", AGENT)
    assert "agent.py.txt is not a .py file. Rename it" in command("check", typed).err


def test_an_upload_that_is_not_there():
    Path("class.zip").write_bytes(zipped({"ann.py": AGENT, "bo.py": AGENT}))
    with pytest.raises(arena.InputError, match=r"Did you mean 'ann\.py'"):
        entrants(["class.zip#an.py"])


def test_the_reports_config_repeats_a_run_of_any_paths(tmp_path):
    write("contest/two.py", AGENT + "class Other(MyAgent):\n    def act(self, view): return 1")
    uploads = {"nash.py": AGENT, 'b #1: "x" 5%41 /agent.py': AGENT, "ng_101_502_a.ipynb": ""}
    Path("contest/class.zip").write_bytes(zipped({f"top/{n}": t for n, t in uploads.items()}))
    never = {"use": "win-stay-lose-shift", "params": {"aspiration": 9.5}}
    config = Path(config_file(["nash", "class.zip", "two.py:Other", never], path="contest/t.toml"))
    config.write_text(config.read_text().replace("9.5", "inf"))
    late = tmp_path / agent_file("late/deep/cy.py")
    assert (
        command("run", config, "--agent", late, "--out", "out", "--trust", "--jobs", 1).status == 0
    )
    page = Path("out/report.html").read_text(encoding="utf-8")
    again = html.unescape(re.search('(?s)<pre id="config">(.*?)</pre>', page)[1])
    assert tmp_path.as_posix() not in again
    arena.run(write("contest/again.toml", again), out="again", jobs=1, trust=True, quiet=True)
    assert leaderboards("again") == leaderboards("out")
