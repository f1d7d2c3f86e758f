"""`evolve`: who survives when the config's entrants breed by their scores."""

import json
import os
from contextlib import ExitStack
from dataclasses import replace
from math import comb
from pathlib import Path
from typing import Any, NamedTuple

from arena.config.load import Config, listed
from arena.config.rules import Rules
from arena.config.schedule_options import ScheduleOptions
from arena.config.settings import ConfigSource
from arena.config.stored import stored_entrants, stored_setup
from arena.console import Console
from arena.engine.game_fields import infer_fields
from arena.errors import InputError
from arena.hosting.entrant import Entrant
from arena.matches.setup import MatchSetup
from arena.report.results import Results
from arena.sandbox.temp_folder import temp_folder
from arena.store.database import FILE
from arena.store.folder import EVOLUTION, locked
from arena.store.read import Stored, find_store, open_stored
from arena.store.records import Course
from arena.studies.evolution import GENERATIONS, SELECTION
from arena.studies.evolution.findings import Breeding, evolve_store
from arena.studies.evolution.result import EvolveResult
from arena.tournament.result_folder import belongs_to_another, claim, result_folder
from arena.tournament.runner import Tournament
from arena.tournament.workers import Workers

# The scores' noise takes a number for every two seats of every table. Past this many numbers, the
# error message does not advise raising max_tables.
MOST_SEAT_PAIRS = 500_000


class _Contestants(NamedTuple):
    """The tournament that a config or a result describes."""

    rules: Rules
    setup: MatchSetup
    entrants: list[Entrant]
    options: ScheduleOptions
    course: Course
    store: Path | None
    """The store whose matches may be taken over."""


def evolve(
    config: ConfigSource | Results,
    agents: Any = (),
    *,
    generations: int = GENERATIONS,
    population: int | None = None,
    selection: float = SELECTION,
    out: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    trust: bool = False,
    unconfined: bool = False,
    quiet: bool = False,
) -> EvolveResult:
    """Run replicator dynamics, or with a `population` a Moran process, on a config or a result.

    It plays every table, those of self-play too, but takes over what `run` has stored in `out`.
    That is by default the result's own folder or results/<the config's stem>, and for a dict none.
    """
    breeding = Breeding(generations, population, selection)
    is_result = isinstance(config, Results) or _names_a_result(config)
    if isinstance(config, Results) or is_result:
        if listed(agents):
            raise InputError("a result has its own entrants. To add an agent, give its config.")
        source = _read_result(config, seed, trust, unconfined)
        out = source.store and source.store.parent if out is None else Path(out)
    else:
        checked, out = Config(config, unconfined, seed=seed), result_folder(config, out)
        lineup = checked.as_round_robin().lineup(listed(agents), trust)
        source = _Contestants(checked.rules, checked.setup, *lineup, out and out / FILE)
    rules, setup, entrants, options, course, store = source
    breeding.check(len(entrants), rules.game.players)
    _check_tables(len(entrants), rules.game.players, options)
    options = replace(options, self_play=True)
    tournament = Tournament(rules, setup, entrants, options, course, quiet)
    with ExitStack() as stack:
        home = stack.enter_context(temp_folder()) if out is None else out
        stack.enter_context(locked(folder := home / EVOLUTION))
        if not (isinstance(config, Results) or is_result or belongs_to_another(home, config)):
            claim(home, config)
        if store:
            tournament.start_from(store, folder)
        with Workers(jobs) as workers:
            tournament.play(folder, workers)
        with open_stored(folder / FILE) as stored:
            found = evolve_store(stored, breeding, Console(quiet))
            return EvolveResult(found, stored, None if out is None else home / f"{EVOLUTION}.html")


def _names_a_result(source: ConfigSource) -> bool:
    """Return whether this is a store, or a folder. A config is neither."""
    if not isinstance(source, str | os.PathLike):
        return False
    return Path(source).is_dir() or Path(source).suffix == Path(FILE).suffix


def _read_result(results: Any, seed: int | None, trust: bool, unconfined: bool) -> _Contestants:
    if isinstance(results, Results):
        path, store = results.folder and results.folder / FILE, results._open()
    else:
        store = open_stored(path := find_store(Path(results)))
    with store as stored:
        setup, config = stored_setup(stored, trust, unconfined), stored.config
        names = [each.name for each in stored.playing if each.name not in stored.course.scale]
        # A secret seed stays secret: it comes with the store's matches, and is not given here.
        if seed is None and not (path and stored.meta["secret"]):
            seed = stored.meta["seed"]
        label = str(path.parent) if path else "the result"
        options = ScheduleOptions(config["repetitions"], config["max_tables"], None, seed, label)
        entrants, course = stored_entrants(stored, names, trust), Course(stored.course.title)
        return _Contestants(_stored_rules(stored, setup), setup, entrants, options, course, path)


def _stored_rules(stored: Stored, setup: MatchSetup) -> Rules:
    _, options, hashes, *_ = json.loads(stored.meta["rules"])
    game = setup.game.open()
    fields = infer_fields(game) if hashes else game.describe_fields()
    return Rules(stored.game["name"], game, setup.game, fields, options, tuple(hashes))


def _check_tables(entrants: int, players: int, options: ScheduleOptions) -> None:
    """Refuse more tables than `max_tables`, and name only changes that would be enough."""

    def tables(entrants: int, players: int) -> int:
        return comb(entrants + players - 1, players)

    needed, most = tables(entrants, players), options.max_tables
    if needed <= most:
        return
    remedies = []
    if needed * players**2 <= MOST_SEAT_PAIRS:
        remedies.append(f"raise max_tables to {needed}")
    if fewer := [number for number in range(2, entrants) if tables(number, players) <= most]:
        remedies.append(f"enter at most {fewer[-1]} agents")
    if seats := [number for number in range(2, players) if tables(entrants, number) <= most]:
        remedies.append(f"lower players to {seats[-1]}")
    advice = ", or ".join(remedies) or f"enter 2 agents and raise max_tables to {players + 1}"
    amount = f"{needed:,}" if needed < 10**9 else "over a billion"
    raise InputError(
        f"{options.source}: evolution needs every table, and {entrants:,} entrants at {players} "
        f"seats form {amount}. In the config, {advice}."
    )
