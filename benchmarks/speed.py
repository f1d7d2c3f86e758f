"""Speed and memory, end to end, beside Axelrod and OpenSpiel in the same run.

    python -m benchmarks.speed [PART ...]

Each Arena figure is one whole `arena run` command, start-up and leaderboard included. CPU time
and memory are those of all its processes together. The peers are timed without their imports.
Rates are measured on one core, in turns with the peers, and each side's best turn counts, since
other work on the machine can only slow a turn down.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil

ROOT = Path(__file__).parents[1]
TURNS = 3
PENNIES = 'name = "evens-and-odds"\ncalls = "assigned"\nmax_stones = 1'
MULTIPLES = 'name = "multiples"\nplayers = 3\nmax_stones = 3'
SIMPLE = ["random", "fixed", "biased", "cycle", "copycat", "win-stay-lose-shift"]
PLAIN = """from arena import Agent

class Simple(Agent):
    def act(self, view):
        if view.history and self.rng.random() < {chance}:
            return view.history[-1].moves[view.seat - 1]
        return self.rng.choice(view.legal)
"""


class Cost(NamedTuple):
    rounds: int
    wall: float
    cpu: float
    peak_mb: float


def tournament(
    game: str, house: list[str], plain: int, *options: str, watch: bool = False, **settings: int
) -> Cost:
    """`watch` samples the memory, which takes some CPU time from the run."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number in range(plain):
            (folder / f"plain{number}.py").write_text(PLAIN.format(chance=number / plain))
        uses = [*house, *(f"plain{number}.py" for number in range(plain))]
        lines = ["seed = 1", *(f"{key} = {value}" for key, value in settings.items())]
        lines += ["[game]", game]
        lines += [f'[[agents]]\nuse = "{use}"\nname = "e{n}"' for n, use in enumerate(uses)]
        (folder / "t.toml").write_text("\n".join(lines))
        wall, cpu, peak = measure(["-m", "arena", "run", "t.toml", *options], folder, watch)
        played = json.loads((folder / "results/t/leaderboard.json").read_text())
        if played["excluded"] or any(row["forfeits"] for row in played["standings"]):
            raise RuntimeError("an entrant did not play all of its matches")
        return Cost(played["rounds_played"], wall, cpu, peak)


def measure(arguments: list[str], folder: Path, watch: bool = False) -> tuple[float, float, float]:
    """Seconds by the clock, CPU seconds, and the peak sum of resident memory in MB."""

    def children_cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    peak, start, cpu = 0, time.perf_counter(), children_cpu()
    quiet = subprocess.DEVNULL
    process = psutil.Popen([sys.executable, *arguments], cwd=folder, stdout=quiet, stderr=quiet)
    while watch and process.poll() is None:
        total = 0
        with suppress(psutil.Error):
            for each in (process, *process.children(recursive=True)):
                with suppress(psutil.Error):
                    total += each.memory_info().rss
        peak = max(peak, total)
        time.sleep(0.1)
    if process.wait():
        raise RuntimeError(f"{arguments} failed")
    return time.perf_counter() - start, children_cpu() - cpu, peak / 2**20


def axelrod_rate() -> float:
    """Rounds a CPU-second. Every player is stochastic, so no match comes from Axelrod's cache."""
    import axelrod

    players = [axelrod.Random(), axelrod.Random(0.3), axelrod.GTFT(), axelrod.FirstByJoss()]
    players += [axelrod.StochasticWSLS(), axelrod.ZDExtort2()]
    pairs = [(a, b) for a in range(len(players)) for b in range(a)]
    contest = axelrod.Tournament(players, turns=1000, repetitions=20, edges=pairs, seed=1)
    start = time.process_time()
    contest.play(progress_bar=False)
    return len(pairs) * 20 * 1000 / (time.process_time() - start)


def open_spiel_rate() -> float:
    """Rounds a CPU-second, with the match loop and the simplest bots all in C++."""
    import pyspiel

    game = pyspiel.load_game("repeated_game(stage_game=matrix_rps(),num_repetitions=1000)")
    names = ["randbot", "rockbot", "r226bot", "rotatebot", "copybot", "switchbot"]
    pairs = [(a, b) for a in names for b in names if a != b] * 30
    start = time.process_time()
    for seed, pair in enumerate(pairs):
        bots = [pyspiel.make_roshambo_bot(seat, name) for seat, name in enumerate(pair)]
        pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)
    return len(pairs) * 1000 / (time.process_time() - start)


def best_on_one_core(*rates: Callable[[], float]) -> list[float]:
    with one_core():
        return [
            max(turns)
            for turns in zip(*([rate() for rate in rates] for _ in range(TURNS)), strict=True)
        ]


