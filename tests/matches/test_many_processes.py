"""Many submissions run at once, within the machine's memory, and a slow one is caught early."""

import pytest

from arena.config.load import Config
from arena.engine.recorders import Recorder
from arena.engine.seeds import Match
from arena.matches.play import play_matches
from arena.sandbox import machine
from arena.sandbox.remote import RemotePlayer
from arena.sandbox.sandbox import Sandbox
from arena.tournament import admission, chunks
from arena.tournament.tasks import TrialTask
from tests.helpers import PENNIES, agent_file, leaderboards, reasons, run


def test_hungry_agents_run_a_few_at_a_time_with_the_same_results(monkeypatch):
    top = "import time\nBALLAST = b'x' * 2**25\ntime.sleep(0.03)"
    agents = [{"use": agent_file("a.py", "return self.rng.randrange(2)", top), "copies": 4}]
    run(agents, out="roomy", repetitions=1)
    live, finished_among, start, finish = set(), [], RemotePlayer.load, RemotePlayer.finish

    def note_finish(self):
        finished_among.append(sum(player._status is None for player in live))
        return finish(self)

    monkeypatch.setattr(RemotePlayer, "load", lambda *args: live.add(args[0]) or start(*args))
    monkeypatch.setattr(RemotePlayer, "finish", note_finish)
    monkeypatch.setattr(machine, "room_mb", lambda: 100)
    assert not run(agents, out="tight", repetitions=1).excluded
    assert leaderboards("tight") == leaderboards("roomy") and max(finished_among) == 2


@pytest.mark.time_limits
def test_one_that_turns_slow_after_its_trial_does_not_spend_a_whole_batchs_time():
    """The batch pools 400 * 1,000 * 0.05 ms, which would last it for 25 slow rounds."""
    spin = "t = time.process_time()\nwhile view.round > 80 and time.process_time() < t + 0.002: 0"
    agent_file("a.py", f"{spin}\nreturn 0", "import time")
    config = Config({"game": PENNIES, "rounds": 1000, "limits": {"move_ms": 0.05}})
    entrants = {each.name: each for each in config.entrants(["a.py", "cycle"])}
    rounds = []
    counter = type("Counter", (Recorder,), {"add": lambda self, round, _: rounds.append(round)})
    matches = [Match(("a", "cycle"), number) for number in range(400)]
    faults = play_matches(config.setup, entrants, matches, [counter()])
    assert "too slow" in faults.exclusions["a"].reason and 80 < len(rounds) < 90


@pytest.mark.parametrize(("each_kb", "fits"), [(900, True), (2000, False)])
def test_an_agent_has_to_fit_only_half_of_a_packed_chunk(each_kb, fits, monkeypatch):
    """Its 240 instances would be two chunks of 120, and Python itself takes about 35 MB."""
    monkeypatch.setattr(chunks, "CROWD", 2)
    cut, seen = chunks.cut, []
    monkeypatch.setattr(chunks, "cut", lambda *args: seen.extend(cut(*args)) or seen)
    agents = [
        agent_file("big.py", init=f"self.kept = b'x' * {each_kb} * 1000"),
        agent_file("a.py"),
    ]
    agents.append(agent_file("b.py", "return 1"))
    results = run(agents, rounds=56, repetitions=60, limits={"memory_mb": 200})
    assert seen[0].packed and len(seen[0].sittings) == 180
    assert list(reasons(results)) == ([] if fits else ["big"])


def test_trials_that_share_a_batch_blame_only_the_broken(monkeypatch):
    monkeypatch.setattr(admission, "FEWEST_TASKS", 1)
    cut, tables = chunks.cut, []
    agents = [
        agent_file("a.py"),
        agent_file("exits.py", "if view.round == 9: os._exit(3)\nreturn 0", "import os"),
        agent_file("late.py", "SEEN.extend([1] * (view.round > 9))\nreturn 0", "SEEN = []"),
        agent_file("unloadable.py", top="1 / 0"),
    ]
    monkeypatch.setattr(chunks, "cut", lambda due, *_: tables.extend(due) or cut(due, *_))
    assert sorted(reasons(run(agents))) == ["exits", "unloadable"]
    assert tables == [("a", "late")]


@pytest.mark.time_limits
def test_a_hang_in_a_shared_trial_is_called_a_hang(monkeypatch):
    """If the second spun while the first was waited for, that would count towards its average."""
    monkeypatch.setattr(admission, "FEWEST_TASKS", 1)
    stuck = [agent_file(f"{name}.py", "while view.round == 9: pass\nreturn 0") for name in "ab"]
    found = reasons(run([*stuck, "cycle", "random"], limits={"hang_s": 1, "move_ms": 0.1}))
    assert [found[name].partition(":")[0] for name in "ab"] == ["hung", "hung"]


def test_one_who_crowds_a_shared_trial_does_not_slow_the_run(monkeypatch):
    monkeypatch.setattr(machine, "room_mb", lambda: 100)
    top = "import time\nBALLAST = b'x' * 2**27"
    files = [agent_file("hog.py", "time.sleep(0.1 * (not view.round))\nreturn 0", top)]
    config = Config({"game": PENNIES, "rounds": 5})
    entrants = config.entrants([*files, agent_file("a.py"), agent_file("b.py")])
    with Sandbox() as sandbox:
        _, faults = TrialTask(config.setup, {each.name: each for each in entrants})(sandbox)
        assert not faults.logs and sandbox.most_processes > 3
