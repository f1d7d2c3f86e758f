"""`arena solve` solves a config's game."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def solve(
    config: Annotated[
        Path, Argument(help="A TOML file, of which the game and noise matter, or a game's name.")
    ],
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Find the equilibrium or the exact odds of a game."""
    from arena.studies.solve import as_text, config_of, solution_of

    checked = config_of(config)
    game, solution = checked.rules.game, solution_of(checked)
    if as_json:
        print(json.dumps(solution.as_dict(), indent=1))
    else:
        print(
            as_text(solution, checked.setup.conditions.described(game.describe()), game.move_names)
        )
