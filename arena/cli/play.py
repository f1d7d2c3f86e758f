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

    from arena.cli import terminal_game as match
    from arena.config.entrants import build_roster
    from arena.config.rules import build_rules
    from arena.config.settings import read_config
    from arena.sandbox import launch
    from arena.text import canonical
    from arena.tournament.admission import prepare
    from arena.tournament.solving import solve_rules

    checked = read_config(config or DEFAULT)
    rules = build_rules(checked)
    others = rules.game.players - 1
    rounds = checked.settings.rounds if rounds is None else rounds
    require_range("--seat", seat, 0, others)
    require_range("--rounds", rounds, 1, 1_000_000)
    chosen = []
    for use in against or ["mentalist"]:
        entries = [
            e for e in checked.settings.agents if e.name and canonical(e.name) == canonical(use)
        ]
        chosen += build_roster(checked.with_agents(entries), [] if entries else [use])
    if len(chosen) > others:
        raise InputError(f"--against gives {len(chosen)} agents, but the game seats {others} more.")
    opponents = [chosen[number % len(chosen)] for number in range(others)]
    names = [match.YOU, *(entrant.name for entrant in opponents)]
    opponents = [
        replace(entrant, name=f"{entrant.name}-{number}")
        if names.count(entrant.name) > 1
        else entrant
        for number, entrant in enumerate(opponents, 1)
    ]
    solution = solve_rules(rules, checked)
    fair = fmean(solution.values) if solution.places else solution.values[seat]
    cell = prepare(opponents, rules, checked)
    try:
        match.play(
            opponents, seat, cell, rounds, secrets.randbits(63) if seed is None else seed, fair
        )
    finally:
        launch.stop()
