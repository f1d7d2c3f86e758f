"""`evolve`: who survives when the config's entrants breed by their scores."""

import os
from contextlib import ExitStack
from dataclasses import replace
from math import comb
from typing import Any

from arena.api.arguments import result_folder
from arena.config.load import Config, listed
from arena.config.settings import ConfigSource
from arena.errors import InputError
from arena.report.evolve_result import EvolveResult
from arena.sandbox.temp_folder import temp_folder
from arena.store.database import FILE
from arena.store.folder import EVOLUTION, locked
from arena.store.read import open_stored
from arena.studies.evolution.findings import Breeding, evolve_store
from arena.tournament.progress import Remarks
from arena.tournament.runner import Tournament
from arena.tournament.workers import Workers


def evolve(
    config: ConfigSource,
    agents: Any = (),
    *,
    generations: int = 1000,
    population: int | None = None,
    selection: float = 1.0,
    out: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    trust: bool = False,
    quiet: bool = False,
) -> EvolveResult:
    """Replicator dynamics, or with a `population` a Moran process.

    It plays every table, those of self-play too, but takes over what `run` has stored in `out`.
    That is by default results/<the config's stem>, and for a dict nowhere.
    """
    checked, breeding = Config(config, seed=seed), Breeding(generations, population, selection)
    out = result_folder(config, out)
    entrants, options, course = checked.as_round_robin().lineup(listed(agents), trust)
    players = checked.rules.game.players
    breeding.check(len(entrants), players)
    if (tables := comb(len(entrants) + players - 1, players)) > options.max_tables:
        raise InputError(
            f"{options.source}: evolution needs all {tables:,} tables that these entrants can "
            "form. Raise max_tables to that, or enter fewer."
        )
    options = replace(options, self_play=True)
    tournament = Tournament(checked.rules, checked.setup, entrants, options, course, quiet)
    with ExitStack() as stack:
        home = stack.enter_context(temp_folder()) if out is None else out
        stack.enter_context(locked(folder := home / EVOLUTION))
        tournament.start_from(home / FILE, folder)
        with Workers(jobs) as workers:
            tournament.play(folder, workers, fresh=False)
        with open_stored(folder / FILE) as stored:
            found = evolve_store(stored, breeding, Remarks(quiet))
            return EvolveResult(found, stored, None if out is None else home / f"{EVOLUTION}.html")
