"""A config's keys, checked. The game's own are checked by `rules`, and params by `entrants`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from arena.config.origin import Origin
from arena.config.toml_file import read_toml
from arena.entrants.options import wrong_value
from arena.sandbox.limits import Limits

ConfigSource: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]

MAX_ENTRANTS = 2000
MAX_SEED = 2**64
Count = Annotated[int, Field(ge=1, le=1_000_000)]


class _Table(BaseModel):
    """A TOML table that takes no unknown key and converts no value."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class LimitsTable(_Table):
    """The [limits] table."""

    move_ms: float = Field(default=Limits.move_ms, gt=0, le=3_600_000)
    hang_s: float = Field(default=Limits.hang_s, ge=0.1, le=86_400)
    memory_mb: int = Field(default=Limits.memory_mb, ge=64, le=1_000_000)


class AgentEntry(_Table):
    """One [[agents]] entry."""

    use: Any
    name: str | None = None
    params: dict[str, Any] = {}
    copies: int = Field(default=1, ge=1, le=MAX_ENTRANTS)


class Settings(_Table):
    """The whole file."""

    seed: int | None = Field(default=None, ge=-MAX_SEED, le=MAX_SEED)
    rounds: Count = 200
    repetitions: Count = 10
    max_tables: Count = 5000
    challengers: list[str] | None = None
    game: dict[str, Any]
    limits: LimitsTable = LimitsTable()
    agents: list[AgentEntry] = []


def read_settings(source: ConfigSource, seed: int | None = None) -> tuple[Settings, Origin]:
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
        return Settings.model_validate(top), origin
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
