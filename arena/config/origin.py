"""Says where in a config a mistake is."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from arena.config.toml_file import Keys, key_lines
from arena.errors import InputError, suggest
from arena.text import canonical, respell

Key: TypeAlias = str | int

TABLES = ("game", "magic", "limits", "grades", "contest")


@dataclass(frozen=True)
class Origin:
    """Where a config came from, so that a message can name the place."""

    label: str = "config"
    text: str = ""
    folder: Path = Path()

    @cached_property
    def _lines(self) -> dict[Keys, int]:
        return key_lines(self.text)

    def place(self, *keys: Key) -> str:
        """Name the file and line of a key, or of the nearest table that holds it, for a message."""
        wanted = tuple(canonical(key) if isinstance(key, str) else key for key in keys)
        holders = (wanted[:depth] for depth in range(len(wanted), 0, -1))
        line = next(filter(None, map(self._lines.get, holders)), None)
        where = f"{self.label} line {line}" if line else self.label
        if keys[:1] == ("agents",) and len(keys) > 1:
            return f"{where}, agent {int(keys[1]) + 1}"
        tables = [str(key) for key in keys if key in TABLES]
        return f"{where}, [{'.'.join(tables)}]" if tables else where

    def error(self, message: str, *keys: Key) -> InputError:
        return InputError(f"{self.place(*keys)}: {message}")

    @contextmanager
    def at(self, *keys: Key, among: Collection[str] = ()) -> Iterator[None]:
        """Prefix each `InputError` raised in this context with the place of `keys`.

        If the message names keys from `among`, the place is that of the first one named.
        """
        try:
            yield
        except InputError as error:
            words = re.findall(r"\w+", str(error))
            named = [word for word in words if word in among][:1]
            raise self.error(str(error), *keys, *named) from None

    def resolve(self, path: str) -> Path:
        """Make absolute a path that was typed on any system, relative to the config."""
        try:
            return (self.folder / Path(path.replace("\\", "/")).expanduser()).resolve()
        except (OSError, ValueError, RuntimeError):
            raise InputError(f"{path!r} is not a usable path.") from None

    def find(self, path: str) -> Path:
        """Locate a path as `resolve` does, but keep its typed spelling, for messages."""
        self.resolve(path)
        return self.folder / Path(path.replace("\\", "/")).expanduser()

    def table(self, given: object, known: Collection[str], *keys: Key) -> dict[str, Any]:
        """Return `given` with its keys spelt as in `known`. Any other key is refused."""
        if not isinstance(given, Mapping):
            form = (
                "[[agents]], with use = ..."
                if keys[0] == "agents"
                else f"[{'.'.join(map(str, keys))}]"
            )
            raise self.error(f"this must be a table. Start it with {form}.", *keys)
        table: dict[str, Any] = {}
        for key, value in given.items():
            name = respell(str(key), known)
            if name not in known and "**" not in known:
                raise self.error(_unknown(str(key), known, keys), *keys, str(key))
            if name in table:
                raise self.error(f"{name} is given twice. Remove one.", *keys, str(key))
            table[name] = value
        return table


def _unknown(key: str, known: Collection[str], keys: tuple[Key, ...]) -> str:
    from arena.config.settings import homes_of_keys  # it builds on this module

    for home, names in homes_of_keys().items():
        elsewhere = not (keys == ("game",) and home == "under [game]")
        if elsewhere and canonical(key) in map(canonical, names):
            return f"the key {key!r} is under the wrong table. It belongs {home}."
    hint = suggest(key, known)
    if keys[:1] == ("agents",) and not hint.startswith("Did"):
        hint = f"An agent's own options go in params = {{ {key} = ... }}."
    return f"unknown key {key!r}. {hint}"
