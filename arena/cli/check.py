"""`arena check` tests an agent as a tournament would run it."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from arena.cli import options
from arena.text import printable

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
    unconfined: options.Unconfined = False,
) -> None:
    """Test an agent as a tournament would run it."""

    from arena.config.load import DEFAULT_CONFIG, Config
    from arena.sandbox.sandbox import Sandbox
    from arena.studies.check import OPPONENTS, check_entrant
    from arena.studies.check_text import check_lines

    checked = Config(config or DEFAULT_CONFIG, unconfined)
    rules, entrants = checked.rules, checked.agents(path, trust)
    opponents = checked.sparring_partners(OPPONENTS)
    setup, passed = checked.setup.prepared_for([*opponents, *entrants]), True
    if len(entrants) > 1:
        print(printable(SEVERAL.format(path=path, number=len(entrants))))
    with Sandbox() as sandbox:
        for entrant in entrants:
            heading = f"Checking {entrant.name} in {rules.name} for {rules.game.players}."
            print(printable(heading), flush=True)
            result = check_entrant(entrant, opponents, setup, sandbox)
            print(printable("\n".join(check_lines(result, setup.limits))))
            if advice := _folder_advice(path, result.log):
                print(printable(advice))
            passed &= result.passed
    raise Exit(0 if passed else 1)


def _folder_advice(path: str, log: str) -> str:
    """Advise checking the whole folder if a lone .py file could not find a data file."""
    file = Path(re.sub(r"(?<=\.py):\w+$", "", path))
    if "FileNotFoundError" not in log or not file.is_file() or file.suffix.lower() != ".py":
        return ""
    return f"One file brings no data files. To check its folder, run: arena check {file.parent}"
