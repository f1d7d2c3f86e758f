"""A class with a planted ring, planted copies and honest work."""

import json
import random
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest

import arena
from arena.course.audit import borrowing, copies
from arena.course.audit.class_code import outside_code
from arena.course.audit.code_shapes import GivenCode, read_code
from arena.course.audit.flags import code_flags
from arena.errors import InputError
from arena.hosting.installed import house_code
from arena.store.read import open_stored
from arena.uploads.notebook import write_notebook
from arena.uploads.starter import starter_code
from tests.course import generated_class
from tests.helpers import MULTIPLES, agent_file, by_name, command, run, write
from tests.report.reels import names_of, reel_of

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


HELPER = """
def favourite(view, seat):
    seen = [past.moves[seat] % 3 for past in view.history[-20:]]
    weights = {move: seen.count(move) + 0.5 for move in range(3)}
    if len(seen) > 3 and seen[-1] == seen[-2]:
        weights[seen[-1]] *= 2
    return max(sorted(weights), key=lambda move: weights[move] - move / 10)
"""


def honest(seed):
    return generated_class.honest(random.Random(seed), simple=0)


def renamed(source):
    return re.sub(r"\b(totals|place|seen|weights)\b", r"my_\1", source)


def codes_of(sources, given=STARTER):
    return {name: read_code([("a.py", text.encode())], given) for name, text in sources.items()}


def flags():
    with open_stored(Path("out/matches.sqlite")) as stored:
        return code_flags(stored)


def run_class(sources, **settings):
    for name, source in sources.items():
        write(f"class/{name}", source)
    panel = ["class", "cycle", "random"]
    return run(panel, MULTIPLES, out="out", challengers="submissions", repetitions=1, **settings)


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
    assert "These hold only given code: lazy." in found["remarks"]
    assert "These play as the starter does: lazier." in found["remarks"]
    (ring,) = found["rings"]
    assert {*ring["example"]["after_master"]} == {"0"} != {*ring["example"]["after_other"]}
    seated = json.loads(command("replay", "out", "--match", ring["match"], "--json").out)["agents"]
    assert "master" in seated and {*seated} < {"master", *feeders}
    honest = [match for match in results.matches("master") if not {*match["agents"]} & {*feeders}]
    own = [match["scores"][match["agents"].index("master")] for match in honest]
    without = next(row for row in found["standings_without_rings"] if row["agent"] == "master")
    assert without["score"] == pytest.approx(sum(own) / len(own))
    assert without["score"] < by_name(results)["master"]["score"]
    page = Path("out/audit.html").read_text("utf-8")
    assert "cannot see" in page and "original.py line" in page and "<i>" not in page
    assert f"arena replay out --match {ring['match']}" in page and "A ring is missed" in page
    reel = reel_of("out/audit.html")
    (watched,) = reel["matches"]
    assert names_of(reel, watched) == seated and len(watched["notes"]) == 40
    assert Path("out/leaderboard.json").read_bytes() == board


def test_real_imports_decide_who_borrows_and_challengers_form_no_ring():
    load = "importlib.import_module('arena' + '_agents.{}')".format
    write("class/sly.py", f"import importlib\nclass Mine({load('markov')}.Markov): pass")
    late = f"if view.round == 19: {load('hedge')}\nreturn 0"
    agent_file("class/late.py", late, "import importlib")
    agent_file("class/tidy.py", "return 1", "def spar(): import arena_agents.shannon")
    agent_file("class/quits.py", "return os._exit(1) if view.round > 30 else 0", "import os")
    results = run(["class", "cycle"], challengers="submissions", out="out")
    assert flags() == {"tidy": "audit: borrows shannon"}
    found = arena.audit(results, jobs=1, quiet=True)
    assert [(each["agents"], each["kind"]) for each in found.copies] == [
        (["late", "hedge"], "code"),
        (["sly", "markov"], "code"),
    ]
    assert flags() == {"late": "audit: borrows hedge", "sly": "audit: borrows markov"}
    assert "never met each other" in repr(found) and not found.rings
    for text in (repr(found), Path("out/audit.html").read_text("utf-8")):
        assert len(re.findall(r"(?i)\brings?\b", text)) == 1


def test_an_entry_that_answers_as_a_house_agent_is_flagged():
    likeness = np.eye(4)
    likeness[1, 2] = likeness[2, 1] = 0.99
    found = copies.by_behaviour(["ann", "bo"], likeness, ["shannon"])
    assert [(each.agents, each.house) for each in found] == [(["bo", "shannon"], "shannon")]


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


def test_six_of_twelve_with_one_file_are_identical_and_a_renamed_seventh_is_found():
    sources = {f"same{n}": f"# by {n}\n{BY_SEARCH}" for n in range(6)}
    sources |= {f"own{n}": honest(n) for n in range(5)} | {"renamed": renamed(BY_SEARCH)}
    codes, six = codes_of(sources), [f"same{n}" for n in range(6)]
    (found,) = copies.identical(codes)
    assert (found.label, found.agents) == ("identical", six)
    assert found.lines == [BY_SEARCH.strip().split("\n")]
    assert ["renamed", *six] in [each.agents for each in copies.by_code(codes)]


