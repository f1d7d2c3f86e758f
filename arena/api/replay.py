"""`replay` and `view_after`: matches that have been played already."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from arena.config.load import listed
from arena.config.settings import ConfigSource
from arena.errors import InputError
from arena.report.match_result import MatchResult
from arena.report.results import Results
from arena.store.read import find_store, open_stored
from arena.studies import replay as replays
from arena.studies import view_after as views
from arena.tournament.result_folder import config_or_default
from arena.view import View


def replay(
    results: Results | str | os.PathLike[str],
    *agents: str,
    match: str | None = None,
    worst: bool = False,
    best: bool = False,
    forfeit: bool = False,
    trust: bool = False,
    unconfined: bool = False,
) -> MatchResult:
    """One match of a tournament that seats all of `agents`: by default the first that is stored.

    `match` is an id. `worst`, `best` and `forfeit` choose among those of the first of `agents`.
    """
    names = listed(*agents)
    kinds = [kind for kind, on in {"worst": worst, "best": best, "forfeit": forfeit}.items() if on]
    if len(kinds) + (match is not None) > 1:
        raise InputError("give only one of --match, --worst, --best and --forfeit.")
    if not names and match is None:
        raise InputError("name an agent whose match you want, or give its id with --match.")
    store = (
        results._open() if isinstance(results, Results) else open_stored(find_store(Path(results)))
    )
    with store as stored:
        if match is not None:
            return MatchResult(
                replays.see(stored, replays.by_id(stored, names, match), trust, unconfined)
            )
        if kinds:
            return MatchResult(
                replays.see(stored, replays.by_kind(stored, names, *kinds), trust, unconfined)
            )
        return MatchResult(replays.first_match(stored, names))


def view_after(config: ConfigSource | None, moves: Iterable[Any], seat: int = 0) -> View:
    """The view that `act` gets after these rounds, each a list of the moves by seat.

    Calls are the first legal ones, and nobody casts. To choose those too, give a round as a dict
    with `moves`, `calls` and `casts`.
    """
    return views.view_after(config_or_default(config).setup, [*moves], seat)
