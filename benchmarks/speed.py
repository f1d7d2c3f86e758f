"""Speed and memory, end to end, beside Axelrod and OpenSpiel in the same run.

    python -m benchmarks.speed [PART ...]

Each Arena figure is one whole `arena run` command, start-up and leaderboard included. Memory is
the PSS of all its processes together. The peers are timed without their imports. Those compared
take turns, and the median of each one's turns counts.
"""

import os
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import arena
from benchmarks.measure import (
    ROOT,
    Cost,
    children_cpu,
    contest,
    in_turns,
    one_core,
    run,
    tutorial_agent,
)

TURNS = 3
PENNIES = 'name = "evens-and-odds"\ncalls = "assigned"\nmax_stones = 1'
MULTIPLES = 'name = "multiples"\nplayers = 3\nmax_stones = 3'
SIMPLE = ["random", "fixed", "biased", "cycle", "copycat", "win-stay-lose-shift"]


def agent(*lines: str) -> str:
    body = "".join(f"        {line}\n" for line in lines)
    return f"from arena import Agent\nclass Simple(Agent):\n    def act(self, view):\n{body}"


def drawing(number: int) -> list[str]:
    """Agents that copy a neighbour, or else draw a move from `self.rng`."""
    return [
        agent(
            f"if view.history and self.rng.random() < {each / number}:",
            "    return view.history[-1].moves[view.seat - 1]",
            "return self.rng.choice(view.legal)",
        )
        for each in range(number)
    ]


def copying(answer: str) -> list[str]:
    return [
        agent("last = view.history[-1].moves[0] if view.history else 0", f"return {answer}")
    ] * 6


BROKEN = [
    *("def (", "", "import no_such_module", "raise SystemExit", "name = input()"),
    *map(agent, ("return 99", "return 1 / 0", "import os; os._exit(1)", "while True: pass")),
    agent("return 0").replace("act", "play"),
]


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


def rate(folder: Path) -> float:
    cost = run(folder, "--jobs", "1")
    return cost.rounds / cost.seconds


def print_median_time(title: str, play: Callable[[], Cost], turns: int = TURNS) -> None:
    print(f"{title}: {median(play().seconds for _ in range(turns)):.2f} s")


def house() -> None:
    with contest(PENNIES, SIMPLE, [], rounds=1000, repetitions=4000) as folder, one_core():
        rates = in_turns(TURNS, partial(rate, folder), axelrod_rate, open_spiel_rate)
    ours, axelrod, spiel = map(median, rates)
    print(f"house agents: {ours:,.0f} rounds a second")
    print(f"  {ours / axelrod:.0f} times Axelrod's {axelrod:,.0f}")
    print(f"  {ours / spiel:.1f} times OpenSpiel's {spiel:,.0f}")


def plain() -> None:
    for title, sources in (("copy", copying("last")), ("draw from self.rng", drawing(6))):
        with contest(PENNIES, [], sources, rounds=1000, repetitions=200) as folder, one_core():
            ours, axelrod = map(median, in_turns(TURNS, partial(rate, folder), axelrod_rate))
        print(f"isolated plain agents that {title}: {ours:,.0f} rounds a second")
        print(f"  {ours / axelrod:.1f} times Axelrod's {axelrod:,.0f}")


def short() -> None:
    for title, sources in (("copy", copying("last")), ("draw from self.rng", drawing(6))):
        with contest(PENNIES, [], sources, rounds=1000, repetitions=67) as folder:
            print_median_time(
                f"2 million rounds of plain agents that {title}", partial(run, folder)
            )


def answers() -> None:
    def seconds(answer: str) -> float:
        with contest(PENNIES, [], copying(answer), rounds=1000, repetitions=100) as folder:
            return run(folder, "--jobs", "1").seconds

    kinds = ["last", "last == 1", "{0: 0.25, 1: 0.75} if last else {0: 0.5, 1: 0.5}"]
    with one_core():
        ints, bools, mixes = map(median, in_turns(TURNS, *(partial(seconds, k) for k in kinds)))
    print(
        f"bools cost {bools / ints:.2f} times as much as ints, and mixes {mixes / ints:.2f} times"
    )


