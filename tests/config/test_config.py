"""Configs as people save them, and the messages for their mistakes."""

import codecs
import contextlib
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arena
from tests.helpers import agent_file, command, leaderboards, write

CLEAN = """\
seed = 1  # café
rounds = 5
repetitions = 2

[game]
name = "evens-and-odds"
max_stones = 2
calls = "assigned"

[[agents]]
use = "fictitious-play"

[[agents]]
use = "fixed"
name = "one"
params = { move = 1 }

[[agents]]
use = "bots/new.py"
"""


def run_bytes(data, out):
    agent_file("bots/new.py")
    Path("t.toml").write_bytes(data)
    return command("run", "t.toml", "--out", out, "--trust", "--no-report")


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("cp1252"),
        *(
            CLEAN.replace(*change).encode()
            for change in [
                ("\n", "\r\n"),
                ("\n", "\r"),
                ("bots/", "bots\\"),
                ("bots/", ".\\\\bots\\\\"),
                ('"bots/new.py"', "'bots\\new.py'"),
                ("bots/new", "bots/n\\u0065w"),
                ("evens-and-odds", "Evens and Odds"),
                ("fictitious-play", "Fictitious_Play"),
                ("assigned", " Assigned"),
                ("max_stones", "Max-Stones"),
                ("[game]", "[Game]"),
                ("move =", "Move ="),
                ("rounds = ", "rounds\u00a0=\u00a0"),
            ]
        ),
    ],
    ids=range(18),
)
def test_other_ways_to_save_or_spell_it_give_the_same_result(data):
    assert run_bytes(CLEAN.encode(), "clean").status == run_bytes(data, "other").status == 0
    assert leaderboards("clean") == leaderboards("other")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('"fixed"', "\u201cfixed\u201d", ["line 14", "curly quotes"]),
        ('"fixed"', "fixed", ["line 14", "in quotes"]),
        ("[game]", "[game", ["line 5", "not valid TOML"]),
        ("rounds = 5", "rounds = 5\nrounds = 6", ["line 3", "once"]),
        ("rounds", "ronuds", ["line 2", "Did you mean 'rounds'?"]),
        ("max_stones", "max_stone", ["line 7", "[game]", "Did you mean 'max_stones'?"]),
        ("max_stones", "rounds", ["line 7", "wrong table", "top of the file"]),
        ("rounds", "players", ["line 2", "wrong table", "under [game]"]),
        ("params = { move = 1 }", "seed = 3", ["line 16", "wrong table"]),
        ("params = { move = 1 }", "move = 1", ["line 16", "params = { move = ... }"]),
        ("max_stones", "mana", ["line 7", "[game.magic]"]),
        ("evens-and-odds", "evens-odds", ["line 6", "Did you mean 'evens-and-odds'?"]),
        ("fictitious-play", "fictitous", ["line 10", "agent 1", "Did you mean 'fictitious-play'?"]),
        ("move = 1", "mvoe = 1", ["agent 2", "Did you mean 'move'?"]),
        ("move = 1", "move = 7", ["agent 2", "7 is not a move", "0 to 2"]),
        ("move = 1", 'move = "1"', ["agent 2", "whole number", "quotes"]),
        ("assigned", "asigned", ["line 8", "Did you mean 'assigned'?"]),
        ("assigned", "ordered", ["line 8", "not for 2 players"]),
        ('"one"', '"new"', ["agent 3", "duplicate name", "'new'"]),
        ("new.py", "nwe.py", ["line 19", "no such file", "Did you mean 'new.py'?"]),
        ('calls = "assigned"', "players = 4", ["4 seats", "it has 3"]),
        ("rounds = 5", "rounds = 0", ["line 2", "greater than or equal to 1"]),
        ("rounds = 5", "rounds = true", ["line 2", "whole number"]),
        ("rounds = 5", "rounds = 2_000_000", ["line 2", "1000000"]),
        ("max_stones = 2", "max_stones = 5000", ["line 7", "1 to 1,000"]),
        (
            "rounds = 5\nrepetitions = 2",
            "rounds = 999999\nrepetitions = 999999",
            ["over the limit"],
        ),
        ("rounds = 5", 'challengers = ["oen"]', ["line 2", "Did you mean 'one'?"]),
        ("rounds = 5", "max_tables = 1", ["too few to seat everyone"]),
        ("\n[[agents]]", '[game.magic]\nspells = ["splt"]\n[[agents]]', ["line 10", "'split'?"]),
        ("\n[[agents]]", "[game.magic]\nmana = [1]\n[[agents]]", ["one for each seat"]),
        ("\n[[agents]]", "[limits]\nhang = 1\n[[agents]]", ["line 10", "'hang_s'?"]),
        ("seed = 1", "seed = " + "9" * 5000, ["line 1:", "digits"]),
        ("rounds = 5", "rounds = 0x" + "f" * 5000, ["line 2:", "digits"]),
        ("rounds", "a." * 20_000 + "a", ["line 2:", "dotted parts"]),
        ("[game]", "[" + '"a" . ' * 2000 + "a]", ["line 5:", "dotted parts"]),
        ("move =", "a." * 2000 + "a =", ["line 16:", "dotted parts"]),
        ("rounds = 5", "rounds = " + "[" * 5000, ["line 2:", "nested"]),
        ("[game]", "[games]", ["line 5", "Did you mean 'game'?"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_gets_one_message_and_leaves_results_untouched(old, new, expected):
    run_bytes(CLEAN.encode(), "out")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    done = run_bytes(CLEAN.replace(old, new, 1).encode(), "out")
    assert (done.status, done.out, done.err.count("Error:")) == (2, "", 1)
    assert [words for words in ["t.toml", *expected] if words not in done.err] == [], done.err
    assert re.findall(r"line \d+", " ".join(expected)) in (
        [],
        re.findall(r"line \d+", done.err)[:1],
    )
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before
    assert not list(Path().glob("out.*"))


def test_a_config_that_is_not_there():
    write("configs/multiples.toml", "")
    done = command("run", "configs/multiple.toml")
    assert done.status == 2 and "multiples.toml'?" in done.err
    assert "is a folder" in command("run", "configs").err
    assert not Path("results").exists()


def only_clear_errors(config):
    with contextlib.suppress(arena.InputError):
        assert arena.run(config, out="out", jobs=1, trust=True, quiet=True, report=False).standings


@settings(max_examples=120)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 230),
            st.integers(0, 9),
            st.binary(max_size=3)
            | st.sampled_from([b'"', b"\n", b"=", b"[", b".", b"\\", b"-", b"{}"]),
        ),
        min_size=1,
        max_size=2,
    )
)
def test_no_damage_to_the_text_ends_in_a_traceback(edits):
    agent_file("bots/new.py")
    data = CLEAN.encode()
    for start, length, insert in edits:
        data = data[:start] + insert + data[start + length :]
    Path("t.toml").write_bytes(data)
    only_clear_errors("t.toml")


