"""Runs that share a process do not disturb each other."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.helpers import MULTIPLES, PENNIES, agent_file, by_name, run, write


@pytest.mark.own_fork_server
@pytest.mark.parametrize("jobs", [1, 2])
def test_two_threads_each_finish_as_they_would_alone(jobs):
    field = [agent_file(f"{name}.py", "return self.rng.choice(view.legal)") for name in "ab"]

    def play(rounds):
        return run([*field, "markov"], rounds=rounds, repetitions=5, jobs=jobs)

    with ThreadPoolExecutor() as pool:
        short, long = pool.map(play, [5, 700])
    assert not short.excluded and not long.excluded
    assert long.standings == run([*field, "markov"], rounds=700, repetitions=5, jobs=1).standings


def test_a_trusted_agent_may_run_a_tournament_while_it_is_built():
    script = f"""
        import arena
        CONFIG = {{"game": {PENNIES}, "rounds": 2, "repetitions": 1, "agents": ["fixed"]}}
        class Inner(arena.Agent):
            def act(self, view):
                return 1 - view.seat
        class Outer(Inner):
            def __init__(self):
                assert arena.run(CONFIG, [Inner], quiet=True).standings[0]["score"] == 1
        print(arena.run(CONFIG, [Outer], quiet=True).standings[0]["agent"])
        """
    done = subprocess.run([sys.executable, write("m.py", script)], capture_output=True, timeout=60)
    assert done.stdout.split() == [b"Outer"], done.stderr


@pytest.mark.parametrize("trust", [False, True])
def test_a_view_that_a_batch_agent_keeps_is_a_snapshot(trust):
    source = """
        from arena import BatchAgent
        class Keeper(BatchAgent):
            kept = None
            def act(self, view):
                if self.kept:
                    assert (self.kept.chips.sum(axis=1) + self.centre == 8).all()
                self.kept, self.centre = view, view.centre.copy()
                return view.roll < 0
        """
    table = {"name": "even-minus-odd", "chips": 4, "reroll": True}
    results = run([write("keeper.py", source), "nash"], table, trust=trust)
    assert by_name(results)["keeper"]["forfeits"] == 0


@pytest.mark.time_limits
def test_solving_is_not_charged_to_a_submission_however_it_asks():
    source = """
        from arena import BatchAgent, equilibrium as solve
        class Solved(BatchAgent):
            def act(self, view):
                return solve(view.game).act(view)
        """
    table = MULTIPLES | {"players": 2, "max_stones": 5, "magic": {}}
    results = run([write("a.py", source), "fixed"], table, limits={"hang_s": 0.3})
    assert not results.excluded and by_name(results)["a"]["forfeits"] == 0