def bare_loop() -> Callable[[], float]:
    """Return a measure of the CPU seconds that a move of the tutorial's agent takes by itself.

    The loop shows new instances the views of real matches, which are made beforehand.
    """
    names, views = {}, []
    exec(tutorial_agent(), names)

    class Noting(names["Guesser"]):
        def act(self, view):
            views.append(view._replace(history=[*view.history]))
            return super().act(view)

    config = {"game": tomllib.loads(MULTIPLES)}
    for seed in range(5):
        arena.match(Noting, Noting, Noting, config=config, seed=seed, rounds=200, trust=True)
    views.sort(key=lambda view: view.seat)
    matches = [views[first : first + 200] for first in range(0, len(views), 200)] * 100

    def measure() -> float:
        start = time.process_time()
        for match in matches:
            act = names["Guesser"]().act
            for view in match:
                act(view)
        return (time.process_time() - start) / (200 * len(matches))

    return measure


def real_class() -> None:
    sources, costs = [tutorial_agent()] * 60, []

    def cpu_a_move() -> float:
        before = children_cpu()
        costs.append(run(folder, "--seed", "1"))
        return (children_cpu() - before) / (3 * costs[-1].rounds)

    with contest(MULTIPLES, [], sources, rounds=200, repetitions=1, max_tables=1500) as folder:
        whole, bare = map(median, in_turns(TURNS, cpu_a_move, bare_loop()))
    print(f"60 agents like the tutorial's: {median(cost.seconds for cost in costs):.1f} s")
    print(f"  their own code is {bare / whole:.0%} of the CPU time: {1e6 * bare:.1f} µs a move")


def check() -> None:
    def seconds() -> float:
        start, command = time.perf_counter(), [sys.executable, "-m", "arena", "check", "guesser.py"]
        subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "guesser.py").write_text(tutorial_agent())
        whole, bare = map(median, in_turns(5, seconds, bare_loop()))
    own = bare * 200 * (3 + 48 + 510)  # the matches of its three batches
    print(f"arena check: {whole:.2f} s, of which the agent's own code is {own / whole:.0%}")


def sixty() -> None:
    with contest(MULTIPLES, [], drawing(60), rounds=200, repetitions=1) as folder:
        cost = run(folder, "--jobs", "2", watch=True)
    print(f"60 submissions: {cost.seconds:.1f} s and {cost.peak_mb:,.0f} MB")


def thousand() -> None:
    sources = [*drawing(900), *BROKEN * 10]
    with contest(MULTIPLES, [], sources, rounds=200, repetitions=1, max_tables=4600) as folder:
        cost = run(folder, "--jobs", "2", watch=True)
    print(f"1,000 submissions: {cost.seconds:.0f} s and {cost.peak_mb:,.0f} MB")
    print(f"  the first sign of progress comes after {cost.quiet_seconds:.1f} s")


def main_job() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        play = partial(run, folder, config=ROOT / "configs" / "multiples.toml")

        def after_an_edit() -> Cost:
            (folder / "mine.py").write_text(f"{drawing(2)[1]}\n# {time.time()}\n")
            return play("--agent", "mine.py", resume=True)

        print_median_time("multiples.toml", play, 5)
        print_median_time("nothing to play", partial(play, resume=True), 5)
        print_median_time("--agent, after an edit", after_an_edit, 5)


def jobs() -> None:
    field = [*SIMPLE, "markov", "fictitious-play", "regret-matching", "hedge"]
    with contest(MULTIPLES, field, [], rounds=1500, repetitions=200) as folder:
        ones, twos = in_turns(TURNS, *(lambda n=n: run(folder, "--jobs", n).seconds for n in "12"))
    ratios = ", ".join(f"{one / two:.2f}" for one, two in zip(ones, twos, strict=True))
    print(f"--jobs 2 against --jobs 1, which takes {median(ones):.0f} s: {ratios} times as fast")


def scaling() -> None:
    def cost(**settings: int) -> tuple[float, float]:
        with contest(MULTIPLES, [*SIMPLE, "markov", "hedge"] * 5, [], **settings) as folder:
            return run(folder, "--jobs", "1", watch=True)[1:3]

    base = {"rounds": 200, "repetitions": 10, "max_tables": 500}
    seconds, memory = cost(**base)
    for key in base:
        more_seconds, more_memory = cost(**base | {key: 10 * base[key]})
        print(
            f"ten times the {key}: {more_seconds / seconds:.1f} times the time, "
            f"{more_memory / memory:.2f} times the {memory:.0f} MB"
        )


PARTS: dict[str, Callable[[], None]] = {
    part.__name__: part
    for part in (
        *(real_class, check, main_job, sixty, thousand, plain, short, answers, house),
        *(jobs, scaling),
    )
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - PARTS.keys():
        sys.exit(f"Unknown parts: {', '.join(unknown)}. Choose from: {', '.join(PARTS)}.")
    print(f"{os.cpu_count()} cores")
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
