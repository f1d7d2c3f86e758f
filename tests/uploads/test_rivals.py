"""A file that is an entrant never travels with another."""

import pytest

import arena
from arena.config.load import Config
from tests.helpers import PENNIES, agent_file, by_name, reasons, run, write

RIVALS = [
    "def act(view):\n    return 0\n",
    "def act(v, keep=0):\n    return keep\n",
    "act = lambda view: 0\n",
]
THEFTS = ["import bo", "from bo import act", "SOURCE = open('bo.py').read()"]


def files_by_entrant(uses, **settings):
    entrants = Config({"game": PENNIES, "agents": uses} | settings).entrants()
    return {each.name: sorted(each.code.files) for each in entrants}


@pytest.mark.parametrize("theft", THEFTS)
@pytest.mark.parametrize("rival", RIVALS)
def test_in_a_flat_class_folder(theft, rival):
    agent_file("class/ann.py", top=theft)
    write("class/bo.py", rival)
    agent_file("class/cy.py")
    assert files_by_entrant(["class"]) == {name: [f"{name}.py"] for name in ("ann", "bo", "cy")}


@pytest.mark.parametrize("theft", THEFTS)
@pytest.mark.parametrize("rival", [*RIVALS, "def choose(view: oops"])
def test_a_roster_tells_two_students_from_one_author_with_a_helper(theft, rival):
    agent_file("class/ann.py", top=theft)
    write("class/bo.py", rival)
    roster = write("roster.csv", "id,name\n1,Ann\n2,Bo\n")
    assert files_by_entrant(["class"], roster=roster) == {"Ann": ["ann.py"], "Bo": ["bo.py"]}


def test_importing_every_classmate_does_not_make_the_class_one_author():
    agent_file("class/ann.py", top="import bo, cy")
    write("class/bo.py", RIVALS[0])
    write("class/cy.py", RIVALS[0])
    results = run(["class"])
    assert by_name(results).keys() == {"bo", "cy"}
    assert "No module named 'bo'" in reasons(results)["ann"]


@pytest.mark.parametrize("rival", ["class/bo.py", "class#bo.py"])
def test_a_file_given_by_its_own_path(rival):
    agent_file("class/ann.py", top="import bo")
    agent_file("class/bo.py")
    agent_file("class/cy.py")
    assert files_by_entrant(["class/ann.py", rival])["ann"] == ["ann.py"]


def test_a_folder_that_holds_another_entrant():
    agent_file("ann/agent.py", top="import bo")
    agent_file("ann/bo.py")
    assert files_by_entrant(["ann", "ann/bo.py"])["ann"] == ["agent.py"]


def test_in_a_single_match_a_comparison_and_an_environment():
    agent_file("ann.py", top="import bo")
    agent_file("bo.py")
    config = {"game": PENNIES, "rounds": 2, "agents": ["bo.py"]}
    assert "No module named 'bo'" in str(arena.match("ann.py", "bo.py", config=config))
    with pytest.raises(arena.InputError, match="No module named 'bo'"):
        arena.compare("ann.py", "cycle", config=config, jobs=1, quiet=True)
    three = {"game": {"name": "multiples", "players": 3}}
    with pytest.raises(arena.InputError, match="No module named 'bo'"):
        arena.rl.env(three, ["ann.py", "bo.py"]).reset()
