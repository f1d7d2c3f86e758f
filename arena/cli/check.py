from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from arena.text import count, printable

if TYPE_CHECKING:
    from arena.sandbox.watchdog import Limits
    from arena.studies.check import Checkup

OPPONENTS = ("random", "cycle", "markov", "nash")


def check(
    path: Annotated[str, Argument(help="Your .py file, folder or zip.")],
    config: Annotated[
        Path | None,
        Option(help="Use this config's game and limits. Default: the bundled Multiples."),
    ] = None,
    trust: Annotated[
        bool, Option("--trust", help="No isolation, so that print and a debugger work.")
    ] = False,
) -> None:
    """Test an agent as a tournament would run it."""
    from dataclasses import replace
    from importlib.resources import files

    from arena.config.entrants import build_roster
    from arena.config.rules import build_rules
    from arena.config.settings import read_config
    from arena.sandbox import launch
    from arena.studies import check as checkup
    from arena.tournament.admission import prepare
    from arena.tournament.progress import Remarks

    checked = read_config(config or str(files("arena.configs") / "multiples.toml")).with_agents([])
    rules, entrants = build_rules(checked), build_roster(checked, [path], trust, one_author=True)
    # A line break keeps the opponents' names apart from any that an author can have.
    opponents = [replace(e, name=f"{e.name}\n") for e in build_roster(checked, OPPONENTS)]
    cell, passed = prepare([*opponents, *entrants], rules, checked), True
    try:
        for entrant in entrants:
            print(
                printable(f"Checking {entrant.name} in {rules.name} for {rules.game.players}."),
                flush=True,
            )
            result = checkup.check(entrant, opponents, cell, checked.settings.rounds)
            print(printable("\n".join(_lines(result, cell.limits))))
            passed &= result.passed
    finally:
        launch.stop()
    Remarks().warn(result.isolation_warning)
    raise Exit(0 if passed else 1)


def _lines(result: Checkup, limits: Limits) -> list[str]:
    lines = []
    if result.scores:
        scores = ", ".join(f"{name.strip()} {score:.3f}" for name, score in result.scores.items())
        lines.append(
            f"Played {count(result.rows, 'match')} of {count(result.rounds, 'round')}, all seats."
        )
        lines.append(f"Score against tables of: {scores}.")
    if usage := result.usage:
        lines.append(f"Time: {usage.move_ms:.3f} ms a move; the limit is {limits.move_ms:g}.")
        lines.append(f"Memory: {usage.memory_mb:.0f} MB; the limit is {limits.memory_mb}.")
        for place in usage.shared:
            lines.append(f"Warning: {place} changed during play, and all matches would share it.")
        for module in usage.generators:
            lines.append(
                f"Warning: it draws from the global generator of {module!r}, which all matches "
                "share under --trust. Use self.rng."
            )
    if not result.repeatable:
        lines.append("Warning: the same match went differently when it was played among others.")
    if not result.repeatable or (usage and usage.shared):
        lines.append(
            "Many matches run side by side in one process. To keep shared state out, "
            "set it on self in __init__. Take all chance from the self.rng that you are given."
        )
    if result.passed:
        return [*lines, "Passed."]
    fate = "be excluded" if result.log.startswith("Excluded") else "forfeit"
    return [*lines, "", result.log.split("\n\nForfeit in")[0], "", f"Failed: it would {fate}."]
