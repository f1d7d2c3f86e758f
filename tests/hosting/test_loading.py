"""Finding the agent in a file, a module or an entry point."""

import subprocess
import sys

import pytest

from arena import InputError
from arena.hosting.installed import registry
from tests.helpers import agent_file, agent_source, by_name, config_file, reasons, run, write

both_ways = pytest.mark.parametrize("trust", [False, True], ids=["isolated", "trusted"])


def against_zero(results, name):
    """In pennies against a fixed move, only a reply that depends on the seat gets past 1/2."""
    return by_name(results)[name]["score"]


WINS = "return 1 - view.seat"


@both_ways
@pytest.mark.parametrize("stem", ["random", "my-bot", "Zoë's bot (1)", "arena", "numpy"])
def test_any_file_name_runs_and_shadows_no_module(stem, trust):
    path = agent_file(
        f"{stem}.py", f"random.choice(numpy.arange(2)); {WINS}", "import random, numpy"
    )
    assert against_zero(run(["fixed", path], trust=trust), stem) == 1


def test_a_file_outside_the_path_runs_on_two_spawned_workers():
    agent_file("far away/bot.py", WINS)
    config = config_file(["fixed", "far away/bot.py"], rounds=500, repetitions=30)
    script = f"""
        import multiprocessing, arena
        if __name__ == "__main__":
            multiprocessing.set_start_method("spawn")
            for trust in (False, True):
                print(arena.run({config!r}, jobs=2, trust=trust).standings[0]["score"])
        """
    done = subprocess.run(
        [sys.executable, write("main.py", script)], capture_output=True, text=True
    )
    assert done.stdout.split() == ["1.0", "1.0"], done.stderr


@both_ways
def test_the_files_own_agent_is_chosen(trust):
    agent_file("lessons/base.py")
    source = f"""
        from dataclasses import dataclass
        from arena import Agent, BatchAgent
        from arena_agents.fixed import Fixed
        from base import MyAgent as Imported

        class Shared(Agent):
            pass

        @dataclass
        class Mine(Shared):
            unused: int = 0
            def act(self, view):
                {WINS}

        Alias = Mine
        class Helper:
            def act(self): ...
        def helper(): ...
        """
    assert against_zero(run(["fixed", write("lessons/bot.py", source)], trust=trust), "bot") == 1


def test_two_agents_in_a_file_get_a_message_on_how_to_pick():
    write("two.py", agent_source() + f"class Other(Agent):\n    def act(self, view): {WINS}\n")
    assert "Pick one, as in 'two.py:Other'" in reasons(run(["fixed", "nash", "two.py"]))["two"]
    assert against_zero(run(["fixed", "two.py:Other"]), "two") == 1
    assert "Did you mean 'Other'?" in reasons(run(["fixed", "nash", "two.py:Othr"]))["two"]


@both_ways
def test_one_class_twice_with_different_params(trust):
    source = agent_source("return self.move", init="self.move = move")
    write("held.py", source.replace("(self):", "(self, move=0):"))
    agents = [{"use": "held.py", "name": f"held-{n}", "params": {"move": n}} for n in (0, 2)]
    results = run(
        [*agents, "fixed"],
        {"name": "matrix", "payoffs": [[0, 0, -1]] * 2 + [[1, 1, 0]]},
        trust=trust,
    )
    assert {name: row["score"] for name, row in by_name(results).items()} == {
        "held-2": 1, "held-0": -0.5, "fixed": -0.5
    }  # fmt: skip
    with pytest.raises(
        InputError, match=r"agent 2: held.py: unknown param 'mve'. Did you mean 'move'"
    ):
        run(["fixed", {"use": "held.py", "params": {"mve": 1}}], trust=trust)


def test_a_module_and_an_entry_point(tmp_path, monkeypatch):
    agent_file("site/plug/bots.py", WINS)
    write("site/plug/__init__.py", "")
    write("site/plug-1.dist-info/METADATA", "Name: plug\nVersion: 1\n")
    write("site/plug-1.dist-info/entry_points.txt", "[arena.agents]\nPlug_In = plug.bots:MyAgent\n")
    monkeypatch.syspath_prepend(tmp_path / "site")
    registry.cache_clear()
    try:
        assert against_zero(run(["fixed", "plug in"]), "plug-in") == 1
        assert against_zero(run(["fixed", "plug.bots:MyAgent"]), "MyAgent") == 1
    finally:
        registry.cache_clear()


@both_ways
def test_a_submitted_batch_agent_can_use_the_game_and_the_solver(trust):
    source = """
        import numpy as np
        from arena import BatchAgent, equilibrium

        class Last(BatchAgent):
            rest = None
            def observe(self, last):
                self.rest = last.rest
            def act(self, view):
                if self.rest is None:
                    return equilibrium(view.game).act(view)
                return view.payoffs[np.arange(view.rows), :, self.rest].argmax(axis=1)
        """
    results = run(["fixed", write("last.py", source)], trust=trust)
    assert against_zero(results, "last") == pytest.approx(19.5 / 20)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_source_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "w.py").write_text("# é\n" + agent_source(WINS), encoding, newline="\r\n")
    assert against_zero(run(["fixed", "w.py"]), "w") == 1
