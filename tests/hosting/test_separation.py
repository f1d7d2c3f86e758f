"""A submission plays each match as if it had the process to itself."""

import random
from pathlib import Path

import numpy as np
import pytest

import arena
from arena.config.load import Config
from arena.engine.recorders import Scores
from arena.engine.seeds import Match
from arena.hosting.state_scope import StateScope
from arena.matches.play import play_matches
from arena.sandbox.sandbox import Sandbox
from tests.helpers import (
    MULTIPLES,
    PENNIES,
    agent_file,
    agent_source,
    by_name,
    command,
    config_file,
    leaderboards,
    reasons,
    run,
    write,
)

INSTANCE, MODULES, FILES = StateScope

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
    "builtins": {
        "top": "import builtins",
        "act": "builtins.n = getattr(builtins, 'n', 0) + 1\n"
        "return int(n % 3 == 0)",
    },
    "library": {
        "top": "import math\nmath.seen = []",
        "act": "math.seen.append(0)\nreturn int(len(math.seen) % 3 == 0)",
    },
    "base class": {
        "act": "Agent.n = getattr(Agent, 'n', 0) + 1\nreturn int(Agent.n % 3 == 0)",
    },
    "environment": {
        "top": "import os",
        "act": "os.environ['TURNS'] = os.environ.get('TURNS', '') + 'x'\n"
        "return int(len(os.environ['TURNS']) % 3 == 0)",
    },
    "thread's own": {
        "top": "import threading\nL = threading.local()",
        "act": "L.n = getattr(L, 'n', 0) + 1\nreturn int(L.n % 3 == 0)",
    },
    "bytes": {"top": "B = bytearray(1)", "act": "B[0] += 1\nreturn int(B[0] % 3 == 0)"},
    "renamed key": {
        "top": "D = {'': 0}",
        "act": "key = [*D][0]\nD[key + 'x'] = D.pop(key)\nreturn int(len(key) % 3 == 2)",
    },
    "generator": {
        "top": "def turns():\n while 1: yield from (0, 0, 1)\nT = turns()",
        "act": "return next(T)",
    },
    "table of lists": {
        "top": "T = {n: [0] for n in range(3000)}",
        "act": "T[7][0] += 1\nreturn int(T[7][0] % 3 == 0)",
    },
    "by a built name": {
        "top": "n1 = [0]",
        "act": "n = globals()[f'n{1}']\nn[0] += 1\nreturn int(n[0] % 3 == 0)",
    },
}  # fmt: skip


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox() as shared:
        yield shared


def played(sandbox, source, trust=False, matches=12, **limits):
    """The submission's scores against `markov`, and the scope that its matches got."""
    write("bot/agent.py", source if isinstance(source, str) else agent_source(**source))
    write("bot/brain.py", "n = 0")
    config = Config({"game": PENNIES, "rounds": 24, "limits": limits})
    entrants = {"bot": config.agent("bot", trust), "markov": config.agent("markov")}
    seated = [Match(("bot", "markov"), number) for number in range(matches)]
    scores = Scores(2, matches, 24)
    sandbox.separations.clear()
    faults = play_matches(config.setup, entrants, seated, [scores], sandbox)
    assert faults.logs == {}
    return scores.score[0].tolist(), faults.separations["bot"].scope


@pytest.mark.parametrize("trust", [False, True])
@pytest.mark.parametrize("place", COUNTERS)
def test_state_anywhere_scores_as_state_in_self(sandbox, place, trust):
    expected, scope = played(sandbox, IN_SELF, trust=True)
    assert scope is INSTANCE
    scope = FILES if "file" in place else MODULES
    assert played(sandbox, COUNTERS[place], trust) == (expected, scope)


# How each place is set up, and the expression for a list of one number that is kept there.
PLACES = {
    "global": ("CELL = [0]", "CELL"),
    "nested": ("D = {'a': ({'b': [0]},)}", "D['a'][0]['b']"),
    "class": ("class _K:\n cell = [0]", "_K.cell"),
    "object": ("class _K: pass\nK = _K()\nK.cell = [0]", "K.cell"),
    "default": ("def cell(kept=[0]): return kept", "cell()"),
    "closure": ("cell = (lambda kept: lambda: kept)([0])", "cell()"),
    "function attribute": ("def f(): pass\nf.cell = [0]", "f.cell"),
    "array": ("import numpy as np\nCELL = np.zeros(1, int)", "CELL"),
    "deque": ("from collections import deque\nCELL = deque([0])", "CELL"),
    "helper": ("import brain", "vars(brain).setdefault('cell', [0])"),
    "cached value": ("import functools\n@functools.cache\ndef cell(): return [0]", "cell()"),
    "variables": (
        "n = 0\nclass _V:\n def __getitem__(s, i): return n\n"
        " def __setitem__(s, i, v):\n  global n\n  n = v",
        "_V()",
    ),
    "beside a table": ("T = {n: n for n in range(5000)}\nCELL = [0]", "(T[1] and CELL)"),
    "in a table": ("T = {n: [0] for n in range(5000)}", "T[4321]"),
    "in a large array": ("import numpy as np\nT = np.zeros(50_000, int)", "T[4321:]"),
}
# The second leaves no trace: on a shared import, the next match would take the flag down again.
USES = [
    "if RARE: CELL[0] += 1\nreturn (view.round + int(CELL[0])) % 2",
    "was, CELL[0] = int(CELL[0]), int(RARE)\nreturn (view.round + was) % 2",
]


