"""What solving one game needs besides its rules, and the slow solutions that are kept."""

import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from arena.arrays import Array
from arena.console import Console
from arena.games.game import Game

EDITION = 2  # raised by any change that makes a solver play otherwise, or keep other tables
Tables = dict[str, Array]
T = TypeVar("T")


@dataclass
class Solving:
    """Travels with a game, since `equilibrium` is given the game alone."""

    noise: float = 0.0
    key: str = ""
    """A hash of the rules and the noise. Without one, nothing is kept."""
    quiet: bool = False
    kept: dict[str, bytes] = field(default_factory=dict)
    """The slow solutions in use, as the contents of .npz files by their names."""
    offered: dict[str, bytes] = field(default_factory=dict)
    """The same for those that came with a result, which may be of other rules."""
    policy: Any = None
    fetch: Callable[[str], Any] | None = None
    """Gets `policy` or `guarantee`, by that name, from a process that is free to solve."""
    guarantee: Any = None

    def tables(self, name: str, find: Callable[[], Tables], slow: bool = True) -> Tables:
        """Return what `find` returns. If it is `slow`, it is found once and then read from a file.

        A result's own copy comes first, so that its matches can be played again anywhere. The
        user's cache serves the commands that have no result.
        """
        if not (slow and self.key):
            return find()
        from platformdirs import user_cache_path

        name = f"{self.key}-{EDITION}-{name}.npz"
        path = user_cache_path("stone-arena") / name
        sources: list[Callable[[], bytes]] = [lambda: self.offered.pop(name), path.read_bytes]
        for read in sources:
            with suppress(KeyError, OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error):
                data = read()
                tables = dict(np.load(io.BytesIO(data), allow_pickle=False))
                self.kept[name] = data
                return tables
        tables, file = find(), io.BytesIO()
        np.savez_compressed(file, **tables)  # type: ignore[arg-type]
        self.kept[name] = file.getvalue()
        _write_whole(path, self.kept[name])
        return tables

    def counted(self, steps: Iterable[T], total: int) -> Iterator[T]:
        """Yield the steps of a search, and show its progress if it takes long."""
        return Console(self.quiet).counted(steps, total, "stage")


def solving_of(game: Game) -> Solving:
    if game._solving is None:
        game._solving = Solving()
    solving: Solving = game._solving
    return solving


def _write_whole(path: Path, data: bytes) -> None:
    """Write a file so that no reader sees half of it. If that fails, it is only found again."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_bytes(data)
        draft.replace(path)
