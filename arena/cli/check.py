"""`arena check` tests an agent as a tournament would run it."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from arena.cli import options
from arena.text import count, printable

if TYPE_CHECKING:
    from arena.sandbox.limits import Limits
    from arena.studies.check import CheckResult

OPPONENTS = ("random", "cycle", "markov", "nash")
SEVERAL = (
    "{path} holds {number} entrants. To hand it in as one, call the main file agent.py, "
    "and leave out the agents that it does not use."
)


def check(
    path: Annotated[str, Argument(help="Your .py file, folder or zip.")],
    config: options.ConfigOption = None,
    trust: Annotated[
        bool, Option("--trust", help="No isolation, so that print and a debugger work.")
    ] = False,
) -> None:
    """Test an agent as a tournament would run it."""
    from dataclasses import replace

    from arena.config.load import DEFAULT_CONFIG, Config
    from arena.sandbox.sandbox import Sandbox
    from arena.studies.check import check_entrant
    from arena.tournament.progress import Remarks

    checked = Config(config or DEFAULT_CONFIG)
    rules, entrants = checked.rules, checked.agents(path, trust)
    # A line break keeps the opponents' names apart from any that an author can have.
    opponents = [replace(e, name=f"{e.name}\n") for e in checked.house_agents(OPPONENTS)]
    setup, passed = checked.setup.prepared_for([*opponents, *entrants]), True
    if len(entrants) > 1:
        print(printable(SEVERAL.format(path=path, number=len(entrants))))
    with Sandbox() as sandbox:
        for entrant in entrants:
            heading = f"Checking {entrant.name} in {rules.name} for {rules.game.players}."
            print(printable(heading), flush=True)
            result = check_entrant(entrant, opponents, setup, sandbox)
            print(printable("\n".join(_lines(result, setup.limits))))
            if advice := _folder_advice(path, result.log):
                print(printable(advice))
            passed &= result.passed
    Remarks().warn(result.isolation_warning)
    raise Exit(0 if passed else 1)


def _folder_advice(path: str, log: str) -> str:
    """For one file that could not find a data file, which may lie right beside it."""
    file = Path(re.sub(r"(?<=\.py):\w+$", "", path))
    if "FileNotFoundError" not in log or not file.is_file() or file.suffix.lower() != ".py":
        return ""
    return f"One file brings no data files. To check its folder, run: arena check {file.parent}"


def _lines(result: CheckResult, limits: Limits) -> list[str]:
    lines = []
    if result.scores:
        scores = ", ".join(f"{name.strip()} {score:.3f}" for name, score in result.scores.items())
        matches, rounds = count(result.matches, "match"), count(result.rounds, "round")
        lines.append(f"Played {matches} of {rounds}, all seats.")
        lines.append(f"Score against tables of: {scores}.")
    if usage := result.usage:
        lines.append(f"Time: {usage.move_ms:.3f} ms a move; the limit is {limits.move_ms:g}.")
        lines.append(f"Memory: {usage.memory_mb:.0f} MB; the limit is {limits.memory_mb}.")
    apart, caveat = result.separation
    if apart.copies:
        what = "modules and files" if apart.name == "FILES" else "modules"
        lines.append(
            f"It keeps state outside self, so each match gets its own copy of its {what}. "
            "That is fair, but slower."
        )
    if caveat:
        lines.append(f"Warning: it {caveat}. Keep state on self, and take chance from self.rng.")
    if result.could_mix:
        lines.append(
            f"Tip: {result.could_mix} draws its own move. Return a mix, as in {{0: 1, 1: 3}}, and "
            "its score needs about half as many matches to be as sure."
        )
    if result.passed:
        return [*lines, "Passed."]
    fate = "be excluded" if result.log.startswith("Excluded") else "forfeit"
    return [*lines, "", result.log.split("\n\nForfeit in")[0], "", f"Failed: it would {fate}."]
