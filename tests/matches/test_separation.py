"""A submission plays each match as if it had the process to itself."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import arena
from arena.config.load import Config
from arena.engine.recorders import Scores
from arena.engine.seeds import Match
from arena.entrants.entrant import Apart
from arena.matches.play import play_matches
from arena.sandbox import host
from arena.sandbox.sandbox import Sandbox
from tests.helpers import (
    PENNIES,
    agent_file,
    agent_source,
    by_name,
    command,
    config_file,
    leaderboards,
    run,
    write,
)

# Each counts its turns from 1, and holds a stone in every third.
IN_SELF = {"act": "self.n += 1\nreturn int(self.n % 3 == 0)", "init": "self.n = 0"}
FILE_COUNTER = """
    with open(PATH, 'a+') as file:
        file.write('x')
        return int(file.tell() % 3 == 0)"""
COUNTERS = {
    "module list": {"top": "SEEN = []", "act": "SEEN.append(0)\nreturn int(len(SEEN) % 3 == 0)"},
    "modular global": {"top": "n = 0", "act": "global n\nn = (n + 1) % 3\nreturn int(not n)"},
    "class attribute": {
        "act": "MyAgent.n = getattr(MyAgent, 'n', 0) + 1\nreturn int(MyAgent.n % 3 == 0)"
    },
    "default argument": {
        "top": "def count(seen=[]):\n    seen.append(0)\n    return len(seen)",
        "act": "return int(count() % 3 == 0)",
    },
    "closure": {
        "top": "def make(n=0):\n def count():\n  nonlocal n\n  n += 1\n  return n\n return count\n"
        "count = make()",
        "act": "return int(count() % 3 == 0)",
    },
    "iterator": {"top": "import itertools as i\nIT = i.cycle([0, 0, 1])", "act": "return next(IT)"},
    "array": {
        "top": "import numpy as np\nN = np.zeros(1)",
        "act": "N[0] += 1\nreturn int(N[0] % 3 == 0)",
    },
    "helper": {"top": "import brain", "act": "brain.n += 1\nreturn int(brain.n % 3 == 0)"},
    "helper imported late": {"act": "import brain\nbrain.n += 1\nreturn int(brain.n % 3 == 0)"},
    "scratch file": {"top": "PATH = 'turns'", "act": FILE_COUNTER},
    "file beside the code": {"top": "PATH = __file__ + '.turns'", "act": FILE_COUNTER},
    "late in the match": {
        "top": "LATE = []",
        "act": "if view.round < 18: return int(view.round % 3 == 2)\n"
        "LATE.append(0)\nreturn int(len(LATE) % 3 == 0)",
    },
}  # fmt: skip


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox() as shared:
        yield shared


def played(sandbox, source, trust=False, matches=12, inspected=False, **limits):
    """The submission's scores against `markov`, and how its matches were kept apart."""
    write("bot/agent.py", source if isinstance(source, str) else agent_source(**source))
    write("bot/brain.py", "n = 0")
    config = Config({"game": PENNIES, "rounds": 24, "limits": limits})
    bot = replace(config.agents("bot", trust)[0], inspected=inspected)
    entrants = {"bot": bot, "markov": config.house_agents(["markov"])[0]}
    seated = [Match(("bot", "markov"), number) for number in range(matches)]
    scores = Scores(2, matches, 24)
    faults = play_matches(config.setup, entrants, seated, [scores], sandbox)
    assert faults.logs == {}
    return scores.score[0].tolist(), faults.separations["bot"]


@pytest.mark.parametrize("trust", [False, True])
@pytest.mark.parametrize("place", COUNTERS)
def test_state_anywhere_scores_as_state_in_self(sandbox, place, trust):
    expected, separation = played(sandbox, IN_SELF, trust=True)
    assert separation == (Apart.NO, "")
    scores, separation = played(sandbox, COUNTERS[place], trust)
    assert scores == expected
    assert separation == (Apart.FILES if "file" in place else Apart.MODULES, "")


@pytest.mark.parametrize("folder", ["tempfile.gettempdir()", "pathlib.Path.home()"])
def test_the_temp_and_home_folders_are_each_matchs_own(sandbox, folder):
    top = f"import pathlib, tempfile\nPATH = f'{{{folder}}}/turns'"
    assert played(sandbox, {"top": top, "act": FILE_COUNTER})[0] == played(sandbox, IN_SELF)[0]


def test_functions_are_an_agent(sandbox):
    source = (
        "from typing import cast\nn = 0\ndef act(view):\n global n\n n += 1\n return n % 3 == 0"
    )
    assert played(sandbox, source)[0] == played(sandbox, IN_SELF)[0]


