"""`arena audit` looks for rings and copies."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import arena
from arena.cli import options


def audit(
    results: Annotated[Path, Argument(help="A result folder.")],
    against: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Also compare with this code, which never runs. Repeatable."),
    ] = None,
    jobs: options.Jobs = None,
    trust: options.TrustStore = False,
    unconfined: options.Unconfined = False,
    as_json: options.AsJson = False,
) -> None:
    """Look for entries that collude, or copy each other."""

    with options.output_kept_for(as_json):
        result = arena.audit(
            results, against=against or (), jobs=jobs, trust=trust, unconfined=unconfined
        )
    options.show(result, as_json)
