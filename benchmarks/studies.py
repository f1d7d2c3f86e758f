"""Whether `compare` and `exploit` keep their promises, and how long an author waits.

python -m benchmarks.studies [alarms] [pairing] [exploits] [waits]
"""

import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np

import arena
from arena.config.load import Config
from arena.engine.recorders import Scores
from arena.engine.seeds import Match
from arena.matches.play import play_matches

ROOT = Path(__file__).parents[1]
EVENS = {"name": "evens-and-odds"}
PENNIES = EVENS | {"calls": "assigned", "max_stones": 1}


class Leaning(arena.Agent):
    """Throwing away draws changes its luck, but not how it plays."""

    def __init__(self, skips: int = 0) -> None:
        self.skips = skips

    def act(self, view):
        return int([self.rng.random() for _ in range(self.skips + 1)][-1] < 0.7)


class Counting(arena.Agent):
    """A student's agent: it replies to the commonest total, forgets, and sometimes explores."""

    def __init__(self, explore: float = 0.1, decay: float = 0.95) -> None:
        self.explore, self.decay, self.seen = explore, decay, Counter()

    def act(self, view):
        if view.history:
            last = view.history[-1].moves
            for total in self.seen:
                self.seen[total] *= self.decay
            self.seen[(sum(last) - last[view.seat]) % view.modulus] += 1
        if not self.seen or self.rng.random() < self.explore:
            return self.rng.choice(view.legal)
        return (view.calls[view.seat] - self.seen.most_common(1)[0][0]) % view.modulus


class Scrambled(arena.Agent):
    """Deterministic, and with no pattern that a learner could find."""

    def __init__(self, key: int = 0) -> None:
        self.stream = random.Random(key)

    def call(self, view):
        return self.stream.choice(view.legal)

    def act(self, view):
        seen = sum(view.history[-1].moves) if view.history else 0
        return (self.stream.choice(view.legal) + seen) % len(view.legal)


class Coin(arena.Agent):
    def act(self, view):
        return self.rng.randrange(2)


def false_alarms(runs: int, most: int = 256) -> float:
    """The share of comparisons of two equal agents that say better or worse."""
    field = ["markov", "copycat", "biased", "win-stay-lose-shift"]
    config = {"game": PENNIES, "rounds": 20, "max_repetitions": most, "agents": field}
    compare = partial(arena.compare, Leaning, config=config, within=1e-6, jobs=1, quiet=True)
    found = [compare(param={"skips": [0, 1]}, seed=seed).candidates[0] for seed in range(runs)]
    return sum(each["verdict"] in ("better", "worse") for each in found) / runs


def saving(config, use, key: str, values: tuple, repetitions: int = 16) -> float:
    """How many times fewer matches give an equally narrow interval, with shared luck."""
    checked = Config(config)
    field = {each.name: each for each in checked.entrants(trust=True)}
    players, names = checked.rules.game.players, sorted(field)
    tables = [[*np.roll(names, -start)[: players - 1].tolist()] for start in range(len(names))]
    matches = [Match(("it", *table), n) for table in tables for n in range(repetitions)]

    def scores(value, shares_luck: bool, in_step: bool) -> np.ndarray:
        version = replace(
            checked.agent(use, params={key: value}), name="it", shares_luck=shares_luck
        )
        setup = replace(
            checked.seeded([]).prepared_for([version, *field.values()]), in_step=in_step
        )
        found = Scores(players, len(matches), setup.rounds)
        play_matches(setup, field | {"it": version}, matches, [found])
        return found.score[0].reshape(len(tables), -1)

    paired = scores(values[0], True, True) - scores(values[1], True, True)
    unpaired = scores(values[0], True, False) - scores(values[1], False, False)
    return float(unpaired.var(axis=1).sum() / paired.var(axis=1).sum())


def alarms() -> None:
    print(f"false alarms in 1,000 comparisons of equal agents: {false_alarms(1000):.1%}")


def pairing() -> None:
    changes = [
        (Counting, "explore", (0.1, 0.15)),
        (Counting, "explore", (0.1, 0.3)),
        (Counting, "decay", (0.95, 0.9)),
        ("markov", "order", (1, 2)),
        ("fictitious-play", "decay", (0.95, 0.9)),
        ("hedge", "rate", (0.2, 0.3)),
    ]
    found = []
    for name in ("multiples", "evens_and_odds"):
        for use, key, values in changes:
            found.append(saving(ROOT / "configs" / f"{name}.toml", use, key, values, 64))
            print(f"  {name}, {getattr(use, '__name__', use)} {key} {values}: {found[-1]:.1f}")
    print(f"times fewer matches than unpaired: {geometric_mean(found):.1f} (geometric mean)")


def exploits() -> None:
    games = [PENNIES, EVENS, {"name": "multiples", "players": 2, "calls": "chosen"}]
    agents = ["fixed", "cycle", *({"use": Scrambled, "params": {"key": key}} for key in (1, 2))]
    scores = [
        arena.exploit(agent, {"game": game}, seed=1, quiet=True).score
        for game in games
        for agent in agents
    ]
    print(f"deterministic agents score at most {max(scores):.4f}")
    config = {"game": PENNIES, "rounds": 50}
    coins = [arena.exploit(Coin, config, seed=seed, jobs=1, quiet=True) for seed in range(100)]
    held = sum(each.low <= each.fair_share <= each.high for each in coins)
    print(f"a true coin's interval holds the fair share {held} times in 100")


def waits() -> None:
    tutorial = (ROOT / "docs" / "agents.md").read_text("utf-8")
    with tempfile.TemporaryDirectory() as folder:
        for code, name in re.findall(r"```python\n(# (\S+)\n.*?)```", tutorial, re.DOTALL):
            Path(folder, name).write_text(code, "utf-8")

        def seconds(line: str) -> float:
            command, start = [sys.executable, "-m", "arena", *line.split()], time.perf_counter()
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
            return time.perf_counter() - start

        for line in (
            "match guesser.py markov random",
            "compare first.py guesser.py",
            "exploit guesser.py",
        ):
            print(f"arena {line}: {median(seconds(line) for _ in range(5)):.2f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (waits, exploits, pairing, alarms)}
    for name in sys.argv[1:] or parts:
        parts[name]()
