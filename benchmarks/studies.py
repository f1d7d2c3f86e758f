"""Whether `compare` and `exploit` keep their promises, and how long an author waits.

python -m benchmarks.studies [alarms] [pairing] [exploits] [waits]
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean, median

import arena
from tests.helpers import PENNIES, ROOT
from tests.studies.known_agents import EVENS, Coin, Counting, Scrambled, false_alarms, saving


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
