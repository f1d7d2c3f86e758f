"""`arena play` seats a person against agents."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.cli.options import Host, Port, Unconfined, Url
from arena.errors import InputError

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
    web: Annotated[bool, Option("--web", help="Play in a browser, alone or as a hall.")] = False,
    host: Host = None,
    port: Port = None,
    url: Url = None,
    max_matches: Annotated[
        int | None, Option(metavar="N", help="At once. Default: 500, or 64 against a file.")
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    unconfined: Unconfined = False,
) -> None:
    """Play against the AI yourself."""
    from arena.play.person_game import Rulebook

    of_the_web = {"--host": host, "--port": port, "--url": url, "--max-matches": max_matches}
    given = [flag for flag, value in of_the_web.items() if value is not None]
    if not web and (given := given + ["--no-browser"] * no_browser):
        raise InputError(f"{given[0]} is for the browser game. Add --web, or leave it out.")
    game = None
    if config or against or seat or not web:
        game = Rulebook(config or DEFAULT, unconfined).game(against or ["mentalist"], seat, rounds)
    if game and not web:
        from arena.play.terminal_game import TerminalGame

        TerminalGame(game).play(seed)
    else:
        from arena.play.web_game import serve_game

        serve_game(game, rounds, seed, max_matches, (host, port, url), not no_browser)
