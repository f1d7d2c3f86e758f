"""The forms in which the entry points take their arguments."""

from collections.abc import Iterable, Mapping
from typing import Any

from arena.config.load import DEFAULT_CONFIG, Config
from arena.config.settings import ConfigSource


def config_or_default(source: ConfigSource | None, **replaced: object) -> Config:
    return Config(DEFAULT_CONFIG if source is None else source, **replaced)


def listed(*agents: Any) -> list[Any]:
    """They may be given one by one, or as one list."""
    several = len(agents) == 1 and isinstance(agents[0], Iterable)
    return [*agents[0]] if several and not isinstance(agents[0], str | Mapping) else [*agents]
