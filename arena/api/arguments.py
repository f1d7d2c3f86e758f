"""The forms in which the entry points take their arguments."""

import os
from pathlib import Path

from arena.config.load import DEFAULT_CONFIG, Config
from arena.config.settings import ConfigSource


def config_or_default(source: ConfigSource | None, **replaced: object) -> Config:
    return Config(DEFAULT_CONFIG if source is None else source, **replaced)


def result_folder(config: ConfigSource, out: str | os.PathLike[str] | None) -> Path | None:
    """By default results/<the config's stem>, and for a dict none."""
    if out is not None:
        return Path(out)
    return Path("results", Path(config).stem) if isinstance(config, str | os.PathLike) else None
