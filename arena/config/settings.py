"""A config, checked. The game's own keys are checked by `rules`, and params by `roster`."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from arena.config.toml_file import find_line, read_toml
from arena.entrants.options import wrong_value
from arena.errors import InputError, suggest
from arena.sandbox.watchdog import Limits
from arena.text import canonical

ConfigSource: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]
Key: TypeAlias = str | int

MAX_ENTRANTS = 2000
MAX_SEED = 2**64
Count = Annotated[int, Field(ge=1, le=1_000_000)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class LimitsTable(_Table):
    move_ms: float = Field(default=Limits.move_ms, gt=0, le=3_600_000)
    hang_s: float = Field(default=Limits.hang_s, ge=0.1, le=86_400)
    memory_mb: int = Field(default=Limits.memory_mb, ge=64, le=1_000_000)


class AgentEntry(_Table):
    use: Any
    name: str | None = None
    params: dict[str, Any] = {}
    copies: int = Field(default=1, ge=1, le=MAX_ENTRANTS)


class Settings(_Table):
    seed: int | None = Field(default=None, ge=-MAX_SEED, le=MAX_SEED)
    rounds: Count = 200
    repetitions: Count = 10
    max_tables: Count = 5000
    challengers: list[str] | None = None
    game: dict[str, Any]
    limits: LimitsTable = LimitsTable()
    agents: list[AgentEntry] = []


HOMES = {
    "at the top of the file, above the first [table]": Settings.model_fields.keys(),
    "under [limits]": LimitsTable.model_fields.keys(),
    "under an [[agents]] entry": AgentEntry.model_fields.keys() - {"name"},
    "under [game]": {"name", "players", "max_stones", "calls", "scoring", "order", "magic", "chips"}
    | {"dice", "wins", "reroll", "payoffs", "column_payoffs"},
    "under [game.magic]": {"mana", "refill", "spells", "costs"},
}


@dataclass(frozen=True)
class Origin:
    """Where a config came from, so that a message can name the place."""

    label: str = "config"
    text: str = ""
    folder: Path = Path()

    def place(self, *keys: Key) -> str:
        line = find_line(self.text, keys)
        where = f"{self.label} line {line}" if line else self.label
        if keys[:1] == ("agents",) and len(keys) > 1:
            return f"{where}, agent {int(keys[1]) + 1}"
        tables = [str(key) for key in keys if key in ("game", "magic", "limits")]
        return f"{where}, [{'.'.join(tables)}]" if tables else where

    def error(self, message: str, *keys: Key) -> InputError:
        return InputError(f"{self.place(*keys)}: {message}")

    @contextmanager
    def at(self, *keys: Key, among: Collection[str] = ()) -> Iterator[None]:
        """Give errors their place: the first key `among` those given that the message names."""
        try:
            yield
        except InputError as error:
            words = re.findall(r"\w+", str(error))
            named = [word for word in words if word in among][:1]
            raise self.error(str(error), *keys, *named) from None

    def resolve(self, path: str) -> Path:
        """A path as typed on any system, relative to the config."""
        try:
            return (self.folder / Path(path.replace("\\", "/")).expanduser()).resolve()
        except (OSError, ValueError, RuntimeError):
            raise InputError(f"{path!r} is not a usable path.") from None

    def table(self, given: object, known: Collection[str], *keys: Key) -> dict[str, Any]:
        """`given` with its keys spelt as `known` spells them. Any other key is refused."""
        if not isinstance(given, Mapping):
            form = (
                "[[agents]], with use = ..."
                if keys[0] == "agents"
                else f"[{'.'.join(map(str, keys))}]"
            )
            raise self.error(f"this must be a table. Start it with {form}.", *keys)
        spellings = {canonical(name): name for name in known}
        table: dict[str, Any] = {}
        for key, value in given.items():
            name = spellings.get(canonical(str(key)), str(key) if "**" in known else None)
            if name is None:
                raise self.error(_unknown(str(key), known, keys), *keys, str(key))
            if name in table:
                raise self.error(f"{name} is given twice. Remove one.", *keys, str(key))
            table[name] = value
        return table


@dataclass(frozen=True)
class Config:
    settings: Settings
    origin: Origin

    def with_agents(self, agents: list[AgentEntry]) -> "Config":
        return Config(self.settings.model_copy(update={"agents": agents}), self.origin)


def read_config(source: ConfigSource, seed: int | None = None) -> Config:
    """`seed`, if given, takes the place of the config's own."""
    if isinstance(source, Mapping):
        given, origin = _plain(source), Origin()
    else:
        path = Path(source)
        given, text = read_toml(path)
        origin = Origin(str(path), text, path.parent)
    top = origin.table(given, Settings.model_fields)
    if seed is not None:
        top["seed"] = seed
    if "game" not in top:
        raise origin.error('there is no [game] table. Add one, with name = "multiples" or another.')
    top["game"] = origin.table(top["game"], ["name", "**"], "game")
    top["limits"] = origin.table(top.get("limits", {}), LimitsTable.model_fields, "limits")
    entries = top.get("agents", [])
    if not isinstance(entries, list | tuple):
        raise origin.error("start each agent with [[agents]], in double brackets.", "agents")
    top["agents"] = [_entry(entry, index, origin) for index, entry in enumerate(entries)]
    try:
        return Config(Settings.model_validate(top), origin)
    except ValidationError as failure:
        error = failure.errors()[0]
        name = next(part for part in reversed(error["loc"]) if isinstance(part, str))
        raise origin.error(wrong_value(name, error), *error["loc"]) from None


def _plain(value: Any) -> Any:
    """With numpy's numbers and arrays as Python's. An agent's params stay as they are."""
    if isinstance(value, Mapping):
        return {k: v if k == "params" else _plain(v) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def _entry(entry: object, index: int, origin: Origin) -> dict[str, Any]:
    if isinstance(entry, str | type | os.PathLike):
        return {"use": entry}
    table = origin.table(entry, AgentEntry.model_fields, "agents", index)
    if "use" not in table:
        raise origin.error('use is missing. Add use = "nash", or a file\'s path.', "agents", index)
    return table


def _unknown(key: str, known: Collection[str], keys: tuple[Key, ...]) -> str:
    for home, names in HOMES.items():
        elsewhere = not (keys == ("game",) and home == "under [game]")
        if elsewhere and canonical(key) in map(canonical, names):
            return f"the key {key!r} is under the wrong table. It belongs {home}."
    hint = suggest(key, known)
    if keys[:1] == ("agents",) and not hint.startswith("Did"):
        hint = f"An agent's own options go in params = {{ {key} = ... }}."
    return f"unknown key {key!r}. {hint}"
