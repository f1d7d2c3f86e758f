"""`arena check` is a promise, and its messages lead to the mend."""

import re
import subprocess
import sys

import pytest

from arena import BatchAgent
from arena.studies.check import trial
from tests.helpers import (
    MULTIPLES,
    agent_file,
    agent_source,
    batch_of,
    command,
    config_file,
    game_of,
    score,
    write,
)

MAGIC = {"name": "evens-and-odds", "calls": "assigned", "magic": {"mana": 1}}


def checked(path, *options, game=MULTIPLES, **settings):
    return command("check", path, "--config", config_file([], game, **settings), *options)


def test_a_slow_agent_gets_the_scores_of_a_quick_one(monkeypatch):
    monkeypatch.setattr(trial, "FULL_BATCH_S", 0.2)
    act = "return view.history[-1].moves[0] if view.history else 0"
    slow = f"t = time.perf_counter()\nwhile time.perf_counter() < t + 0.0002: pass\n{act}"
    outputs = [
        checked(agent_file(f"{folder}/a.py", body, "import time")).out
        for folder, body in (("quick", act), ("slow", slow))
    ]
    first, second = (re.search("Score against.*", text)[0] for text in outputs)
    assert first == second and "cycle" in first


def test_memory_that_only_a_whole_batch_runs_out_of_is_found(monkeypatch):
    monkeypatch.setattr(trial, "FULL_BATCH_S", 0)
    agent_file(
        "a.py", "self.kept.append(b'x' * (20_000 + view.round))\nreturn 0", init="self.kept = []"
    )
    done = checked("a.py", limits={"memory_mb": 150})
    assert done.status == 1 and "memory" in done.out


def test_a_file_that_reads_data_is_told_to_check_its_folder():
    write("bot/data.txt", "0")
    agent_file("bot/agent.py", "return MOVE", "MOVE = int(open('data.txt').read())")
    assert "run: arena check bot\n" in checked("bot/agent.py").out
    assert checked("bot").status == 0


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (agent_source("breakpoint()"), "needs --trust, as in 'arena match' or 'arena check'"),
        (agent_source(top="import only_on_the_path"), "Isolation ignores PYTHONPATH"),
        (
            agent_source() + "class Dummy(Agent):\n def act(self, view): return 1",
            "with an underscore",
        ),
    ],
)
@pytest.mark.own_fork_server
def test_the_message_gives_a_mend_that_an_author_can_make(source, said, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", write("library/only_on_the_path.py", "").rpartition("only")[0])
    done = checked(write("a.py", source))
    assert done.status == 1 and said in done.out and "--jobs" not in done.out


def test_a_class_with_an_underscore_is_no_second_agent():
    source = agent_source() + "class _Dummy(Agent):\n def act(self, view): return 1"
    assert checked(write("a.py", source), "--trust").status == 0


@pytest.mark.parametrize("options", [[], ["--trust"]])
def test_a_model_pickled_while_the_agent_ran_as_a_script_loads(options):
    source = """
        import pickle
        class Model:
            move = 0
        def act(view):
            with open("model.pkl", "rb") as file:
                return pickle.load(file).move
        if __name__ == "__main__":
            with open("model.pkl", "wb") as file:
                pickle.dump(Model(), file)
        """
    write("bot/agent.py", source)
    subprocess.run([sys.executable, "agent.py"], cwd="bot", check=True)
    assert checked("bot", *options, rounds=2).status == 0


def test_costs_can_be_read_by_name_and_as_pairs():
    act = """
        assert view.costs["split"] == dict(view.costs)["split"] == 2 and "split" in view.costs
        assert view.costs[0] == next(iter(view.costs)) and ("split", 2) in view.costs
        return 0"""
    assert checked(agent_file("a.py", act), "--trust", game=MAGIC).status == 0


def test_a_spell_that_is_too_dear_is_refused_with_its_cost_and_the_mana_left():
    source = (
        "from arena import Cast\ndef act(view): return 0\ndef cast(view): return Cast('split', 0)"
    )
    said = "split costs 2 mana, and it has 1 left"
    assert said in checked(write("a.py", source), game=MAGIC).out

    class Spendthrift(BatchAgent):
        def act(self, view):
            return view.legal

        def cast(self, view):
            casts = view.game.options["cast"]
            return [casts.index(("split", 0, 0))] * view.rows

    batch = batch_of(game_of(MAGIC), [Spendthrift, "random"], rounds=1)
    score(batch)
    assert said in batch.seated["0"].faults[0]
