"""`arena replay` shows the matches of a tournament."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import arena
from arena.cli import options
from arena.errors import InputError


def replay(
    results: Annotated[Path, Argument(help="A result folder.")],
    agents: Annotated[
        list[str] | None, Argument(metavar="AGENT...", help="Who must be at the table.")
    ] = None,
    listing: Annotated[bool, Option("--list", help="List all their matches, with ids.")] = False,
    match: Annotated[str | None, Option(metavar="ID", help="The match with this id.")] = None,
    worst: Annotated[bool, Option("--worst", help="The first AGENT's worst match.")] = False,
    best: Annotated[bool, Option("--best", help="Its best match.")] = False,
    forfeit: Annotated[bool, Option("--forfeit", help="Its first forfeited match.")] = False,
    html: options.Html = None,
    trust: options.TrustStore = False,
    unconfined: options.Unconfined = False,
    as_json: options.AsJson = False,
) -> None:
    """Show any match of a tournament, round by round."""
    from arena.report import match_text
    from arena.report.stored_matches import list_matches
    from arena.store.read import find_store, open_stored

    if listing:
        if match is not None or worst or best or forfeit or html:
            raise InputError("--list shows no single match. Leave it out, or the other options.")
        with open_stored(find_store(results)) as stored:
            found = list_matches(stored, agents or ())
        return options.print_json(found) if as_json else print(match_text.listing(found))
    options.require_page_name(html)
    with options.output_kept_for(as_json):
        result = arena.replay(
            results,
            *agents or (),
            match=match,
            worst=worst,
            best=best,
            forfeit=forfeit,
            trust=trust,
            unconfined=unconfined,
        )
    return options.show(result, as_json, html)
