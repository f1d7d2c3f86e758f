"""What a submission may import: `house_imports` and `packages`."""

import subprocess
import sys
from pathlib import Path

import pytest

import arena
from arena.config.load import Config
from arena.config.stored import stored_setup
from arena.errors import InputError
from arena.sandbox.confine import _landlock_version
from arena.sandbox.import_guard import house_folders
from arena.store.read import open_stored
from tests.helpers import PENNIES, agent_file, by_name, reasons, run, write

needs_landlock = pytest.mark.skipif(not _landlock_version(), reason="needs Landlock")
BORROWS = {
    "plain": "from arena_agents.mentalist import Mentalist",
    "built": "import importlib\nimportlib.import_module('arena_' + 'agents.markov')",
    "point": "from importlib.metadata import entry_points\n"
    "entry_points(group='arena.agents')['markov'].load()",
}
FALLS_BACK = "try:\n    import arena_agents\n    MOVE = 1\nexcept ImportError:\n    MOVE = 0"


def hand_in(**tops):
    for name, top in tops.items():
        agent_file(f"class/{name}.py", top=top)


@pytest.mark.parametrize(
    ("keys", "allowed"),
    [
        ({}, True),
        ({"grades": {}}, False),
        ({"contest": {}}, False),
        ({"grades": {}, "house_imports": True}, True),
    ],
)
def test_a_course_forbids_house_agents_by_default(keys, allowed):
    assert Config({"game": PENNIES, **keys}).setup.imports.house_imports is allowed


def test_no_way_of_importing_reaches_a_house_agent():
    hand_in(**BORROWS, loaded="import sys\nassert not [m for m in sys.modules if 'a_agents' in m]")
    agent_file("class/solver.py", act="return solver_mix(view)", top="from arena import solver_mix")
    write(
        "class/batch.py",
        "import arena\nclass B(arena.BatchAgent):\n"
        "    def act(self, view):\n"
        "        arena.equilibrium(view.game)\n"
        "        return [0] * view.rows\n",
    )
    results = run(["class", "fixed"], house_imports=False, rounds=5, repetitions=1)
    excluded = reasons(results)
    assert not any(standing["forfeits"] for standing in results.standings)
    assert excluded.keys() == BORROWS.keys()
    assert all("house_imports = false" in reason for reason in excluded.values())


@needs_landlock
def test_a_house_agents_file_cannot_be_opened():
    agent_file("reader.py", top=f"open({house_folders()[0] + '/markov.py'!r})")
    config = {"game": PENNIES, "rounds": 5}
    assert arena.check("reader.py", config).passed
    assert "guard refuses" in arena.check("reader.py", config | {"grades": {}}).log


@needs_landlock
def test_a_folder_is_hidden_even_among_the_packages():
    for name in ("house/a.py", "house_too/a.py", "lone.py"):
        write(f"lib/site-packages/{name}", "")
    Path("lib/link").symlink_to("site-packages")
    Path("scratch").mkdir()
    code = """
import os, sys
from pathlib import Path
from arena.sandbox import confine
confine.READABLE += (os.path.abspath("lib"),)
confine.confine(Path("scratch").absolute(), 1024, ["lib/site-packages/house"])
for name in sys.argv[1:]:
    try:
        print(open(name).read() or "read")
    except PermissionError:
        print("refused")
"""
    names = ["house/a.py", "../link/house/a.py", "house_too/a.py", "lone.py"]
    paths = [f"lib/site-packages/{name}" for name in names]
    printed = subprocess.check_output([sys.executable, "-c", code, *paths], text=True)
    assert printed.split() == ["refused", "refused", "read", "read"]


def test_changing_the_rule_tries_and_plays_submissions_again():
    hand_in(thief=BORROWS["plain"])
    agent_file("class/shy.py", act="return MOVE", top=FALLS_BACK)
    keys = {"rounds": 5, "repetitions": 1, "seed": 2**40, "challengers": "submissions"}

    def play(out, **rule):
        results = run(["class", "fixed"], out=out, **keys, **rule)
        return {*reasons(results)}, results.standings

    free = play("results")
    strict = play("results", house_imports=False)
    assert (free[0], strict[0]) == (set(), {"thief"})
    with open_stored(Path("results/matches.sqlite")) as stored:
        assert not stored_setup(stored, False, False).imports.house_imports
        seats = "SELECT count(*) FROM scores JOIN entrants ON entrant = id WHERE name = 'thief'"
        assert stored.database.execute(seats).fetchone() == (0,)
    assert play("results") == free


def test_only_the_courses_packages_can_be_imported():
    hand_in(
        oz="import torch",
        installed="import tqdm",
        loaded="import cloudpickle",
        built="import importlib\nimportlib.import_module('tq' + 'dm')",
        listed="import jinja2, markupsafe, numpy.linalg, json",
        careful="try:\n    import tqdm\nexcept ModuleNotFoundError:\n    pass",
    )
    agent_file("class/late.py", act="import tqdm; return 0")
    agent_file("class/helped/agent.py", top="import helper")
    write("class/helped/helper.py", "import math")
    results = run(["class", "fixed"], packages=["Jinja2"], rounds=5, repetitions=1)
    excluded = reasons(results)
    assert excluded.keys() == {"oz", "installed", "loaded", "built", "late"}
    assert all("the course lacks the package" in reason for reason in excluded.values())
    assert "helped" in by_name(results)


def test_a_class_needs_every_listed_package_but_a_student_does_not():
    hand_in(ann="", bo="import not_there")
    config = {"game": PENNIES, "rounds": 5, "packages": ["not-there"]}
    with pytest.raises(InputError, match="not-there, which this machine lacks"):
        arena.run(config, ["class"])
    assert arena.check("class/ann.py", config).passed
    assert "must be installed" in arena.check("class/bo.py", config).log


def test_an_agent_that_is_passed_in_is_checked_too():
    def act(view):
        return 0

    assert arena.check(act, {"game": PENNIES, "rounds": 5, "packages": []}).passed