WORDS = [
    "",
    "a:b",
    ":",
    "x.py",
    "\0",
    "~no-such-user/x.py",
    "x" * 300,
    "most",
    "plant",
    "nash",
    "ordered",
]
VALUES = st.recursive(
    st.sampled_from([-1, 0, 1, 2, 3, 10**30, 0.5, float("nan"), float("inf"), True, False, *WORDS]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=2)
    ),
    max_leaves=5,
)
GAME_KEYS = "name players max_stones calls scoring order magic chips dice wins reroll"
GAME_KEYS += " payoffs column_payoffs moves"
PLACES = [
    *(
        (key,)
        for key in [
            "seed",
            "rounds",
            "repetitions",
            "max_tables",
            "challengers",
            "game",
            "limits",
            "agents",
        ]
    ),
    *(("game", key) for key in GAME_KEYS.split()),
    *(("game", "magic", key) for key in ("mana", "refill", "spells", "costs")),
    *(("limits", key) for key in ("move_ms", "hang_s", "memory_mb")),
    *(("agents", 0, key) for key in ("use", "name", "params", "copies")),
    *(("agents", 0, "params", key) for key in ("move", "chance", "weights")),
]


@settings(max_examples=500)
@given(
    st.sampled_from(["multiples", "evens-and-odds", "even-minus-odd", "matrix"]),
    st.sampled_from(PLACES),
    VALUES,
)
def test_no_value_in_any_place_ends_in_a_traceback(game, place, value):
    config = {"seed": 1, "rounds": 2, "repetitions": 1, "game": {"name": game}}
    config["game"] |= {"payoffs": [[1, 0], [0, 1]]} if game == "matrix" else {}
    config["agents"] = [{"use": "biased"}, {"use": "random", "copies": 2}]
    table = config
    for key in place[:-1]:
        table = table[key] if isinstance(key, int) else table.setdefault(key, {})
    table[place[-1]] = value
    with contextlib.suppress(arena.InputError):
        assert arena.run(config, jobs=1, quiet=True).standings


def test_numpy_values_in_a_dict():
    game = {"name": "matrix", "payoffs": np.eye(2)}
    agents = [{"use": "fixed", "params": {"move": np.int64(1)}}, "nash"]
    config = {"seed": np.int64(1), "rounds": np.int8(3), "game": game, "agents": agents}
    assert arena.run(config, quiet=True).rounds_played == 3 * 2 * 10
