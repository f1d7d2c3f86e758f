"""`arena run` plays a tournament."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.text import printable


def run(
    config: Annotated[Path, Argument(help="A TOML file, such as configs/multiples.toml.")],
    agent: Annotated[
        list[str] | None,
        Option(metavar="PATH", help="Add entrants: a .py file, a folder or a zip. Repeatable."),
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="The result folder. Default: results/<config's stem>."),
    ] = None,
    jobs: Annotated[int | None, Option(metavar="N", help="Workers. Default: all cores.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Replaces the config's seed.")] = None,
    fresh: Annotated[
        bool, Option("--fresh", help="Set stored results aside and start again.")
    ] = False,
    trust: Annotated[bool, Option("--trust", help="Run submissions without isolation.")] = False,
    no_report: Annotated[bool, Option("--no-report", help="Do not write report.html.")] = False,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Play on the workers of this Dask scheduler.")
    ] = None,
) -> None:
    """Play a tournament and print its leaderboard."""
    from arena import api

    try:
        results = api.run(
            config,
            agent or (),
            out=out,
            jobs=jobs,
            seed=seed,
            fresh=fresh,
            trust=trust,
            report=not no_report,
            cluster=cluster,
        )
    except KeyboardInterrupt:
        print("\nInterrupted. Run the same command, without --fresh, to go on.", file=sys.stderr)
        raise
    print(results)
    faults = results.excluded or any(standing["forfeits"] for standing in results.standings)
    note = ", with a log for each fault in logs/" if faults else ""
    print(printable(f"\nResults are in {results.folder}{note}."))