def test_half_a_class_of_renamed_copies_is_found():
    sources = {f"same{n}": BY_SEARCH.replace("totals", f"t{n}") for n in range(6)}
    groups = copies.by_code(codes_of(sources | {f"own{n}": honest(n) for n in range(6)}))
    assert [*sources] in [each.agents for each in groups]


def test_every_member_of_a_group_has_evidence():
    sources = {"ann": BY_SEARCH, "bo": renamed(BY_SEARCH), "cy": BY_SEARCH.replace("totals", "t")}
    (found,) = copies.by_code(codes_of(sources))
    assert {line.partition(":")[0] for pair in found.lines for line in pair} == {*sources}
    (alike,) = copies.by_behaviour([*sources], np.pad(np.ones((3, 3)), (0, 1)), [])
    assert all(name in found.evidence and name in alike.evidence for name in sources)


@pytest.mark.parametrize("blank", ["", "def act(view):\n    # yours\n", "guess = # yours\n"])
def test_given_lines_never_count(blank):
    sources = {
        "ann": f"{HELPER}def act(view): return favourite(view, 0)",
        "bo": f"{renamed(HELPER)}def act(view):\n    moves = favourite(view, 1)\n    return moves",
        "cy": f"{renamed(HELPER)}def act(view): return (favourite(view, 2) + 1) % 3",
        "di": HELPER,
        "ed": HELPER,
    }
    assert [each.agents for each in copies.by_code(codes_of(sources))] == [[*sources]]
    codes = codes_of(sources, GivenCode({"handout.ipynb": blank + HELPER}))
    assert not [*copies.by_code(codes), *copies.identical(codes)]


def test_notebooks_and_excluded_entries_are_compared():
    cells = ["!pip install x", "import arena", BY_SEARCH, "arena.match(act, 'markov')"]
    spars = "if __name__ == '__main__':\n    import arena_agents.markov"
    run_class(
        {
            "ann.py": BY_SEARCH,
            "bo.ipynb": write_notebook(("code", cell) for cell in cells).decode(),
            "cy.py": f"import not_installed\n{renamed(BY_SEARCH)}",
            "di.py": f"{renamed(BY_SEARCH)}\nprint 'done'",
            "ed/agent.py": f"{BY_COUNTS}\n{spars}",
            "ed/test_agent.py": "from arena_agents.markov import Markov",
        }
    )
    found = flags()
    assert found.keys() == {"ann", "bo", "cy", "di"}
    assert found["ann"].startswith("audit: identical to bo")
    assert found["bo"].startswith("audit: identical to ann")
    assert "shares code with" in found["cy"] and "shares code with" in found["di"]


def test_outside_code_is_compared_and_never_runs():
    trap = f"open({str(Path('ran').absolute())!r}, 'w')\n"
    write("2025/old/agent.py", trap + BY_SEARCH)
    write("2025/twin.py", trap + BY_SEARCH)
    with zipfile.ZipFile("known.zip", "w") as archive:
        archive.writestr("answer.ipynb", write_notebook([("code", BY_COUNTS)]))
    run_class({"ann.py": renamed(BY_SEARCH), "bo.py": BY_COUNTS, "cy.py": honest(1)})
    assert not flags()
    done = command("audit", "out", "--against", "2025", "--against", "known.zip", "--jobs", 1)
    assert "known.zip/answer.ipynb" in done.out and not Path("ran").exists()
    kept = {"bo": "audit: identical to known.zip/answer.ipynb"}
    assert flags() == {"ann": "audit: shares code with 2025/old/agent.py", **kept}
    run_class({"ann.py": "def act(view): return 0"})
    assert flags() == kept
    assert outside_code([Path("out"), Path("2025/twin.py")], STARTER).keys() == {
        *("out/ann", "out/bo", "out/cy", "2025/twin.py")
    }
    for path, cause in [("gone", "cannot read gone"), (write("a.txt", "a"), "holds no Python")]:
        with pytest.raises(InputError, match=cause):
            arena.audit("out", against=path)


def test_a_solution_that_leaked_to_most_of_the_class_is_found():
    sources = {f"s{n}": f"{BY_SEARCH}\nextra = 5 {op} 2" for n, op in enumerate("+-*/%&|^")}
    found = copies.from_outside(codes_of(sources), codes_of({"leak.py": BY_SEARCH}))
    assert [each.agents for each in found] == [[name, "leak.py"] for name in sources]


def test_a_run_s_given_files_are_nobody_s_copy():
    write("handout/helper.py", f"import arena_agents.nash\n{HELPER}")
    template = "from helper import favourite\ndef act(view): return favourite(view, 0) % 3"
    write("handout/agent.py", template)
    sources = {f"{name}/agent.py": f"# {name}\n{template}" for name in ("ann", "bo")}
    sources |= {"cy.py": HELPER + BY_SEARCH, "di.py": BY_SEARCH, "ed.py": HELPER + BY_COUNTS}
    run_class(sources, given="handout")
    assert json.loads(Path("out/leaderboard.json").read_bytes())["identical"] == []
    assert flags() == {"cy": "audit: identical to di", "di": "audit: identical to cy"}


def test_an_import_that_the_run_refuses_borrows_nothing():
    tries = "try:\n    import arena_agents.markov\nexcept ImportError:\n    pass\n"
    run_class({"ann.py": tries + BY_SEARCH, "bo.py": BY_COUNTS}, house_imports=False)
    assert not flags()
