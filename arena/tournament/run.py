"""`arena.run` plays a config's tournament, and `arena.load` reads its result."""

import os
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from arena.config.load import Config, listed
from arena.config.settings import ConfigSource
from arena.console import Console
from arena.ratings import student
from arena.ratings.standings import rate
from arena.report.files import write_files, write_logs
from arena.report.results import Results
from arena.sandbox.temp_folder import temp_folder
from arena.store.course import stored_entries
from arena.store.database import FILE
from arena.store.folder import locked
from arena.store.read import find_store, open_stored
from arena.store.solutions import stored_solutions
from arena.tournament.attempts import with_working_attempts
from arena.tournament.result_folder import belongs_to_another, claim, result_folder
from arena.tournament.runner import Tournament
from arena.tournament.workers import Workers


def run(
    config: ConfigSource,
    agents: Any = (),
    *,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    seed: int | None = None,
    fresh: bool = False,
    trust: bool = False,
    unconfined: bool = False,
    report: bool = True,
    cluster: str | None = None,
    quiet: bool = False,
    settle: float | None = None,
    rounds: int | None = None,
    repetitions: int | None = None,
) -> Results:
    """Play a tournament. The keywords are the options of `arena run`.

    `config` is a TOML file's path, or the same as a dict. `agents` adds entrants: classes,
    functions, house names, paths, or dicts with `use` and `params`.

    Files go to `out`: by default results/<the config's stem>, and for a dict
    nowhere. `quiet` hides progress, but not warnings. Bad input raises `InputError`.
    """
    checked = Config(
        config, unconfined, seed=seed, settle=settle, rounds=rounds, repetitions=repetitions
    )
    out = result_folder(config, out)
    start_again = "A fresh run was asked for" if fresh else ""
    if out and belongs_to_another(out, config):
        start_again = f"{out} held another config's results"
    earlier = () if start_again or out is None else stored_entries(Path(out, FILE))
    setup = checked.setup.offering(stored_solutions(Path(out, FILE)) if out else {})
    lineup = checked.lineup(listed(agents), trust, earlier)
    tournament = Tournament(checked.rules, setup, *lineup, quiet)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(temp_folder()) / "results" if out is None else out)
        stack.enter_context(locked(folder))
        with Workers(jobs, cluster, meanwhile=student.preload) as workers:
            working = with_working_attempts(lineup, setup.hiding(folder), workers)
            if working is not lineup:
                tournament = Tournament(checked.rules, setup, *working, quiet)
            before = tournament.play(folder, workers, start_again, partial(claim, folder, config))
        stack.enter_context(Console(quiet).working("Ranking the entrants"))
        if out is None:
            with open_stored(folder / FILE) as stored:
                return Results(stored, rate(stored), folder / FILE, kept=False)
        results = _publish(folder / FILE, report)
        results._tell_changes(before)
        return results


def load(results: str | os.PathLike[str], *, rebuild: bool = False) -> Results:
    """Read a folder's results. `rebuild` also rewrites its files, as `arena report` does."""
    path = find_store(Path(results))
    if rebuild:
        with locked(path.parent):
            return _publish(path, report=True)
    with open_stored(path) as stored:
        return Results(stored, rate(stored), path, kept=True)


def _publish(path: Path, report: bool) -> Results:
    with open_stored(path) as stored:
        write_logs(path.parent, stored)
        return write_files(path.parent, stored, rate(stored), report)
