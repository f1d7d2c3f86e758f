"""Picks out what a config says of its class, so that a report can say how to repeat the run."""

from collections.abc import Sequence
from typing import Any

from pydantic_core import to_jsonable_python

from arena.config.code_path import CodePath
from arena.config.origin import Origin
from arena.config.settings import Settings
from arena.hosting.entrant import Entrant


def class_keys(
    settings: Settings, origin: Origin, entrants: Sequence[Entrant]
) -> tuple[dict[str, Any], list[str]]:
    """Return the keys that are set, and the names of the entrants that their `agents` enter.

    A roster and overrides apply only to whole folders and zips, so with them those stay whole.
    """
    keys = settings.model_dump(include={"roster", "overrides", "given"}, exclude_none=True)
    if not (settings.roster or settings.overrides):
        return keys, []
    paths = [(entry, CodePath.of(entry.use, origin)) for entry in settings.agents if not entry.name]
    whole = [(entry, code.path) for entry, code in paths if code and code.holds_uploads]
    keys["agents"] = [entry.model_dump(exclude_defaults=True) for entry, _ in whole]
    if terms := settings.grades.model_dump(exclude={"scale"}, exclude_defaults=True):
        keys["grades"] = terms
    folders = {path for _, path in whole}
    keys = to_jsonable_python(keys, serialize_unknown=True)
    return keys, [each.name for each in entrants if each.path in folders]
