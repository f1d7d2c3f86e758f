"""`arena new`, `check`, `init`, `list` and `--trust`, as an author meets them."""

import subprocess
from pathlib import Path

import pytest

from arena.hosting.installed import registry
from tests.forms import FORMS
from tests.helpers import (
    ARENA,
    PENNIES,
    agent_file,
    by_name,
    command,
    config_file,
    game_of,
    run,
    thinking,
    write,
)


@pytest.mark.parametrize("name", ["my_bot", "2 fast.py", "agent", "deep/Zoë's-bot"])
def test_the_starter_passes_its_check_and_is_never_overwritten(name):
    assert command("new", name).status == 0
    path = name.removesuffix(".py") + ".py"
    done = command("check", path, "--config", config_file([], rounds=10))
    assert done.status == 0 and "Warning" not in done.out
    write(path, "mine")
    assert command("new", name).status == 2 and Path(path).read_text() == "mine"


@pytest.mark.parametrize("table", FORMS.values(), ids=FORMS)
def test_the_starter_plays_every_game(table):
    command("new", "mine")
    field = ["mine.py", {"use": "fixed", "copies": game_of(table).players - 1}]
    assert by_name(run(field, table, trust=True))["mine"]["forfeits"] == 0


def test_check_reports_scores_time_and_memory_at_the_real_batch_size():
    config = config_file([], PENNIES, limits={"memory_mb": 300})
    done = command(
        "check", agent_file("a.py", "return (view.round + 1 - view.seat) % 2"), "--config", config
    )
    assert done.status == 0
    for words in (
        "512 matches of 20 rounds",
        "cycle 1.000",
        "nash 0.500",
        "limit is 2",
        "limit is 300",
    ):
        assert words in done.out
    hoarder = agent_file("b.py", init="self.table = b'x' * 2**20")
    done = command("check", hoarder, "--config", config)
    assert done.status == 1 and "memory" in done.out and "would be excluded" in done.out


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            {"act": "return 1 // (view.seat - 2) * 0", "top": "pass"},
            [
                'a.py", line 7, in act',
                "ZeroDivisionError",
                "View(seat=2, legal=(0, 1, 2, 3)",
                "would forfeit",
            ],
        ),
        (
            {"act": "return 9 * (view.round == 150)"},
            ["round 151 (`view.round` is 150)", "returned 9; legal: 0, 1, 2, 3"],
        ),
        ({"top": "import no_such_thing"}, ["a.py line 2", "No module named", "would be excluded"]),
        ({"act": "return view.histroy"}, ["a.py line", "Did you mean 'history'?"]),
        ({"act": "return view['legal'][0]"}, ["as in view.legal"]),
        ({"act": "return [0.5, 0.5]"}, ["a mix is a dict"]),
        ({"act": "breakpoint()"}, ["a.py line", "needs --trust"]),
        ({"top": "open('data.txt')"}, ["submit a folder"]),
        pytest.param({"act": thinking(0.004)}, ["too slow"], marks=pytest.mark.time_limits),
    ],
)
def test_check_shows_the_authors_own_error(source, expected):
    done = command("check", agent_file("a.py", **source))
    assert done.status == 1 and [words for words in expected if words not in done.out] == []
    assert "engine" not in done.out


@pytest.mark.parametrize(
    ("body", "mend"),
    [
        ("def Act(self, view): return 0", "Rename 'Act' to 'act'"),
        ("def act(view): return 0", "a.py line 3: write 'def act(self, view):'"),
        ("pass", "Add 'def act(self, view):'"),
    ],
)
def test_a_misspelt_or_missing_act(body, mend):
    done = command(
        "check", write("a.py", f"from arena import Agent\nclass A(Agent):\n    {body}\n")
    )
    assert done.status == 1 and mend in done.out and "Traceback" not in done.out


def test_check_explains_state_that_matches_would_share():
    source = """
        from arena import Agent
        class Mine(Agent):
            history = []
            TABLE = [1, 2]
            def act(self, view):
                self.history.append(0)
                return len(self.history) % 2
        """
    done = command("check", write("a.py", source), "--config", config_file([]))
    assert done.status == 0 and "changes Mine.history, so each match gets its own" in done.out
    assert "Warning" not in done.out


def test_with_trust_print_and_the_debugger_work():
    agent_file("a.py", "print('thinking', view.round)\nif view.round == 1: breakpoint()\nreturn 0")
    arguments = [
        *ARENA,
        "run",
        config_file(["nash", "a.py"], repetitions=1),
        "--trust",
        "--jobs",
        "1",
    ]
    done = subprocess.run(
        arguments, input="p view.round + 41\nc\nc\n", capture_output=True, text=True
    )
    assert done.returncode == 0 and "thinking 19" in done.stdout and "(Pdb) 42" in done.stdout


def test_agent_adds_entrants_by_path_from_the_current_folder():
    config = config_file(["random", "cycle"], path="configs/t.toml")
    done = command("run", config, "--agent", agent_file("random.py"), "--agent", "markov")
    assert done.status == 0 and all(
        f" {name} " in done.out for name in ("random", "random-2", "markov")
    )
    assert "no such file" in command("run", config, "--agent", "missing.py").err


def test_init_keeps_what_the_user_changed():
    write("here/configs/multiples.toml", "mine")
    done = command("init", "here")
    assert "Kept your own" in done.out and Path("here/configs/multiples.toml").read_text() == "mine"
    assert Path("here/configs/submissions/thrifty/plan.json").exists()
    assert not list(Path("here").rglob("__*"))


def test_list_names_everything_with_its_options():
    out = command("list").out
    assert all(
        f"  {name}: " in out for name in [*registry("arena.games"), *registry("arena.agents")]
    )
    assert "max_stones = 5" in out and "order = 1" in out and "illusion (costs 3)" in out


@pytest.mark.parametrize("arguments", [["run"], ["nonsense"], ["run", "t.toml", "--jobs", "0"]])
def test_bad_usage_exits_with_two(arguments):
    config_file(["nash", "cycle"])
    assert command(*arguments).status == 2


def test_solve_explains_and_prints_json():
    config = config_file([], FORMS["morra"])
    out = command("solve", config).out
    assert "Favoured: seat 0" in out and "0: 58.3%, 1: 41.7%" in out and "Exploitability: 0" in out
    assert '"values": [\n  0.08333' in command("solve", config, "--json").out
    crowd = FORMS["dice"] | {"players": 9}
    assert "An estimate" in command("solve", config_file([], crowd, rounds=2)).out
    chance = config_file([{"use": "random", "copies": 3}], FORMS["dice"])
    assert (
        "pure chance" in command("solve", chance).out
        and "pure chance" in command("run", chance).out
    )


def test_check_says_when_a_folder_holds_several_entrants():
    command("init", "mine")
    agent_file("mine/draft.py")
    assert command("check", "mine", "--trust").status == 0
    agent_file("mine/final.py")
    done = command("check", "mine", "--trust")
    assert "To hand it in as one" in done.out and "call the main file agent.py" in done.out


def test_the_version_is_the_installed_one():
    from importlib.metadata import version

    assert command("--version").out == f"arena {version('stone-arena')}\n"
