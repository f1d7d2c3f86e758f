"""Solves a config's game, and puts the solution in words."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.config.load import Config
from arena.config.settings import ConfigSource
from arena.errors import InputError, suggest
from arena.hosting import installed
from arena.hosting.pickled_game import blame_the_rules
from arena.report import terminal
from arena.solvers.account import full_solution
from arena.solvers.policy import Solution
from arena.solvers.rival_equilibria import favoured
from arena.text import canonical, printable

ENDLESS = "This is the game without end_chance. With it, mana saved or a bout begun may be wasted."


def solve(config: ConfigSource) -> dict[str, Any]:
    """Return a config's equilibrium or exact odds, as `arena solve --json` prints them.

    A game's name serves as a config with that game's defaults.
    """
    return solution_of(config_of(config)).as_dict()


def config_of(source: ConfigSource) -> Config:
    """Read a config, or make one for the game that `source` names."""
    if isinstance(source, Mapping) or Path(source).suffix or Path(source).exists():
        return Config(source)
    if (name := canonical(str(source))) not in (games := installed.registry("arena.games")):
        raise InputError(f"{str(source)!r} is no config and no game. {suggest(name, games)}")
    try:
        return Config({"game": {"name": name}})
    except InputError:
        raise InputError(f"{name} has no defaults. Give a config with its [game] table.") from None


def solution_of(config: Config) -> Solution:
    setup = config.setup
    game = setup.game.open()
    with blame_the_rules(setup.game.foreign):
        solution = full_solution(game, setup.rounds)
    if setup.conditions.end_chance and game._rounds_are_linked:
        return replace(solution, notes=[*solution.notes, ENDLESS])
    return solution


def as_text(solution: Solution, rules: str, move_names: Sequence[str]) -> str:
    places = solution.places or [f"seat {seat}" for seat in range(len(solution.values))]
    columns = {
        "": places,
        "share of wins" if solution.places else "points a round": _values(solution),
    }
    lines = [_favourite(solution, places), *solution.notes, _exploitability(solution)]
    if solution.ensured:
        columns["ensured"] = [*map(_number, solution.ensured)]
        lines.append("Ensured is what each can be sure of against all the others together.")
    if solution.strategies:
        columns["what to play"] = [_mix(mix, move_names) for mix in solution.strategies]
    if solution.tie is not None and solution.mean_turns is not None:
        lines.append(f"Chance of a tie: {solution.tie:.6f}. Mean turns: {solution.mean_turns:.6f}.")
    verdict = "Solved exactly:" if solution.exact else "No exact answer is in reach. An estimate:"
    words = [0, len(columns) - 1] if solution.strategies else [0]
    grid = terminal.table([*columns], [*zip(*columns.values(), strict=True)], left=words)
    return printable("\n".join([rules, "", verdict, grid, "", *filter(None, lines)]))


def _number(value: float) -> str:
    return f"{round(value, 6) + 0.0:.6f}"


def _values(solution: Solution) -> list[str]:
    if not solution.errors:
        return [*map(_number, solution.values)]
    return [f"{v:.4f} +/- {e:.4f}" for v, e in zip(solution.values, solution.errors, strict=True)]


def _mix(mix: Sequence[float], move_names: Sequence[str]) -> str:
    """List the moves that are played, with enough digits that a rare one does not look unplayed."""
    played = [
        f"{name}: {chance:.1%}" if 1e-3 < chance < 0.999 else f"{name}: {100 * chance:.5g}%"
        for name, chance in zip(move_names, mix, strict=False)
        if chance >= 5e-7
    ]
    return ", ".join(played[:10] + ["... (see --json)"] * (len(played) > 10))


def _exploitability(solution: Solution) -> str:
    figure = f"{solution.exploitability:.2g}"
    if solution.exploitability_is_lower_bound:
        return f"Exploitability: at least {figure}, from the best of a few simulated deviations."
    return f"Exploitability: {figure}, the most that one player gains by playing otherwise."


def _favourite(solution: Solution, places: Sequence[str]) -> str:
    """Name who is favoured, where that is a fact about the game and not about this solution."""
    if solution.one_of_many:
        return "This is one of many equilibria, which differ in who is favoured."
    if not solution.exact and solution.exploitability:
        return ""
    errors = solution.errors or [0.0]
    ahead = favoured(solution.values, max(1e-6, 3 * max(errors)))
    if len(ahead) == len(places):
        return "Nobody is clearly favoured." if solution.errors else "Nobody is favoured."
    return f"Favoured: {', '.join(places[place] for place in ahead)}."
