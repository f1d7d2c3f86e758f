"""Who is ranked as a challenger, and which agents the grades are measured by."""

from collections.abc import Sequence
from dataclasses import replace

from arena.config.entrants import build_entrants
from arena.config.origin import Origin
from arena.config.settings import AgentEntry, Settings
from arena.errors import InputError, suggest
from arena.hosting import installed
from arena.hosting.entrant import Entrant, named_apart
from arena.text import canonical, respell
from arena.uploads.person import Entry


def find_challengers(
    wanted: Sequence[str] | str | None,
    entrants: Sequence[Entrant],
    entries: Sequence[Entry],
    origin: Origin,
) -> list[str] | None:
    """Return the sorted names of the config's challengers, or None if it asks for none."""
    if wanted is None:
        return None
    if isinstance(wanted, str):
        if handed_in := sorted(entry.name for entry in entries if not entry.missing):
            return handed_in
        raise origin.error(
            "there is no submission to rank. Give a folder or zip as use, with no name, or add "
            "one with --agent.",
            "challengers",
        )
    names = [entrant.name for entrant in entrants]
    found = {respell(name, names) for name in wanted}
    for name in sorted(found.difference(names)):
        message = f"challengers names {name!r}, which is not an entrant. {suggest(name, names)}"
        raise origin.error(message, "challengers")
    if not found:
        raise origin.error("challengers is empty. Name one, or remove it.", "challengers")
    return sorted(found)


def scale_entrants(
    settings: Settings, origin: Origin, others: Sequence[Entrant]
) -> list[tuple[Entrant, float]]:
    """Return the grade scale's house agents with their grades, lowest first.

    They play with their default params.
    """
    scale, found = settings.grades.scale, []
    with origin.at("grades", "scale"):
        if scale and settings.challengers is None:
            raise InputError(
                "a scale needs challengers, or each grade would depend on the other students. "
                'Add challengers = "submissions" at the top.'
            )
        if len({*scale.values()}) < len(scale):
            raise InputError("two agents of the scale have the same grade. Remove one.")
        house = installed.registry("arena.agents")
        for name in scale:
            if canonical(name) not in house:
                raise InputError(f"the scale's {name!r} is no house agent. {suggest(name, house)}")
    for name in sorted(scale, key=scale.__getitem__):
        (entrant,) = build_entrants([AgentEntry(use=name)], origin)
        found.append(replace(entrant, name=f"{entrant.name} (scale)"))
    return [
        *zip(named_apart([*others, *found])[len(others) :], sorted(scale.values()), strict=True)
    ]
