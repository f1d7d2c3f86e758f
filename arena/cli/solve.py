"""`arena solve` solves a config's game."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def solve(
    config: Annotated[Path, Argument(help="A TOML file. Only its game matters.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Find the equilibrium or the exact odds of a game."""
    from arena.config.load import Config
    from arena.studies.solve import as_text

    checked = Config(config)
    game, solution = checked.rules.game, checked.setup.solution()
    if as_json:
        print(json.dumps(solution.as_dict(), indent=1))
    else:
        print(as_text(solution, game.describe(), game.move_names))
