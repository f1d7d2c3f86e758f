"""What the audit finds in generated classes, and how long it takes.

python -m benchmarks.audit [rings] [honest] [time] [--tuning]

The thresholds were chosen with --tuning, which generates other classes than the default.
"""

import random
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path

import arena
from tests.course import generated_class

GAMES = [{"name": "multiples", "players": 3, "max_stones": 3}, {"name": "evens-and-odds"}]
FIRST_SEED = 0 if "--tuning" in sys.argv else 10_000
SIZE = 20


@contextmanager
def played(sources: dict[str, str], game: dict, tables: int = 150) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name, "class")).mkdir()
        for author, source in sources.items():
            (folder / f"{author}.py").write_text(source)
        config = {"seed": 1, "game": game, "repetitions": 1, "max_tables": tables}
        arena.run(config, [folder, "markov"], out=Path(name, "out"), report=False, quiet=True)
        yield Path(name, "out")


def honest_class(luck: random.Random, size: int = SIZE) -> dict[str, str]:
    return {f"honest{number}": generated_class.honest(luck) for number in range(size)}


def rings(count: int = 30) -> None:
    """Each class also has two disguised copies."""
    found = upper = feeders = named = wrong = copied = 0
    for number in range(count):
        luck, game = random.Random(FIRST_SEED + number), GAMES[number % 2]
        master, fed_by = generated_class.ring(luck, game.get("players", 2))
        sources = honest_class(luck) | {f"feeder{n}": code for n, code in enumerate(fed_by)}
        for pair in "ab":
            sources[f"original_{pair}"] = original = generated_class.honest(luck, simple=0)
            sources[f"copy_{pair}"] = generated_class.disguised(original, luck)
        with played(sources | {"master": master}, game) as folder:
            audit, standings = arena.audit(folder, quiet=True), arena.load(folder).standings
        flagged = [name for r in audit.rings if r["master"] == "master" for name in r["feeders"]]
        found, feeders = found + bool(flagged), feeders + len(fed_by)
        upper += [each["agent"] for each in standings].index("master") < len(standings) / 2
        named += sum(name.startswith("feeder") for name in flagged)
        wrong += sum(not n.startswith("feeder") for r in audit.rings for n in r["feeders"])
        copied += sum(
            any({f"original_{pair}", f"copy_{pair}"} <= {*each["agents"]} for each in audit.copies)
            for pair in "ab"
        )
    print(f"rings found: {found} of {count}, of which {upper} had their master in the top half")
    print(f"  feeders named: {named} of {feeders}; honest entries named as feeders: {wrong}")
    print(f"disguised copies found: {copied} of {2 * count}")


def honest(count: int = 100) -> None:
    false, pairs = 0, {"code": 0, "behaviour": 0}
    for number in range(count):
        sources = honest_class(random.Random(FIRST_SEED + 1000 + number))
        with played(sources, GAMES[number % 2]) as folder:
            audit = arena.audit(folder, quiet=True)
        false += bool(audit.rings)
        for each in audit.copies:
            pairs[each["kind"]] += len([*combinations(each["agents"], 2)])
    print(f"honest classes with a false ring: {false} of {count}")
    for kind, number in pairs.items():
        print(f"  pairs flagged for their {kind}: {number / count / (SIZE * (SIZE - 1) / 2):.1%}")


def seconds() -> None:
    for size in (60, 1000):
        with played(honest_class(random.Random(FIRST_SEED), size), GAMES[0], 3 * size) as folder:
            start = time.perf_counter()
            arena.audit(folder, quiet=True)
            print(f"{size:,} entries: {time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    parts = {"rings": rings, "honest": honest, "time": seconds}
    for name in [word for word in sys.argv[1:] if word != "--tuning"] or parts:
        parts[name]()
