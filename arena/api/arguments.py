"""The forms in which the entry points take their arguments."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from arena.config.load import DEFAULT_CONFIG, Config
from arena.config.settings import ConfigSource


def config_or_default(source: ConfigSource | None, **replaced: object) -> Config:
    return Config(DEFAULT_CONFIG if source is None else source, **replaced)


def result_folder(config: ConfigSource, out: str | os.PathLike[str] | None) -> Path | None:
    """By default results/<the config's stem>, and for a dict none."""
    if out is not None:
        return Path(out)
    return Path("results", Path(config).stem) if isinstance(config, str | os.PathLike) else None


def listed(*agents: Any) -> list[Any]:
    """They may be given one by one, or as one list."""
    several = len(agents) == 1 and isinstance(agents[0], Iterable)
    return [*agents[0]] if several and not isinstance(agents[0], str | Mapping) else [*agents]
