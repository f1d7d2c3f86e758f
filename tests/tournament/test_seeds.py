"""A class never plays on a seed that it could guess, unless the organiser asks for that."""

import html
import re
from pathlib import Path

import pytest

import arena
from arena.store.read import open_stored
from tests.helpers import agent_file, command, config_file, leaderboards, write

pytestmark = pytest.mark.secret_seeds


@pytest.fixture(autouse=True)
def a_class():
    for name in "ab":
        agent_file(f"class/{name}.py", f"return self.rng.choice(view.legal)  # {name}")


def seed_of(folder="results/t"):
    with open_stored(Path(folder, "matches.sqlite")) as stored:
        return stored.meta["seed"]


def run(*options, agents=("class", "cycle"), **settings):
    return command("run", config_file(agents, **settings), "--jobs", 1, *options)


def test_a_small_seed_is_replaced_by_a_secret_one_that_the_result_keeps():
    assert "secret seed" in run().err and (secret := seed_of()) >= 2**32
    assert str(secret) not in Path("results/t/report.html").read_text("utf-8")
    assert "0 to play" in run().err and seed_of() == secret
    run(agents=["fixed", "cycle"])
    assert seed_of() == secret
    run("--out", "other")
    assert seed_of("other") != secret


@pytest.mark.parametrize(
    ("options", "settings", "seed"),
    [
        (["--seed", 1], {}, 1),
        ([], {"seed": 2**32}, 2**32),
        ([], {"agents": ["class/a.py", "cycle"]}, 1),
    ],
)
def test_other_seeds_stand(options, settings, seed):
    assert "secret" not in run(*options, **settings).err and seed_of() == seed


def test_a_classs_result_on_a_small_seed_keeps_it():
    run("--seed", 1)
    assert "0 to play" in run().err and seed_of() == 1


def test_a_class_does_not_join_a_practice_run_on_its_seed():
    run(agents=["fixed", "cycle"])
    run()
    assert seed_of("results/t.old-1") == 1 and seed_of() >= 2**32


@pytest.mark.parametrize("options", [[], ["--seed", 1]])
def test_the_reports_config_repeats_the_run(options):
    run(*options)
    page = Path("results/t/report.html").read_text("utf-8")
    write("again.toml", html.unescape(re.search(r'<pre id="config">(.*?)</pre>', page, re.S)[1]))
    assert command("run", "again.toml", "--jobs", 1).status == 0
    assert leaderboards("results/again") == leaderboards("results/t")
    assert options or str(seed_of()) not in Path("results/again/report.html").read_text("utf-8")


def test_a_study_with_a_class_draws_a_seed_too():
    config = config_file(["class", "cycle"])
    assert arena.match("a", "cycle", config=config).seed >= 2**32
    assert arena.match("a", "cycle", config=config, seed=1).seed == 1
    assert arena.match("fixed", "cycle", config=config).seed == 1


@pytest.mark.parametrize("seed", [0, -1])
def test_zero_and_small_negative_seeds_can_be_guessed_too(seed):
    assert "secret seed" in run(seed=seed).err and seed_of() >= 2**32
