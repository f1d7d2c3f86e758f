import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def solve(
    config: Annotated[Path, Argument(help="A TOML file. Only its game matters.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Find the equilibrium or the exact odds of a game."""
    from arena.config.rules import build_rules
    from arena.config.settings import read_config
    from arena.report.solution import as_text
    from arena.tournament.solving import solve_rules

    checked = read_config(config)
    rules = build_rules(checked)
    solution = solve_rules(rules, checked)
    if as_json:
        print(json.dumps(solution.as_dict(), indent=1))
    else:
        print(as_text(solution, rules.game.describe(), rules.game.move_names))