@pytest.mark.parametrize("seed", range(45))
def test_generated_agents_whose_state_shows_late_or_rarely_score_as_their_twins(sandbox, seed):
    chance, place = random.Random(seed), [*PLACES][seed % len(PLACES)]
    top, cell = PLACES[place]
    use = USES[0] if place.startswith("in a") else USES[seed // len(PLACES) % 2]
    start = chance.randrange(2, 20)
    rare = f"(self.rare and {start} <= view.round < {start + chance.choice([1, 2, 9])})"
    top += chance.choice(["", "\nimport random\nNICK = random.random()"])
    init = f"self.cell, self.rare = [0], self.rng.random() < {chance.choice([0.1, 0.2])}"
    outside, in_self = (
        {"top": top, "init": init, "act": use.replace("RARE", rare).replace("CELL", each)}
        for each in (cell, "self.cell")
    )
    scores, scope = played(sandbox, outside, chance.random() < 0.3, matches=40)
    assert (scores, scope) == (played(sandbox, in_self, trust=True, matches=40)[0], MODULES)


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


FITTING = """
import numpy as np
from sklearn.ensemble import RandomForestClassifier
def fit():
    turns = np.arange(24)[:, None]
    forest = RandomForestClassifier(3, bootstrap=False, random_state=0)
    return forest.fit(turns, turns[:, 0] % 3 == 2)
"""
LEFT_ALONE = {
    "table": ("T = {(n, n): [n % 3 // 2] for n in range(50_000)}", "T[view.round, view.round][0]"),
    "array": ("import numpy as np\nT = np.arange(10**6) % 3 // 2", "T[view.round]"),
    "read from a file": (
        "import csv\nwith open('t', 'w') as f: f.write('0,0,1')\n"
        "with open('t') as f:\n reader = csv.reader(f)\n T = [*map(int, next(reader))]",
        "T[view.round % 3]",
    ),
    "set by a function": ("def load():\n global N\n N = 3\nload()", "view.round % N // 2"),
    "drawn with a seed": (
        "import random, numpy as np\nrandom.seed(1)\nnp.random.seed(1)"
        "\nR = np.random.RandomState(2)"
        "\nW = [random.random(), np.random.rand(), R.rand(), np.random.default_rng(3).random()]",
        "view.round % 3 // 2 * all(W)",
    ),
    "memo table": (
        "import functools\n@functools.lru_cache(8)\ndef think(n): return {n % 3 // 2: 1}",
        "think(view.round)",
    ),
    "objects that count or cache as they are read": (
        "import array, enum, functools, numpy as np, pandas, scipy.stats, sklearn.neighbors as s\n"
        "A, F = array.array('i', [1]), enum.Flag('F', 'a b')\nnp.savez('w', w=[1])\n"
        "W, D, f = np.load('w.npz'), scipy.stats.beta(2, 3), functools.singledispatch(id)\n"
        "G = pandas.DataFrame({'a': [1, 1]}).groupby('a')\n"
        "M = s.KNeighborsClassifier(1, algorithm='kd_tree').fit([[0], [1]], [0, 1])",
        "(A[0], F.a | F.b, W['w'], D.cdf(0.5), D.rvs(), f(1), G.get_group(1), M.predict([[1]]))"
        " and view.round % 3 // 2",
    ),
    "fitted model": (FITTING + "MODEL = fit()", "int(MODEL.predict([[view.round]])[0])"),
    "cached model": (
        FITTING + "import functools, pickle\n"
        "model = functools.cache(lambda: pickle.loads(pickle.dumps(fit())))",
        "int(model().predict([[view.round]])[0])",
    ),
}  # fmt: skip


@pytest.mark.parametrize("kind", LEFT_ALONE)
def test_what_is_loaded_and_left_alone_is_loaded_once(sandbox, kind):
    top, answer = LEFT_ALONE[kind]
    found = played(
        sandbox, {"top": top, "act": f"return {answer}"}, matches=3, move_ms=50, hang_s=60
    )
    assert found == (played(sandbox, IN_SELF, matches=3)[0], INSTANCE)


@pytest.mark.parametrize(
    ("size", "tidying"),
    [(100_000, "if view.round == 23: T[:] = 0"), (999, "if view.round == 20: T[:] = 0")],
)
def test_a_large_table_that_is_tidied_up_in_the_end_is_not_shared(sandbox, size, tidying):
    act = f"if 8 < view.round < 20: T[7] += 1\n{tidying}\nreturn int(T[7] % 2)"
    found = played(sandbox, {"top": f"import numpy as np\nT = np.zeros({size})", "act": act})
    in_self = {"top": "import numpy as np", "init": "self.t = np.zeros(9)"}
    expected = played(sandbox, in_self | {"act": act.replace("T[", "self.t[")})[0]
    assert found == (expected, MODULES)


def test_imports_that_run_out_of_open_files_play_in_smaller_batches(sandbox):
    source = COUNTERS["module list"] | {"top": "SEEN = []\nF = [open(__file__) for _ in range(30)]"}
    assert played(sandbox, source) == (played(sandbox, IN_SELF)[0], MODULES)


def test_a_change_inside_a_fitted_model_is_seen(sandbox):
    act = "if view.round == 20: MODEL[0].tree_.value[0] += 1\nreturn 0"
    source = {"top": FITTING + "MODEL = fit()", "act": act}
    assert played(sandbox, source, trust=True, matches=2)[1] is MODULES


def test_an_agent_with_state_in_self_is_imported_once(sandbox, monkeypatch):
    started, start = [], Sandbox.start
    monkeypatch.setattr(Sandbox, "start", lambda *args: started.append(0) or start(*args))
    top = """
        import copy, dataclasses, enum, logging, math, random, re, typing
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
    act = "self.m.seen.append(Pair(str(HERE), Side.odd))\nLOG.debug('')\n"
    act += "copy.deepcopy(self.m)\nnp.log(TABLE)\nreturn choice((0, 1))"
    separation = played(sandbox, {"top": top, "init": "self.m = Memory()", "act": act})[1]
    assert (separation, len(started)) == (INSTANCE, 1)


def test_sharing_that_would_get_it_excluded_is_undone(sandbox):
    source = IN_SELF | {
        "top": "BUILT = []",
        "init": "assert not BUILT\nBUILT.append(0)\nself.n = 0",
    }
    assert played(sandbox, source) == (played(sandbox, IN_SELF)[0], MODULES)


def test_copies_that_do_not_fit_together_play_in_smaller_batches(sandbox):
    source = COUNTERS["module list"] | {"top": "SEEN = []\nMODEL = b'x' * 30 * 2**20"}
    scores, separation = played(sandbox, source, memory_mb=200)
    assert (scores, separation) == (played(sandbox, IN_SELF)[0], MODULES)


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
        "import random\nSECRET = random.random()\ndraw = lambda: SECRET",
        "import numpy as np\nW = np.random.RandomState().rand()\ndraw = lambda: W",
        "import functools, random\ndraw = functools.cache(lambda: random.random())",
        "import numpy as np\ndraw = lambda: np.random.mtrand._rand.uniform()",  # as scipy does
    ],
)
def test_luck_without_a_seed_is_each_matchs_own_and_repeatable(sandbox, top, trust):
    source = {"top": top, "act": "return {0: (p := draw()), 1: 1 - p}"}
    many, _ = played(sandbox, source, trust, matches=6)
    assert many[:2] == played(sandbox, source, trust=True, matches=2)[0]
    assert len(set(many)) == 6


@pytest.mark.parametrize(
    "source",
    [
        agent_source("return {0: 1 + os.urandom(1)[0], 1: 99}", "import os"),
        agent_source("return {0: 1 + secrets.randbelow(99), 1: 50}", "import secrets"),
        "import arena, numpy\nclass B(arena.BatchAgent):\n"
        " def act(self, view): return numpy.random.rand(view.rows, 2)",
    ],
)
def test_other_luck_does_not_depend_on_the_batch_either(sandbox, source):
    many = played(sandbox, source, matches=5)[0]
    assert len(set(many)) == 5 and many[:1] == played(sandbox, source, matches=1)[0]


@pytest.mark.time_limits
def test_one_too_slow_to_import_for_each_match_is_excluded_with_the_mend():
    slow = "import time\nend = time.process_time() + 0.03\nwhile time.process_time() < end: pass\n"
    agent_file("slow.py", **COUNTERS["module list"] | {"top": slow + "SEEN = []"})
    agent_file("fine.py", top=slow)
    config = config_file(["slow.py", "fine.py", "cycle"], limits={"move_ms": 0.1})
    excluded = reasons(arena.run(config, jobs=1, quiet=True))
    done = command("check", "slow.py", "--config", config)
    assert excluded.keys() == {"slow"} and done.status == 1
    for text in (excluded["slow"], done.out):
        assert "the limit is 10 ms" in text and "because it changes SEEN" in text


def test_the_log_shows_the_authors_own_error_and_none_that_sharing_caused():
    act = "SEEN.append(0)\nif view.round == 9:\n assert len(SEEN) == 10\n raise KeyError('mine')"
    agent_file("bug.py", f"{act}\nreturn 0", "SEEN = [0] * 300", "del SEEN[:]")
    (fault,) = run(["bug.py", "cycle"]).faults
    assert "KeyError: 'mine'" in fault["log"] and "AssertionError" not in fault["log"]


@pytest.mark.parametrize("error", ["self.typo", "raise SystemExit"])
def test_an_error_in_match_over_is_logged_and_costs_nothing(error):
    write("a/bot.py", agent_source(**IN_SELF) + f"    def match_over(self, view): {error}")
    results = run(["a/bot.py", "cycle"], out="out")
    assert results.standings == run([agent_file("b/bot.py", **IN_SELF), "cycle"]).standings
    assert "bot: An error in match_over, which costs nothing: bot.py line 9" in str(results)
    assert Path("out/logs/bot.log").read_text().count("An error in match_over") == 1
    done = command("check", "a/bot.py")
    assert done.status == 0 and "bot.py line 9" in done.out


def through_an_environment(make, rows):
    environment = make()
    environment.reset(seed=1)
    rewards = [environment.step(np.zeros(rows, int))[1] for _ in range(20)]
    environment.close()
    return np.array(rewards).tolist()


def through_the_audit(config, bot):
    results = arena.run(config, [bot, agent_file("other.py")], jobs=1, quiet=True)
    return results.standings, arena.audit(results, jobs=1, quiet=True).as_dict()


QUIET = {"jobs": 1, "quiet": True}
DOORS = {
    "check": lambda config, bot: command("check", bot).out.splitlines()[2],
    "compare": lambda config, bot: arena.compare(
        "fixed", bot, config=config, within=0.5, **QUIET
    ).as_dict(),
    "exploit": lambda config, bot: arena.exploit(bot, config, **QUIET).as_dict(),
    "evolve": lambda config, bot: arena.evolve(config, [bot], generations=5, **QUIET).as_dict(),
    "audit": through_the_audit,
    "play": lambda config, bot: (
        command(
            "play", config_file([], MULTIPLES), "--against", bot, "--seed", 1, typed="0\n" * 20
        ).out
    ),
    "env": lambda config, bot: through_an_environment(lambda: arena.rl.env(config, [bot]), 1),
    "vector_env": lambda config, bot: through_an_environment(
        lambda: arena.rl.vector_env(config, 5, [bot]), 5
    ),
}


@pytest.mark.parametrize(
    ("door", "place"),
    [(door, "late") for door in DOORS] + [("vector_env", place) for place in COUNTERS],
)
def test_every_door_keeps_matches_apart(door, place):
    late = {
        "top": "T = [0] * 999",
        "act": "if view.round < 8: return int(view.round % 3 == 2)\n"
        "T[5] += 1\nreturn int(T[5] % 3 == 1)",
    }
    config = {"seed": 1, "rounds": 20, "repetitions": 2, "game": MULTIPLES}
    config["agents"] = ["cycle", "copycat"]
    found = []
    for source in (COUNTERS.get(place, late), IN_SELF):
        write("bot/agent.py", agent_source(**source))
        write("bot/brain.py", "n = 0")
        found.append(DOORS[door](config, "bot"))
    assert found[0] == found[1]


def test_sharing_that_one_late_entrant_provokes_changes_no_score():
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

    tournament("global", ["cycle"])
    expected = tournament("self", ["cycle", "fixed"])
    assert tournament("global", ["cycle", "fixed"]) == expected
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


@pytest.mark.time_limits
@pytest.mark.parametrize("size", [1, 999])
def test_a_hang_that_late_sharing_causes_is_undone(sandbox, size):
    act = "if view.round == 20:\n while not DECK[0]: pass\n DECK[0] = False\nreturn 0"
    found = played(sandbox, {"top": f"DECK = [True] * {size}", "act": act}, hang_s=0.3)
    assert found == (played(sandbox, {"act": "return 0"})[0], MODULES)
