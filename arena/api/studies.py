"""`compare` and `exploit`: questions that take many matches."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from arena.config.load import listed
from arena.config.settings import ConfigSource
from arena.errors import InputError
from arena.report.study_results import CompareResult, ExploitResult
from arena.studies.compare import compare_versions, default_within
from arena.studies.compare_versions import comparison_lineup
from arena.studies.exploit import LEARNERS, find_exploit
from arena.tournament.progress import Remarks
from arena.tournament.result_folder import config_or_default
from arena.tournament.workers import Workers


def compare(
    *agents: Any,
    config: ConfigSource | None = None,
    param: Mapping[str, Iterable[Any]] | None = None,
    within: float | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    trust: bool = False,
    unconfined: bool = False,
    quiet: bool = False,
) -> CompareResult:
    """Each of `agents` against the first, on the config's field and with the same luck.

    `param` gives values to try, as in {"order": [1, 2, 3]}. It plays until each is better, worse,
    or equal `within` that gap.
    """
    if within is not None and not 0 < within < math.inf:
        raise InputError(f"within must be a number above 0, such as 0.01, not {within}.")
    checked = config_or_default(config, unconfined, seed=seed)
    versions, field, options = comparison_lineup(checked, listed(*agents), param or {}, trust)
    setup = checked.seeded([*versions, *field])
    within = within or default_within(setup)
    with Workers(jobs) as workers:
        found = compare_versions(setup, versions, field, options, within, workers, Remarks(quiet))
    return CompareResult(found)


def exploit(
    agent: Any,
    config: ConfigSource | None = None,
    *,
    seed: int | None = None,
    jobs: int | None = None,
    trust: bool = False,
    unconfined: bool = False,
    quiet: bool = False,
) -> ExploitResult:
    """The lowest score that an enemy was found to push `agent` to, confirmed on fresh seeds."""
    checked = config_or_default(config, unconfined, seed=seed)
    victim, learners = checked.agent(agent, trust), checked.house_agents(LEARNERS)
    with Workers(jobs) as workers:
        found = find_exploit(checked.seeded([victim]), victim, learners, workers, Remarks(quiet))
    return ExploitResult(found)
