"""`match`, which an author runs after every edit, and so is made to start quickly."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from arena.sandbox.sandbox import Sandbox

if TYPE_CHECKING:
    from arena.config.settings import ConfigSource
    from arena.report.match_result import MatchResult


def match(
    *agents: Any,
    config: ConfigSource | None = None,
    seed: int | None = None,
    rounds: int | None = None,
    trust: bool = False,
    unconfined: bool = False,
) -> MatchResult:
    """Play one match, seated in the order of `agents`. It keeps every mix, and what is printed."""
    with Sandbox() as sandbox:
        if not trust:
            sandbox.warm_up()  # it does its imports while we do ours
        from arena.config.load import config_or_default, listed
        from arena.studies.watch import play_one

        checked = config_or_default(config, unconfined, seed=seed, rounds=rounds)
        entrants = checked.table_of(listed(*agents), trust)
        return play_one(checked.seeded(entrants), entrants, sandbox)
