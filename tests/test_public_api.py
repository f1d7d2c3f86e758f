"""What is released must keep working. Add to these lists; never take away."""

import ast
import inspect
import subprocess
import sys
from collections import Counter

import pytest
import typer.main

import arena
from arena.cli import app
from tests.helpers import ROOT

FUNCTIONS = {
    "audit": "results against jobs trust unconfined quiet",
    "check": "agent config trust unconfined",
    "entries": "path roster",
    "grades": "results format",
    "run": "config agents out jobs seed fresh trust unconfined report cluster quiet "
    "settle rounds repetitions",
    "match": "agents config seed rounds trust unconfined",
    "replay": "results agents match worst best forfeit trust unconfined",
    "compare": "agents config param within seed jobs trust unconfined quiet",
    "exploit": "agent config alone seed jobs trust unconfined quiet",
    "evolve": "config agents generations population selection out seed jobs trust unconfined quiet",
    "view_after": "config moves seat",
    "solver_mix": "view",
    "load": "results rebuild",
    "solve": "config",
    "equilibrium": "game",
    "register_solver": "game",
    "ordered_sum": "values",
    "Field": "name low high by_seat shape kind labels title in_view in_round show marks_playing",
    "Cast": "spell target amount",
    "Outcome": "moves points public expected neutralised held throws",
    "Dealer.ask": "self method asked legal public private",
    "Dealer.roll": "self sides matches",
    "Game.play": "self state dealer",
    "Spell.amounts": "self max_stones modulus",
    "Spell.apply": "self hands casts",
}
MEMBERS = {
    "Agent": "act call cast expects match_over rng",
    "BatchAgent": "start observe act call cast expects max_rows",
    "View": "seat players round rounds legal history",
    "Round": "moves points",
    "BatchView": "game round rounds rows players seat active legal own payoffs rest",
    "Game": "players moves points start play lowest total move_names options payoffs roles "
    "describe_fields",
    "Dealer": "round matches",
    "Spell": "cost",
    "Casts": "target amount hit total agreed",
    "Results": "standings excluded rounds_played folder to_pandas settled head_to_head "
    "faults matches",
    "InputError": "args",
}
TRAINING = {
    "env": "config opponents seat window unconfined",
    "vector_env": "config matches opponents seat window unconfined",
    "aec_env": "config window",
    "parallel_env": "config window",
    "encode": "view window",
    "action_mask": "view",
    "decode": "view action",
}
COMMANDS = {
    "run": "--agent --out --jobs --seed --fresh --trust --unconfined --no-report --cluster "
    "--settle --rounds --repetitions",
    "match": "--config --seed --rounds --html --trust --unconfined --json",
    "compare": "--config --param --within --seed --jobs --trust --unconfined --json",
    "exploit": "--config --alone --seed --jobs --trust --unconfined --json",
    "replay": "--list --match --worst --best --forfeit --html --trust --unconfined --json",
    "entries": "--roster --json",
    "audit": "--against --jobs --trust --unconfined --json",
    "grades": "--format",
    "kit": "--out",
    "report": "--public",
    "check": "--config --trust --unconfined --json",
    "solve": "--json",
    "evolve": "--agent --generations --population --selection --out --seed --jobs --trust "
    "--unconfined --json",
    "serve": "--out --host --port --url",
    "submit": "--allow-http",
    "play": "--against --seat --rounds --seed --web --host --port --url --max-matches --no-browser "
    "--unconfined",
} | dict.fromkeys(["init", "list", "new"], "")


def test_the_public_names_each_have_a_docstring():
    assert set(arena.__all__) == {name.partition(".")[0] for name in FUNCTIONS | MEMBERS}
    assert all(getattr(arena, name).__doc__ for name in arena.__all__)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_arguments(name):
    assert list(inspect.signature(eval(f"arena.{name}")).parameters) == FUNCTIONS[name].split()


@pytest.mark.parametrize("name", MEMBERS)
def test_members(name):
    cls = getattr(arena, name)
    assert set(MEMBERS[name].split()) <= {*dir(cls), *inspect.get_annotations(cls)}


def test_the_training_functions():
    found = {n: " ".join(inspect.signature(getattr(arena.rl, n)).parameters) for n in dir(arena.rl)}
    assert found == TRAINING


def test_commands_and_flags():
    found = {
        name: " ".join(flag for each in command.params for flag in each.opts if flag[0] == "-")
        for name, command in typer.main.get_command(app).commands.items()
    }
    assert found == COMMANDS


@pytest.mark.parametrize("module", ["arena", "arena.cli", "arena.sandbox.fork_server"])
def test_nothing_heavy_is_imported_early(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True
    ).stdout.split()
    assert module in loaded and ("numpy" in loaded) == module.endswith("server")
    assert not {"scipy", "joblib", "pydantic", "jinja2", "arena_agents"}.intersection(loaded)


def test_dir_lists_the_public_names():
    assert [name for name in dir(arena) if name[0] != "_"] == sorted(arena.__all__)


def test_every_module_and_class_says_what_it_is_for():
    silent = [
        f"{path.name} {getattr(node, 'name', '')}"
        for folder in ("arena", "agents")
        for path in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Module | ast.ClassDef) and not ast.get_docstring(node)
    ]
    assert silent == []


def test_no_two_classes_have_one_name():
    names = Counter(
        node.name.lstrip("_")
        for folder in ("arena", "agents")
        for path in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ClassDef)
    )
    assert [name for name, times in names.items() if times > 1] == []
