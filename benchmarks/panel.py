"""How the panel of configs/graded.toml grades agents of known kinds, and what grading costs.

python -m benchmarks.panel [SEEDS]    grades over ten seeds
python -m benchmarks.panel time       the CPU time to grade 60 agents like the tutorial's
"""

import sys
import tempfile
import tomllib
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import mean, stdev

import arena
from arena.ratings.grading import Scale
from benchmarks import measure
from tests.course import panel


class Still(arena.Agent):
    """Changes its move only after two losses in a row, so that whoever follows it stays still."""

    def act(self, view):
        if view.round < 2:
            return 0
        before, last = view.history[-2:]
        if before.points[view.seat] or last.points[view.seat]:
            return last.moves[view.seat]
        return (view.calls[view.seat] - sum(last.moves) + last.moves[view.seat]) % 3


class BestLag(arena.Agent):
    """Expects each opponent to repeat an old move, at the lag that has fitted it best."""

    def __init__(self) -> None:
        self.moves, self.hits = [[], [], []], [[0.0] * 10 for _ in range(3)]

    def act(self, view):
        total = 0
        for seat in {0, 1, 2} - {view.seat}:
            moves, hits = self.moves[seat], self.hits[seat]
            if view.history:
                moves.append(view.history[-1].moves[seat])
                for lag in range(1, min(10, len(moves))):
                    hits[lag] = 0.9 * hits[lag] + (moves[-1] == moves[-1 - lag])
                total += moves[-hits.index(max(hits))]
        return (view.calls[view.seat] - total) % 3


class ReadsTheSource(arena.Agent):
    """Learns a table for every habit that `pattern` can have, and trusts the one that fits best."""

    def __init__(self) -> None:
        self.tables, self.hits = {}, [[0.0] * 11 for _ in range(3)]
        self.situations = [[], [], []]

    def act(self, view):
        if view.round < 2:
            return 0
        before, last = view.history[-2:]
        total = 0
        for seat in {0, 1, 2} - {view.seat}:
            move, hits = last.moves[seat], self.hits[seat]
            for habit, seen in enumerate(self.situations[seat]):  # [its move, how sure]
                hits[habit] = 0.95 * hits[habit] + (seen[0] == move)
                seen[:] = (move, 1) if seen[0] == move else (seen[0], 0) if seen[1] else (move, 0)
            now = [view.round % length for length in range(3, 10)]
            now += [last.moves[seat - 1], last.moves[seat - 2]]
            now += [(move, last.points[seat]), (move, before.moves[seat])]
            self.situations[seat] = [
                self.tables.setdefault((seat, *key), [move, 0]) for key in enumerate(now)
            ]
            total += self.situations[seat][hits.index(max(hits))][0]
        return (view.calls[view.seat] - total) % 3


GAMING = {
    "always 0": {"use": "fixed"},
    "lag 1": {"use": panel.Repeating, "params": {"lag": 1}},
    "lag 6": {"use": panel.Repeating, "params": {"lag": 6}},
    "keeps still": {"use": Still},
    "best lag": {"use": BestLag},
    "reads the source": {"use": ReadsTheSource},
}


def scores_on(seed: int) -> dict[str, float]:
    results = panel.play(panel.known_kinds() | GAMING, seed=seed)
    return results._ratings.scale | {each["agent"]: each["score"] for each in results.standings}


def show_grades(seeds: int) -> None:
    marks = tomllib.loads(panel.CONFIG.read_text("utf-8"))["grades"]["scale"]
    scores, grades = defaultdict(list), defaultdict(list)
    with ProcessPoolExecutor(2) as pool:
        runs = [*pool.map(scores_on, range(1, seeds + 1))]
    for run in runs:
        scale = Scale({f"{name} (scale)": grade for name, grade in marks.items()}, run, 0)
        for name, score in run.items():
            scores[name].append(score)
            grades[name].append(scale.grade(score))
    print(f"{'agent':20} score  grade   s.d.  least   most")
    for name in sorted(scores, key=lambda name: mean(scores[name])):
        got = grades[name]
        figures = mean(got), stdev(got) if seeds > 1 else 0, min(got), max(got)
        print(f"{name:20} {mean(scores[name]):.3f}", *(f"{each:6.1f}" for each in figures))


def show_time() -> None:
    source = measure.tutorial_agent()
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name, "submissions")).mkdir()
        for number in range(60):
            (folder / f"student{number}.py").write_text(f"{source}\nNUMBER = {number}\n")
        Path(name, "t.toml").write_text(panel.CONFIG.read_text("utf-8"))
        cost = measure.run(Path(name), "--jobs", "2")
    cpu = measure.children_cpu()
    print(f"{cost.rounds:,} rounds in {cost.seconds:.0f} s, and {cpu:.0f} s of CPU")


if __name__ == "__main__":
    argument = "".join(sys.argv[1:]) or "10"
    show_time() if argument == "time" else show_grades(int(argument))
