"""Solves a config's game, and puts the solution in words."""

from collections.abc import Sequence
from typing import Any

from arena.config.load import Config
from arena.config.settings import ConfigSource
from arena.report import terminal
from arena.solvers.policy import Solution
from arena.text import printable


def solve(config: ConfigSource) -> dict[str, Any]:
    """Return a config's equilibrium or exact odds, as `arena solve --json` prints them."""
    return Config(config).setup.solution().as_dict()


def as_text(solution: Solution, rules: str, move_names: Sequence[str]) -> str:
    places = solution.places or [f"seat {seat}" for seat in range(len(solution.values))]
    headers = ["", "share of wins" if solution.places else "points a round"]
    rows = [[place, f"{value:.6f}"] for place, value in zip(places, solution.values, strict=True)]
    for row, error in zip(rows, solution.errors or (), strict=False):
        row[1] = f"{float(row[1]):.4f} +/- {error:.4f}"
    for row, mix in zip(rows, solution.strategies or (), strict=False):
        pairs = zip(move_names, mix, strict=False)
        played = [f"{name}: {chance:.1%}" for name, chance in pairs if chance >= 5e-4]
        row.append(", ".join(played[:10] + ["... (see --json)"] * (len(played) > 10)))
    headers += ["what to play"] * bool(solution.strategies)
    lines = [_favourite(solution, places), *solution.notes]
    if solution.exploitability is not None:
        gain = f"{solution.exploitability:.2g}" if solution.exploitability > 1e-12 else "0"
        lines.append(
            f"Exploitability: {gain}, the most that one player gains by playing otherwise."
        )
    if solution.tie is not None and solution.mean_turns is not None:
        lines.append(f"Chance of a tie: {solution.tie:.6f}. Mean turns: {solution.mean_turns:.6f}.")
    verdict = "Solved exactly:" if solution.exact else "No exact answer is in reach. An estimate:"
    grid = terminal.table(headers, rows, left=[0, 2])
    return printable("\n".join([rules, "", verdict, grid, "", *lines]))


def _favourite(solution: Solution, places: Sequence[str]) -> str:
    margin = 2 * max(solution.errors) if solution.errors else 1e-6
    best = max(solution.values)
    ahead = [p for p, value in zip(places, solution.values, strict=True) if value >= best - margin]
    if len(ahead) == len(places):
        return "Nobody is clearly favoured." if solution.errors else "Nobody is favoured."
    return f"Favoured: {', '.join(ahead)}."
