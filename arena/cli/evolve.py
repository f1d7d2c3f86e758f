"""`arena evolve` lets a config's entrants breed by their scores."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import arena
from arena.cli import options
from arena.studies.evolution import GENERATIONS, SELECTION


def evolve(
    config: Annotated[Path, Argument(help="A TOML file, or the folder of a result.")],
    agent: options.Agents = None,
    generations: Annotated[int, Option(metavar="N", help="How long it goes on.")] = GENERATIONS,
    population: Annotated[
        int | None, Option(metavar="N", help="Run a Moran process with so many members.")
    ] = None,
    selection: Annotated[
        float, Option(metavar="X", help="How much the scores matter.")
    ] = SELECTION,
    out: options.Out = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    trust: options.Trust = False,
    unconfined: options.Unconfined = False,
    as_json: options.AsJson = False,
) -> None:
    """See who survives when entrants breed by their scores."""
    with options.output_kept_for(as_json):
        result = arena.evolve(
            config,
            agent or (),
            generations=generations,
            population=population,
            selection=selection,
            out=out,
            seed=seed,
            jobs=jobs,
            trust=trust,
            unconfined=unconfined,
        )
    options.show(result, as_json)