def test_call_and_cast_may_be_functions_too():
    write(
        "f.py",
        """
        from arena import Cast
        def call(view): return view.legal[-1]
        def act(view): return 1
        def cast(view): return view.legal[-1]
        """,
    )
    methods = (
        "    def call(self, v): return v.legal[-1]\n    def cast(self, v): return v.legal[-1]\n"
    )
    write("class/f.py", agent_source("return 1") + methods)
    game = {"name": "multiples", "players": 2, "calls": "chosen", "magic": {}}
    first, second = (run([{"use": use}, {"use": "cycle"}], game) for use in ("f.py", "class/f.py"))
    assert by_name(first)["f"]["score"] == by_name(second)["f"]["score"]
    assert by_name(first)["f"]["forfeits"] == 0
    write("g.py", "def act(self, view): return 0")
    assert "g.py line 1: write 'def act(view):'" in command("check", "g.py").out


CACHES = {
    "model": "if not MODEL:\n    time.sleep(0.02)\n    MODEL.append(3)\n"
    "return int((view.round + 1) % MODEL[0] == 0)",
    "memo table": "return think(view.round)",
}


@pytest.mark.parametrize("kind", CACHES)
def test_a_costly_cache_stays_shared(sandbox, kind):
    top = (
        "import functools, time\nMODEL = []\n@functools.cache\n"
        "def think(n):\n    time.sleep(0.001)\n    return int(n % 3 == 2)"
    )
    scores, separation = played(sandbox, {"top": top, "act": CACHES[kind]})
    assert (scores, separation) == (played(sandbox, IN_SELF)[0], (Apart.NO, ""))


def test_an_agent_with_state_in_self_is_imported_once(sandbox, monkeypatch):
    started, start = [], Sandbox.start
    monkeypatch.setattr(Sandbox, "start", lambda *args: started.append(0) or start(*args))
    top = """
        import dataclasses, enum, logging, math, random, re, typing
        from collections import Counter, namedtuple
        from pathlib import Path
        from random import choice
        import numpy as np
        LOG, HERE, TABLE = logging.getLogger(), Path(__file__), np.eye(3)
        Pair, Side = namedtuple("Pair", "a b"), enum.IntEnum("Side", "odd even")
        @dataclasses.dataclass
        class Memory:
            seen: list[int] = dataclasses.field(default_factory=list)
        """
    act = "self.m.seen.append(Pair(str(HERE), Side.odd))\nLOG.debug('')\nreturn choice((0, 1))"
    separation = played(sandbox, {"top": top, "init": "self.m = Memory()", "act": act})[1]
    assert (separation, len(started)) == ((Apart.NO, ""), 1)


def test_sharing_that_would_get_it_excluded_is_undone(sandbox):
    source = IN_SELF | {
        "top": "BUILT = []",
        "init": "assert not BUILT\nBUILT.append(0)\nself.n = 0",
    }
    assert played(sandbox, source) == (played(sandbox, IN_SELF)[0], (Apart.MODULES, ""))


def test_copies_that_do_not_fit_together_play_in_smaller_batches(sandbox):
    source = COUNTERS["module list"] | {"top": "SEEN = []\nMODEL = b'x' * 30 * 2**20"}
    scores, separation = played(sandbox, source, memory_mb=200)
    assert (scores, separation) == (played(sandbox, IN_SELF)[0], (Apart.MODULES, ""))


@pytest.mark.parametrize("trust", [False, True])
@pytest.mark.parametrize(
    "top",
    [
        "import numpy as np\nR = np.random.default_rng()\ndraw = lambda: R.random()",
        "import numpy as np\ndraw = lambda: np.random.default_rng().random()",
        "import random\ndraw = random.Random().random",
        "import random\nDECK = [random.random() for _ in range(999)]\ndraw = DECK.pop",
        "import random\ndraw = lambda: random.seed() or random.random()",
        "draw = lambda: Agent().rng.random()",
    ],
)
def test_luck_without_a_seed_is_each_matchs_own_and_repeatable(sandbox, top, trust):
    source = {"top": top, "act": "return {0: (p := draw()), 1: 1 - p}"}
    many, separation = played(sandbox, source, trust, matches=6)
    assert many[:2] == played(sandbox, source, trust=True, matches=2)[0]
    assert len(set(many)) == 6 and not separation.caveat


@pytest.mark.parametrize(
    "source",
    [
        agent_source("return os.urandom(1)[0] % 2", "import os"),
        agent_source("sys.n = getattr(sys, 'n', 0) + 1\nreturn int(sys.n % 5 < 2)", "import sys"),
        "import arena, numpy\nclass B(arena.BatchAgent):\n"
        " def act(self, view): return numpy.random.randint(2, size=view.rows)",
    ],
)
def test_what_cannot_be_ensured_is_named_by_the_run_and_the_report(source):
    write("wild.py", source)
    config = config_file(["wild.py", agent_file("tame.py"), "cycle"], rounds=60)
    for done in (command("run", config, "--jobs", 1), command("run", config, "--jobs", 1)):
        (remark,) = [line for line in done.out.splitlines() if line.startswith("Warning")]
        assert done.status == 0 and remark.startswith("Warning: wild ")
    assert remark[-40:] in Path("results/t/report.html").read_text("utf-8")
    assert "Warning: it " in command("check", "wild.py", "--config", config).out


