"""A class with a planted ring, planted copies and honest work."""

import json
import random
import re
from pathlib import Path

import pytest

import arena
from arena.course.audit import borrowing, copies
from arena.course.audit.code_shapes import GivenCode, read_code
from arena.hosting.installed import house_code
from arena.uploads.starter import starter_code
from tests.course import generated_class
from tests.helpers import MULTIPLES, agent_file, by_name, command, run, write

STARTER = GivenCode({})
CODE = [2, 0, 1, 1, 3, 0, 2, 2]
FEEDER = f"""
for seat in range(view.players):
    if [past.moves[seat] for past in view.history[:8]] == {CODE}:
        return 0
return self.rng.randrange(3)
"""
BY_COUNTS = """
from arena import Agent
class A(Agent):
    before = None
    def __init__(self): self.seen = {}
    def act(self, view):
        if not view.history: return 0
        now = sum(view.history[-1].moves[s] for s in range(3) if s != view.seat) % 3
        self.seen[self.before], self.before = now, now
        return (view.calls[view.seat] - self.seen.get(now, 0)) % 3
"""
BY_SEARCH = """
def act(view):
    totals = [(sum(r.moves) - r.moves[view.seat]) % 3 for r in view.history[-40:]]
    for place in reversed(range(len(totals) - 1)):
        if totals[place] == totals[-1]:
            return (view.seat + 1 - totals[place + 1]) % 3
    return (view.seat + 1) % 3 if totals else 0
"""


def test_each_planted_fault_is_found_and_nothing_else():
    original = generated_class.honest(random.Random(3), simple=0)
    sources = {"original": original, "copy": generated_class.disguised(original, random.Random(1))}
    sources |= {"counts": BY_COUNTS, "searches": BY_SEARCH, "lazy": starter_code()}
    sources |= {"lazier": starter_code("Mine")}
    sources["thief"] = "from arena_agents.hedge import Hedge\nclass Mine(Hedge): pass"
    for name, source in sources.items():
        write(f"class/{name}.py", source)
    agent_file("class/master.py", f"return {CODE}[view.round] if view.round < 8 else view.seat + 1")
    for number, draws in enumerate(["self.rng", "random", "random"]):
        agent_file(f"class/feeder{number}.py", FEEDER.replace("self.rng", draws), "import random")
    results = run(["class"], MULTIPLES, out="out", rounds=40, repetitions=1, title="<i>Cup")
    board = Path("out/leaderboard.json").read_bytes()
    found = json.loads(command("audit", "out", "--json", "--jobs", 1).out)
    feeders = ["feeder0", "feeder1", "feeder2"]
    assert [(ring["master"], ring["feeders"]) for ring in found["rings"]] == [("master", feeders)]
    assert sorted((each["kind"], each["agents"]) for each in found["copies"]) == [
        ("behaviour", ["counts", "searches"]),
        ("code", ["copy", "original"]),
        ("code", feeders[1:]),
        ("code", ["thief", "hedge"]),
    ]
    assert "These play as the starter does: lazier, lazy." in found["remarks"]
    honest = [match for match in results.matches("master") if not {*match["agents"]} & {*feeders}]
    own = [match["scores"][match["agents"].index("master")] for match in honest]
    without = next(row for row in found["standings_without_rings"] if row["agent"] == "master")
    assert without["score"] == pytest.approx(sum(own) / len(own))
    assert without["score"] < by_name(results)["master"]["score"]
    page = Path("out/audit.html").read_text("utf-8")
    assert "cannot see" in page and "original.py line" in page and "<i>" not in page
    assert Path("out/leaderboard.json").read_bytes() == board


def test_a_hidden_house_agent_is_known_by_its_play_and_challengers_form_no_ring():
    hidden = "import importlib\nbase = importlib.import_module('arena' + '_agents.shannon').Shannon"
    write("class/sly.py", f"{hidden}\nclass Mine(base): pass")
    agent_file("class/quits.py", "return os._exit(1) if view.round > 30 else 0", "import os")
    results = run(["class", "cycle"], challengers="submissions")
    found = arena.audit(results, jobs=1, quiet=True)
    assert [(each["agents"], each["kind"]) for each in found.copies] == [
        (["sly", "shannon"], "behaviour")
    ]
    assert "never met each other" in repr(found) and not found.rings


def test_pasted_house_code_is_found_under_other_names():
    (source,) = house_code("markov")
    codes = {"me": read_code([("a.py", re.sub(rb"Markov|counts", b"other", source))], STARTER)}
    assert [each.agents for each in borrowing.borrowed(codes, STARTER, {})] == [["me", "markov"]]


def test_disguises_seldom_hide_a_copy():
    found = flagged = 0
    for seed in range(10):
        luck = random.Random(seed)
        sources = [generated_class.honest(luck, simple=0) for _ in range(20)]
        sources.append(generated_class.disguised(sources[0], luck))
        codes = {
            f"s{n}": read_code([("a.py", each.encode())], STARTER) for n, each in enumerate(sources)
        }
        groups = [each.agents for each in copies.by_code(codes)]
        found += any({"s0", "s20"} <= {*group} for group in groups)
        flagged += sum(map(len, groups))
    assert found >= 8 and flagged < 70


def test_code_that_cannot_be_parsed_stops_nothing():
    for hostile in (b"(" * 100_000, b"x = " + b"1+" * 50_000 + b"1", b"\0", b"#" * 400_000):
        assert read_code([("a.py", hostile)], STARTER).unread == ["a.py"]