@contextmanager
def one_core() -> Iterator[None]:
    process = psutil.Process()
    cores = process.cpu_affinity() or []
    process.cpu_affinity(cores[:1])
    try:
        yield
    finally:
        process.cpu_affinity(cores)


def arena_rate(house: list[str], plain: int, repetitions: int, *options: str) -> float:
    cost = tournament(
        PENNIES, house, plain, "--jobs", "1", *options, rounds=1000, repetitions=repetitions
    )
    return cost.rounds / cost.cpu


def house() -> None:
    ours, axelrod, spiel = best_on_one_core(
        partial(arena_rate, SIMPLE, 0, 8000), axelrod_rate, open_spiel_rate
    )
    print(f"house agents: {ours:,.0f} rounds a CPU-second")
    print(f"  {ours / axelrod:.0f} times Axelrod's {axelrod:,.0f} (target 200)")
    print(f"  {ours / spiel:.1f} times OpenSpiel's {spiel:,.0f} (target 8)")


def plain() -> None:
    isolated = partial(arena_rate, [], 6, 250)
    ours, trusted, axelrod = best_on_one_core(isolated, partial(isolated, "--trust"), axelrod_rate)
    print(f"isolated plain agents: {ours:,.0f} rounds a CPU-second")
    print(f"  {ours / axelrod:.1f} times Axelrod's {axelrod:,.0f} (target 5)")
    print(f"  {trusted / ours - 1:.0%} slower than with --trust (target at most 25%)")


def jobs() -> None:
    field = [*SIMPLE, "markov", "fictitious-play", "regret-matching", "hedge"]
    seconds = [
        tournament(MULTIPLES, field, 0, "--jobs", count, rounds=1500, repetitions=400).wall
        for count in "1212"
    ]
    one, two = min(seconds[::2]), min(seconds[1::2])
    print(f"--jobs 2: {one / two:.2f} times as fast, {one:.1f} s to {two:.1f} s (target 1.7)")


def sixty() -> None:
    cost = tournament(MULTIPLES, [], 60, "--jobs", "2", watch=True, rounds=200, repetitions=1)
    print(f"60 submissions, {cost.rounds:,} rounds: {cost.wall:.0f} s, {cost.peak_mb:,.0f} MB")


def scaling() -> None:
    field, base = (
        [*SIMPLE, "markov", "hedge"] * 5,
        {"rounds": 200, "repetitions": 10, "max_tables": 500},
    )
    small = tournament(MULTIPLES, field, 0, "--jobs", "1", watch=True, **base)
    for key in base:
        more = base | {key: 10 * base[key]}
        large = tournament(MULTIPLES, field, 0, "--jobs", "1", watch=True, **more)
        print(
            f"ten times the {key}: {large.wall / small.wall:.1f} times the time, "
            f"{large.peak_mb / small.peak_mb:.2f} times the {small.peak_mb:.0f} MB"
        )


def start() -> None:
    for arguments in (["-m", "arena", "--help"], ["-c", "import arena"]):
        seconds = sorted(measure(arguments, Path(tempfile.gettempdir()))[0] for _ in range(7))
        print(f"python {' '.join(arguments)}: {seconds[3]:.2f} s")


def bundled() -> None:
    """The time of each bundled config, and of its page alone."""
    from arena.ratings.standings import rate
    from arena.report.page import report
    from arena.store.read import open_stored

    for config in sorted((ROOT / "configs").glob("*.toml")):
        with tempfile.TemporaryDirectory() as folder:
            wall = measure(["-m", "arena", "run", str(config), "--out", "."], Path(folder))[0]
            with open_stored(Path(folder, "matches.sqlite")) as stored:
                ratings, begun = rate(stored), time.perf_counter()
                report(stored, ratings)
        print(f"{config.name}: {wall:.1f} s, of which the page {time.perf_counter() - begun:.2f} s")


def solvers() -> None:
    import arena

    def seconds(**game: object) -> float:
        begun = time.perf_counter()
        arena.solve({"game": game})
        return time.perf_counter() - begun

    seconds(name="multiples")  # imports scipy
    sizes = [(players, stones) for players in range(2, 13) for stones in range(1, players)]
    slowest = max(seconds(name="multiples", players=p, max_stones=s) for p, s in sizes)
    print(f"Multiples up to 12 players, at worst: {slowest:.1f} s")
    print(f"the default magic duel: {seconds(name='evens-and-odds', magic={}):.1f} s")
    print(f"dice for 4 with 10 chips each: {seconds(name='even-minus-odd', players=4):.1f} s")


PARTS: dict[str, Callable[[], None]] = {
    part.__name__: part for part in (house, plain, jobs, sixty, scaling, start, bundled, solvers)
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - PARTS.keys():
        sys.exit(f"Unknown parts: {', '.join(unknown)}. Choose from: {', '.join(PARTS)}.")
    print(f"{os.cpu_count()} cores")
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
