"""`arena run` plays a tournament."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import arena
from arena.cli import options
from arena.text import printable


def run(
    config: Annotated[Path, Argument(help="A TOML file, such as configs/multiples.toml.")],
    agent: options.Agents = None,
    out: options.Out = None,
    jobs: options.Jobs = None,
    seed: options.Seed = None,
    fresh: Annotated[
        bool, Option("--fresh", help="Set stored results aside and start again.")
    ] = False,
    trust: options.Trust = False,
    unconfined: options.Unconfined = False,
    no_report: Annotated[bool, Option("--no-report", help="Do not write report.html.")] = False,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Play on the workers of this Dask scheduler.")
    ] = None,
    settle: Annotated[
        float | None,
        Option(metavar="GAP", help="Play on until all are in order, or within this gap."),
    ] = None,
    rounds: options.Rounds = None,
    repetitions: Annotated[
        int | None, Option(metavar="N", help="Replaces the config's repetitions.")
    ] = None,
) -> None:
    """Play a tournament and print its leaderboard."""
    from arena.sandbox.sandbox import early_start

    try:
        with early_start(not (trust or cluster)):
            results = arena.run(
                config,
                agent or (),
                out=out,
                jobs=jobs,
                seed=seed,
                fresh=fresh,
                trust=trust,
                unconfined=unconfined,
                report=not no_report,
                cluster=cluster,
                settle=settle,
                rounds=rounds,
                repetitions=repetitions,
            )
    except KeyboardInterrupt:
        print("\nInterrupted. Run the same command, without --fresh, to go on.", file=sys.stderr)
        raise
    from arena.store.folder import AUDIT, FEEDBACK, GRADES, PUBLIC

    print(results)
    note = ", with a log for each fault in logs/" if results.faults else ""
    print(printable(f"\nResults are in {results.folder}{note}."))
    made = [
        name
        for name in (GRADES, FEEDBACK, AUDIT, PUBLIC)
        if Path(results.folder or "", name).exists()
    ]
    if made:
        print(f"From an earlier run, and so to be made again: {', '.join(made)}.")
