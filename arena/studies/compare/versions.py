"""The entrants of a comparison: the versions that are compared, and the field that they meet."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from arena.config.load import Config
from arena.config.schedule_options import ScheduleOptions
from arena.errors import InputError
from arena.hosting.entrant import Entrant, named_apart, without_rivals

MAX_VERSIONS = 200


def comparison_lineup(
    config: Config, agents: Sequence[Any], sweep: Mapping[str, Any], trust: bool
) -> tuple[list[Entrant], list[Entrant], ScheduleOptions]:
    """Return the versions to compare, the field and the schedule's options.

    The field is the config's, without its challengers and without whoever is compared.
    """
    given = [config.agent(use, trust) for use in agents]
    settings = [
        dict(zip(sweep, values, strict=True)) for values in product(*map(_listed, sweep.items()))
    ]
    if len(settings) * len(agents) > MAX_VERSIONS:
        raise InputError(f"that makes over {MAX_VERSIONS} versions. Compare fewer at a time.")
    # A sweep of one agent is its own baseline. Otherwise the first agent stays as it is.
    alone = len(agents) == 1
    versions = [] if alone and len(settings) > 1 else given[:1]
    for use in agents if alone and sweep else agents[1:]:
        versions += [_with_params(config.agent(use, trust, each), each) for each in settings]
    if len(versions) < 2:
        raise InputError("name two agents to compare, or one with --param KEY=V1,V2.")
    names = [version.name for version in versions]
    versions = [
        replace(each, name=each.use)
        if names.count(each.name) > 1 and each.path and not sweep
        else each
        for each in versions
    ]
    entrants, options, course = config.field_lineup(trust)
    challengers = {*(options.challengers or ()), *course.scale}
    compared = [(each.name, each.source_hash) for each in given]
    field = [
        e for e in entrants if e.name not in challengers and (e.name, e.source_hash) not in compared
    ]
    # The versions never meet, so one may build on another.
    field, versions = without_rivals(field, versions), without_rivals(versions, field)
    everyone = named_apart([*field, *versions])  # the field keeps its names, and so its luck
    return everyone[len(field) :], field, options


def _listed(item: tuple[str, Any]) -> list[Any]:
    key, values = item
    several = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
    if not (several and (found := [*values])):
        raise InputError(f"param needs a list of values for {key!r}, as in {{{key!r}: [1, 2]}}.")
    return found


def _with_params(entrant: Entrant, params: Mapping[str, Any]) -> Entrant:
    words = [f"{key}={value}" for key, value in params.items()]
    return replace(entrant, name=" ".join([entrant.name, *words]).replace("\n", " "))
