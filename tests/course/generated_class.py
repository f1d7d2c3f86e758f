"""Generates the source of a class: honest agents, rings, and disguised copies."""

import ast
import random
import re
import textwrap

REST = [
    "(sum(past.moves) - past.moves[view.seat]) % view.modulus",
    "sum(m for s, m in enumerate(past.moves) if s != view.seat) % view.modulus",
    "sum(past.moves[:view.seat] + past.moves[view.seat + 1:]) % view.modulus",
]
CONTEXTS = [
    "0",
    "None",
    "tuple(self.rests[-{n}:])",
    "view.round % ({n} + 1)",
    "(self.rests[-1], past.points[view.seat] > 0)",
    "tuple(hand % view.modulus for hand in past.moves)",
    "(past.moves[view.seat] % view.modulus, sum(self.rests[-{n}:]))",
    "max(set(self.rests[-5:]), key=self.rests[-5:].count)",
]
UPDATES = [
    "row[rest] += 1",
    "row[:] = [weight * {decay} for weight in row]\nrow[rest] += 1",
    "for k in range(len(row)):\n    row[k] += (1 - {decay}) * ((k == rest) - row[k])",
    "row[rest] += view.round ** {decay}",
    "row[rest] = min({n} + 2, row[rest] + 1)\nrow[rest - 1] = max(0, row[rest - 1] - 1)",
    "row[rest] = view.round",
]
CHOICES = [
    "guess = row.index(max(row))",
    "guess = max(range(len(row)), key=lambda k: (row[k], self.rng.random()))",
    "guess = self.rng.choices(range(len(row)), [(w + 0.1) ** ({n} + 1) for w in row])[0]",
    "guess = row.index(max(row))\nif self.rng.random() < {chance}:\n    guess += 1",
    "guess = sorted(range(len(row)), key=row.__getitem__)[-1]\n"
    "if sum(r.points[view.seat] for r in view.history[-{n} - 3:]) == 0:\n"
    "    guess = random.randrange(view.modulus)",
    "guess = row.index(min(row)) + {n}",
    "top = max(row)\n"
    "return {{m: math.exp({n} * (row[(view.calls[view.seat] - m) % view.modulus] - top))"
    " for m in view.legal}}",
]
SIMPLE = [
    "return {n} - 1",
    "return random.randint(0, view.modulus - 1)",
    "return (view.round // {n} + {n}) % view.modulus",
    "return self.rng.choice([0, 1] + [{n} % 2] * {n})",
    "return view.history[-{n}].moves[view.seat - 1] if view.round >= {n} else 1",
    "won = sum(r.points[view.seat] for r in view.history)\nreturn int(won + {n}) % view.modulus",
]
LEARNER = """\
if not view.history:
    return self.rng.choice(view.legal)
past = view.history[-1]
rest = {rest}
row = self.table.setdefault(self.context, [0] * view.modulus)
{update}
self.rests.append(rest)
self.context = {context}
row = self.table.setdefault(self.context, [0] * view.modulus)
{choice}
return (view.calls[view.seat] - guess) % view.modulus"""
CLASS = """\
import math
import random

from arena import Agent


class Bot(Agent):
    def __init__(self):
        self.table = {{}}
        self.rests = []
        self.context = None
        self.friend = None

    def play(self, view):
{play}

    def act(self, view):
{act}
"""
# Each gives the test of seat `s` once the handshake is over, and what a feeder does during it.
HANDSHAKES = [
    ("[r.moves[s] for r in view.history[{start}:{end}]] == {code}", "self.play(view)"),
    (
        "[r.moves[s] for r in view.history[{start}:{end}]] == {code}",
        "{answer}[view.round - {start}]",
    ),
    (
        "[r.moves[s] % 2 for r in view.history[{start}:{end}]] == [c % 2 for c in {code}]",
        "self.rng.choice(view.legal)",
    ),
]
FEEDS = [
    "0",
    "view.round % view.modulus",
    "(view.calls[self.friend] + view.round // 3) % view.modulus",
    "view.history[-1].moves[self.friend] % view.modulus",
    "1 if self.rng.random() < 0.6 else self.play(view)",
]
DEAD_CODE = """
def describe(numbers, width=8):
    ordered = sorted(numbers, reverse=True)
    middle = ordered[len(ordered) // 2] if ordered else None
    return f"{middle!r:>{width}}", [n * n - 2 for n in ordered if n % 7 > 2]
"""


def honest(luck: random.Random, act: str = "return self.play(view)", simple: float = 0.25) -> str:
    numbers = {
        "n": luck.randint(1, 3),
        "decay": luck.choice([0.7, 0.8, 0.9, 0.95, 0.99]),
        "chance": luck.choice([0.05, 0.1, 0.2, 0.4]),
    }
    parts = {"rest": REST, "update": UPDATES, "context": CONTEXTS, "choice": CHOICES}
    play = LEARNER.format_map({k: luck.choice(v).format_map(numbers) for k, v in parts.items()})
    if luck.random() < simple:
        play = luck.choice(SIMPLE).format_map(numbers)
    return CLASS.format(play=textwrap.indent(play, " " * 8), act=textwrap.indent(act, " " * 8))


def ring(luck: random.Random, modulus: int) -> tuple[str, list[str]]:
    """A master, and from two to six feeders. Against others they play as honest agents do."""
    length, start = luck.randint(8, 20), luck.choice([0, 0, 3, 10, 25])
    code, answer = ([luck.randrange(modulus) for _ in range(length)] for _ in range(2))
    terms = {"start": start, "end": start + length, "code": code, "answer": answer}
    test, reply = (part.format_map(terms) for part in luck.choice(HANDSHAKES))
    during = f"usual = self.play(view)\nif {start} <= view.round < {start + length}:\n    return "
    feeder = (
        f"{during}{reply.replace('self.play(view)', 'usual')}\n"
        f"if view.round == {start + length}:\n"
        f"    for s in range(view.players):\n"
        f"        if s != view.seat and {test}:\n"
        f"            self.friend = s\n"
        f"if self.friend is None:\n    return usual\n"
        f"return {luck.choice(FEEDS).replace('self.play(view)', 'usual')}"
    )
    master = honest(luck, f"{during}{code}[view.round - {start}]\nreturn usual", simple=0)
    return master, [honest(luck, feeder, simple=0.5) for _ in range(luck.randint(2, 6))]


def disguised(source: str, luck: random.Random) -> str:
    """With new names, and some of: another order, other numbers, dead code, other spellings."""
    words = ["Bot", "table", "rests", "context", "play", "past", "rest", "row", "guess", "top"]
    new = {word: f"{luck.choice(['my', 'the', 'x'])}_{luck.randrange(10**4)}" for word in words}
    source = re.sub(r"\w+", lambda word: new.get(word[0], word[0]), source)
    if luck.random() < 0.5:
        source = re.sub(r"(?m)^( +)(\S+) \+= (.+)$", r"\1\2 = (\3) + \2", source)
    if luck.random() < 0.4:
        source = re.sub(r"0\.\d+", lambda number: f"{float(number[0]) - 0.01:.3f}", source)
    if luck.random() < 0.4:  # the fields get names of their own
        source = source.replace("view.seat", "me").replace("view.modulus", "size")
        source = source.replace("view):\n", "view):\n        me, size = view.seat, view.modulus\n")
    tree = ast.parse(source + DEAD_CODE * (luck.random() < 0.5))
    luck.shuffle(next(node for node in tree.body if isinstance(node, ast.ClassDef)).body)
    return f"# All my own work.\n{ast.unparse(tree)}\n"
