"""A result belongs to its config, and another's never replaces it."""

import shutil
from pathlib import Path

import arena
from tests.helpers import agent_file, by_name, command, config_file, write


def section(name):
    for student in "ab":
        agent_file(f"{name}/class/{name}_{student}.py", f"return 0  # {name} {student}")
    return config_file(["class", "cycle"], path=f"{name}/graded.toml")


def students(folder):
    return by_name(arena.load(folder)).keys() - {"cycle"}


def test_two_configs_of_one_name_get_a_folder_each():
    first, second = section("x"), section("y")
    for config, folder in [(first, "graded"), (second, "y-graded")] * 2:
        assert f"Results are in {Path('results', folder)}." in command("run", config).out
    assert students("results/graded") == {"x_a", "x_b"}
    assert students("results/y-graded") == {"y_a", "y_b"}
    shutil.rmtree("results/graded")
    assert "0 to play" in command("run", second).err


def test_an_out_that_is_another_configs_is_set_aside_with_its_grades():
    command("run", config_file(["fixed", "cycle"], path="a.toml"), "--out", "out")
    write("out/grades.csv", "edited")
    done = command("run", config_file(["copycat", "cycle"], path="b.toml"), "--out", "out")
    assert "another config's results" in done.err and students("out.old-1") == {"fixed"}
    assert Path("out.old-1/grades.csv").read_text() == "edited"


def test_a_config_that_is_renamed_keeps_its_result():
    command("run", config_file(["fixed", "cycle"], path="a.toml"), "--out", "out")
    assert "0 to play" in command("run", Path("a.toml").rename("b.toml"), "--out", "out").err


def test_another_class_under_the_same_config_does_not_replace_the_first():
    section("x"), section("y")
    for name in "xy":
        done = command("run", config_file(["cycle"]), "--agent", f"{name}/class")
    assert "another class" in done.err and students("results/t.old-1") == {"x_a", "x_b"}


def test_a_result_stays_with_a_section_whose_folder_is_renamed():
    command("run", section("x"))
    Path("x").rename("done")
    assert "y-graded" in command("run", section("y")).out
    assert "0 to play" in command("run", "done/graded.toml").err
