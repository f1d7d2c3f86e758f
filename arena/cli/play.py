"""`arena play` seats a person against agents."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.errors import InputError, require_range

DEFAULT = {"rounds": 50, "game": {"name": "evens-and-odds"}}


def play(
    config: Annotated[
        Path | None, Argument(help="Play this config's game. Default: Evens and Odds.")
    ] = None,
    against: Annotated[
        list[str] | None,
        Option(metavar="AGENT", help="A house name or a path. Repeatable. Default: mentalist."),
    ] = None,
    seat: Annotated[int, Option(metavar="N", help="Your seat, from 0.")] = 0,
    rounds: Annotated[int | None, Option(metavar="N", help="Default: the config's, or 50.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Default: new luck each time.")] = None,
) -> None:
    """Play against the AI yourself."""
    import secrets
    from dataclasses import replace
    from statistics import fmean

    from arena.cli.terminal_game import YOU, TerminalGame
    from arena.config.load import Config

    checked = Config(config or DEFAULT)
    others = checked.rules.game.players - 1
    rounds = checked.setup.rounds if rounds is None else rounds
    require_range("--seat", seat, 0, others)
    require_range("--rounds", rounds, 1, 1_000_000)
    chosen = [entrant for use in against or ["mentalist"] for entrant in checked.agents(use)]
    if len(chosen) > others:
        raise InputError(f"--against gives {len(chosen)} agents, but the game seats {others} more.")
    opponents = [chosen[number % len(chosen)] for number in range(others)]
    names = [YOU, *(entrant.name for entrant in opponents)]
    opponents = [
        replace(entrant, name=f"{entrant.name}-{number}")
        if names.count(entrant.name) > 1
        else entrant
        for number, entrant in enumerate(opponents, 1)
    ]
    setup = checked.setup.solved()
    solution = setup.solution()
    fair = fmean(solution.values) if solution.places else solution.values[seat]
    setup = replace(setup, rounds=rounds, seed=secrets.randbits(63) if seed is None else seed)
    TerminalGame(setup.prepared_for(opponents), checked.rules.fields, opponents, seat).play(fair)
