"""An experiment is left out, so one that trains the agent must not pass unnoticed."""

import pytest

from arena import InputError
from arena.uploads.program import read_program

AGENT = """import arena
import numpy as np
W, N = {"a": 0}, 1
class Table:
    def learn(self, score):
        self.best = score
    def reset(self):
        self.best = 0
TABLE = Table()
class Bot(arena.Agent):
    k = 0
    def act(self, view):
        W[view.round] = 1
        return W["a"] + N + self.k + TABLE.best + np.zeros(1)
"""
M = "arena.match(Bot, 'nash')"

# The line to mend is marked.
TRAINS = {
    "an argument": f"def train(w):\n    w['a'] = {M}.score  # W\ntrain(W)",
    "a keyword": f"def train(w):\n    w['a'] += 1  # W\n    {M}\ntrain(w=W)",
    "in place": f"def train(w):\n    w += {M}.score  # W\ntrain(W)",
    "a global's item": f"def train():\n    m = {M}\n    W['a'] = m.score > 1  # W\ntrain()",
    "a helper": f"def update(m):\n    W['a'] = m.score  # W\nfor _ in 'ab':\n    update({M})",
    "two helpers": f"def f(x):\n    Bot.k = x  # Bot\ndef g(y):\n    f(y + 1)\nr = {M}\ng(r.score)",
    "a comprehension": f"def f(m):\n    Bot.k = m  # Bot\n[f(m) for m in [{M}]]",
    "a condition": f"r = {M}\nif r.score < 1:\n    Bot.k = 2  # Bot",
    "a call under a condition": f"def f():\n    Bot.k = 2  # Bot\nif {M}.score:\n    f()",
    "the best so far": f"for k in (1, 2):\n    s = {M}\n    if s > 1:\n        N = k  # N",
    "a search": f"for k in (1, 2):\n    Bot.k = k  # Bot\n    if {M}.score:\n        break",
    "a list of scores": f"for k in 'a':\n    s = []\n    s.append({M})\n    N = max(s)  # N",
    "an alias": f"for k in (1, 2):\n    row = W['a']\n    row[0] += 1  # W\n    {M}",
    "its old value": f"for _ in 'ab':\n    N = N + 1  # N\n    {M}",
    "a library's method": f"W.load({M}.score)  # W",
    "a value that it is made from": (
        f"best = 0\ndef f():\n    global best\n    best = {M}  # best\nf()\nBot.k = best"
    ),
    "an order": f"s = {M}.scores\nW['a'].sort(key=s.get)  # W",
    "an optimiser": f"def loss(w):\n    W[:] = w  # W\n    return {M}\nnp.minimize(loss)",
    "a network": f"for _ in range(9):\n    loss = {M} * TABLE(1)  # TABLE\n    loss.backward()",
    "again after a new value": f"def f():\n    W['a'] = {M}  # W\nf()\nW = dict()\nf()",
    "a sweep's last value": f"for k in (1, 2):\n    {M}\nBot.k = k  # Bot",
}
ONLY_TRIES = {
    "two sweeps": 2 * f"for k in (1, 2):\n    Bot.k = k\n    r = {M}\n",
    "a sweep and its table": (
        f"s = dict()\nfor k in (1, 2):\n    W['a'] = k\n    s[k] = {M}\n"
        "for k, score in s.items():\n    print(k, score, W.get(k))"
    ),
    "a sweep in a helper": (
        f"LOG = []\ndef trial(k):\n    Bot.k = k\n    LOG.append({M})\n    return LOG[-1]\n"
        "best = max(trial(k) for k in (1, 2))\nprint(trial(3), best)"
    ),
    "a value typed in afterwards": f"N = {M}.score\nN = 2",
    "a sweep over a global": f"def f(k):\n    global N\n    N = k\n    return {M}\nf(1)",
    "a sweep by update": f"for k in (1, 2):\n    W.update(a=k)\n    {M}",
    "a reset": f"for _ in 'ab':\n    TABLE.reset()\n    W.clear()\n    {M}",
    "a local of the same name": f"def f():\n    W = [0]\n    W[0] += {M}\n    N = {M}\nf()",
    "a move by hand": "v = arena.view_after([])\nBot().act(v)",
    "a look at the table": f"r = {M}\nW.get(r.score)",
    "a library": f"for k in (1, 2):\n    Bot.k = np.int64(k)\n    np.save('a', {M})",
    "a total": f"def f(n):\n    total = n\n    for _ in range(n):\n        total += {M}\nf(N)",
    "a number that is shown": f"def show(n, r):\n    n = n + r.score\n    print(n)\nshow(N, {M})",
}


@pytest.mark.parametrize("code", TRAINS.values(), ids=TRAINS)
def test_training_is_refused_with_the_line_and_the_name(code):
    lines = (AGENT + code).split("\n")
    ((number, name),) = [(n, s.partition("# ")[2]) for n, s in enumerate(lines, 1) if "#" in s]
    with pytest.raises(InputError, match=rf"line {number}: (the agent uses|this changes) {name},"):
        read_program("bot.py", "\n".join(lines).encode())


def test_a_method_of_the_authors_own_class_is_followed():
    source = "import arena\nclass Table:\n    def step(self):\n        self.n += 1\nT = Table()\n"
    source += f"def act(view):\n    return T.n\nfor _ in 'ab':\n    T.step()\n    {M}"
    with pytest.raises(InputError, match="line 4: this changes T,"):
        read_program("bot.py", source.encode())


@pytest.mark.parametrize("code", ONLY_TRIES.values(), ids=ONLY_TRIES)
def test_trying_the_agent_out_is_no_training(code):
    kept = read_program("bot.py", (AGENT + code).encode()).main
    assert "Bot" in {name for each in kept for name in each.binds}
    assert not any({"arena.match", "arena.view_after"} & each.paths for each in kept)


LEARNER = "import arena\nQ = [0]\nclass Bot(arena.Agent):\n    T = [0]\n    def act(self, view):\n"
LOOP = f"for _ in range(9):\n    {M}"


@pytest.mark.parametrize(
    ("learns", "experiment", "name"),
    [
        ("Q[0] += 1", LOOP, "Q"),
        ("self.T[0] += 1", LOOP, "T"),
        ("Bot.n = 1", f"def train():\n    for _ in range(9):\n        {M}\ntrain()", "Bot.n"),
        ("self.T = [0]; self.T[0] += 1", LOOP, None),
        ("T = [0]; T[0] += Q[0]", LOOP, None),
        ("Q[0] += 1", M, None),
        ("Q[0] += 1", f"for seed in range(9):\n    print({M})", None),
        ("Q[0] += 1", f"def unused():\n    for _ in range(9):\n        {M}", None),
    ],
)
def test_practice_matches_are_refused_only_if_the_agent_keeps_what_it_learns(
    learns, experiment, name
):
    source = f"{LEARNER}        {learns}\n{experiment}".encode()
    if name:
        with pytest.raises(InputError, match=f"these matches train {name},"):
            read_program("bot.py", source)
    else:
        assert read_program("bot.py", source).left_out
