"""Rebuilds a match's set-up and entrants from a store, which may be a stranger's.

No name in a store is ever imported. It can only pick one of Arena's own games and agents, or give
the contents of files.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from arena.config.entrants import build_entrants
from arena.config.origin import Origin
from arena.config.rules import build_rules
from arena.config.settings import AgentEntry, read_settings
from arena.errors import InputError
from arena.hosting import installed
from arena.hosting.entrant import Entrant
from arena.matches.setup import MatchSetup
from arena.sandbox.import_guard import ImportRules
from arena.sandbox.limits import Limits
from arena.store.code import read_files, read_submission
from arena.store.read import Stored, StoredEntrant
from arena.store.solutions import read_solutions


def stored_setup(stored: Stored, trust: bool, unconfined: bool) -> MatchSetup:
    config = {key: stored.config[key] for key in ("rounds", "game", "limits")}
    config |= stored.conditions.in_use
    config |= {key: stored.config[key] for key in ImportRules._fields if key in stored.config}
    settings, _ = read_settings(json.loads(json.dumps(config), object_hook=_without_nulls), {})
    _, _, own_code, *_ = json.loads(stored.meta["rules"])
    if own_code and not trust:
        raise InputError(
            "its game is a user's own code, which runs without isolation. "
            "If you trust whoever made this store, add --trust."
        )
    hashes = stored.meta.get("rules_files", {}) if trust else {}
    files = read_files(stored.database, hashes)
    rules = build_rules(
        settings.game, Origin("the stored config"), settings.conditions.noise, files
    )
    limits = Limits(**settings.limits.model_dump())
    setup = MatchSetup(
        rules.pickled, settings.rounds, limits, stored.meta["seed"], settings.conditions
    )
    setup = setup.offering(read_solutions(stored.database))
    return replace(
        setup.hiding(stored.path), unconfined=trust or unconfined, imports=settings.imports
    )


def stored_entrants(stored: Stored, names: Sequence[str], trust: bool) -> list[Entrant]:
    """Rebuild the named entrants from a store.

    Submissions are isolated, unless `trust` is set and the run itself trusted them.
    """
    return [_entrant(stored, each, trust) for each in stored.playing if each.name in names]


def _entrant(stored: Stored, known: StoredEntrant, trust: bool) -> Entrant:
    name, use, params = known.name, known.use, known.params
    if known.code:
        code = read_submission(stored.database, name, known.code)
        return Entrant(name, use, params, code, known.source_hash, known.isolated or not trust)
    if known.normalised_hash:
        raise InputError(f"the store lacks {name}'s files. Run its config into this folder again.")
    point = installed.registry("arena.agents").get(use)
    if not (point and point.module.startswith(f"{installed.HOUSE}.")):
        raise InputError(
            f"{name} is the class {use}, and Arena imports nothing that a store names. "
            "To watch it play, use arena match."
        )
    return house_entrant(use, name, params)


def house_entrant(use: str, name: str, params: Mapping[str, Any] | None = None) -> Entrant:
    entry = AgentEntry(use=use, params={**(params or {})})
    (entrant,) = build_entrants([entry], Origin("the stored config"))
    return replace(entrant, name=name)


def _without_nulls(table: dict[str, object]) -> dict[str, object]:
    """Drop the keys whose value is null. A stored default may be null, but a config's cannot."""
    return {key: value for key, value in table.items() if value is not None}
