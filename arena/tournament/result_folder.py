"""Chooses a config's result folder, and records which config each folder belongs to."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from arena.config.settings import ConfigSource
from arena.errors import InputError
from arena.store.folder import OWNER

MOST_NAMESAKES = 100


def result_folder(
    config: ConfigSource, out: str | os.PathLike[str] | None, ending: str = ""
) -> Path | None:
    """Return `out`, or else results/<the config's stem>. A dict has no folder of its own.

    If that folder is another config's, the name of the config's own folder is put before the stem.
    """
    if out is not None or isinstance(config, Mapping):
        return None if out is None else Path(out)
    name = f"{Path(config).stem}{ending}"
    longer = f"{Path(config).resolve().parent.name}-{name}"
    names = [name, longer, *(f"{longer}-{number}" for number in range(2, MOST_NAMESAKES))]
    folders = [Path("results", each) for each in names]
    own = (folder for folder in folders if _is_own(folder, Path(config)))
    free = (folder for folder in folders if not _owner(folder))
    if not (found := next(chain(own, free), None)):
        raise InputError(f"too many configs are called {Path(config).name}. Give --out.")
    return found


def belongs_to_another(folder: Path, config: ConfigSource) -> bool:
    """Say whether these are the results of another config that is still there."""
    if not (owner := config_of(folder)):
        return False
    return isinstance(config, Mapping) or not owner.samefile(config)


def config_of(folder: Path) -> Path | None:
    """Return the config file that made these results, if it is still there."""
    owner = _owner(folder)
    return owner.path if owner and owner.path.is_file() else None


def claim(folder: Path, config: ConfigSource) -> None:
    """Note whose results the folder holds. The path is relative, so that both can move together."""
    if isinstance(config, Mapping):
        (folder / OWNER).unlink(missing_ok=True)
        return
    path = Path(config).resolve()
    inode = path.parent.stat().st_ino
    with suppress(ValueError):  # on another drive
        path = Path(os.path.relpath(path, folder.resolve()))
    (folder / OWNER).write_text(json.dumps([path.as_posix(), inode]))


class _OwningConfig(NamedTuple):
    """The config that made a result."""

    path: Path
    inode: int
    """The inode of the config's folder, which stays the same when the folder is renamed."""


def _owner(folder: Path) -> _OwningConfig | None:
    with suppress(OSError, ValueError, TypeError):
        path, inode = json.loads((folder / OWNER).read_bytes())
        return _OwningConfig((folder.resolve() / path).resolve(), inode)
    return None


def _is_own(folder: Path, config: Path) -> bool:
    if not (owner := _owner(folder)):
        return False
    if owner.path.is_file():
        return owner.path.samefile(config)
    return owner.inode == config.resolve().parent.stat().st_ino