def test_one_too_slow_to_load_for_each_match_still_plays_and_is_named(monkeypatch):
    monkeypatch.setattr(host, "COPIES_S", 0.05)
    counter = COUNTERS["module list"] | {"top": "import time\ntime.sleep(0.01)\nSEEN = []"}
    results = run([{"use": agent_file("slow.py", **counter)}, {"use": "cycle"}], repetitions=5)
    assert "slow" in by_name(results) and "slow keeps state outside self" in str(results)


def test_under_trust_the_order_of_a_set_and_the_clock_are_named(monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    agent_file("sets.py", "return len(next(iter({'a', 'bb', 'ccc'}))) % 2")
    agent_file("clock.py", "return os.urandom(1)[0] % 2", "import os")
    agent_file("tame.py", "return int(view.round in {1, 2, 3})")
    agents = [{"use": f"{name}.py"} for name in ("sets", "clock", "tame")]
    said = " ".join(str(run(agents, trust=True, rounds=60)).split())
    assert "sets uses sets" in said and "clock did not play" in said and "tame uses" not in said


def test_sharing_that_one_late_entrant_provokes_replays_the_earlier_matches():
    """Only `fixed` holds 0 for twenty rounds, so neither the trial nor `cycle` shows anything."""
    act = """
        if view.round > 20 and not any(r.moves[1 - view.seat] for r in view.history[:20]):
            STATE.append(0)
        return len(STATE) % 3 % 2"""
    agent_file("global/bot.py", act, "STATE = []")
    agent_file("self/bot.py", act.replace("STATE", "self.state"), init="self.state = []")

    def tournament(kind, others, jobs=1):
        agents = [{"use": use} for use in (f"{kind}/bot.py", *others)]
        results = run(agents, out=f"{kind}-{jobs}", rounds=40, repetitions=2, jobs=jobs)
        return [(row["agent"], row["score"]) for row in results.standings]

    def apart():
        with closing(sqlite3.connect("global-1/matches.sqlite")) as store:
            return store.execute("SELECT apart FROM entrants WHERE name = 'bot'").fetchone()[0]

    tournament("global", ["cycle"])
    assert apart() == Apart.NO
    expected = tournament("self", ["cycle", "fixed"])
    assert tournament("global", ["cycle", "fixed"]) == expected and apart() == Apart.MODULES
    assert tournament("global", ["cycle", "fixed"], jobs=2) == expected
    assert leaderboards("global-1") == leaderboards("global-2")


def test_classes_given_in_python_keep_sharing():
    class Learner(arena.Agent):
        turns = 0

        def act(self, view):
            Learner.turns += 1
            return 0

    run([{"use": Learner}, {"use": "cycle"}], rounds=20, repetitions=2)
    assert Learner.turns == 20 * 2 * 2


def test_a_slow_library_does_not_hide_sharing_that_only_some_matches_show(sandbox):
    """The last match, which is asked again first, never reads what is shared."""
    act = """
        SEEN.append(0)
        return int(self.reads and len(SEEN) % 3 == 0)"""
    slow = "import sys, time\nif not hasattr(sys, 'slow'): sys.slow = time.sleep(0.3)\nSEEN = []"
    for number in range(5):
        init = f"self.seen, self.reads = [], [self.rng.random() for _ in range(5)][{number}] < 0.5"
        expected = played(sandbox, {"init": init, "act": act.replace("SEEN", "self.seen")})[0]
        if expected[-1] == played(sandbox, {"act": "return 0"})[0][-1]:
            break
    else:
        pytest.fail("the last match always reads")
    assert played(sandbox, {"top": slow, "init": init, "act": act})[0] == expected


def test_weights_drawn_on_import_are_no_shared_state(sandbox):
    source = {"top": "import numpy as np\nW = np.random.rand(9)", "act": "return {0: W[0], 1: 1}"}
    assert played(sandbox, source, inspected=True)[1] == (Apart.NO, "")


@pytest.mark.time_limits
def test_a_hang_that_late_sharing_causes_is_undone(sandbox):
    act = "while view.round == 20 and not DECK: pass\nreturn DECK.pop() if view.round == 20 else 0"
    in_self = {"init": "self.deck = [1]", "act": act.replace("DECK", "self.deck")}
    scores, separation = played(sandbox, {"top": "DECK = [1]", "act": act}, hang_s=0.3)
    assert (scores, separation) == (played(sandbox, in_self)[0], (Apart.MODULES, ""))


@pytest.mark.parametrize("owner", ["Agent", "builtins"])
def test_late_state_outside_its_own_modules_is_named(sandbox, owner):
    act = f"""
        if view.round > 9:
            {owner}.n = getattr({owner}, 'n', 0) + 1
        return int(getattr({owner}, 'n', 0) % 5 < 2)"""
    assert "inside a library" in played(sandbox, {"top": "import builtins", "act": act})[1].caveat


def test_under_trust_scratch_files_stay_out_of_the_authors_folder():
    agent_file("bot/agent.py", FILE_COUNTER, "PATH = 'turns'\nopen(PATH, 'a').close()")
    run(["bot", "cycle"], trust=True)
    assert [path.name for path in Path("bot").iterdir()] == ["agent.py"]
