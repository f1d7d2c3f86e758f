"""`arena match` plays one match in full view."""

from typing import Annotated

from typer import Argument, Exit, Option

import arena
from arena.cli import options


def match(
    agents: Annotated[
        list[str],
        Argument(metavar="AGENT...", help="For each seat a path, or an entrant's name."),
    ],
    config: options.ConfigOption = None,
    seed: options.Seed = None,
    rounds: options.Rounds = None,
    html: options.Html = None,
    trust: Annotated[bool, Option("--trust", help="No isolation, so a debugger works.")] = False,
    unconfined: options.Unconfined = False,
    as_json: options.AsJson = False,
) -> None:
    """Watch one match, with every mix and all that your agent prints."""

    options.require_page_name(html)
    with options.output_kept_for(as_json):
        result = arena.match(
            *agents, config=config, seed=seed, rounds=rounds, trust=trust, unconfined=unconfined
        )
    options.show(result, as_json, html)
    raise Exit(1 if result.scores is None else 0)
