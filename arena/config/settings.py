"""A config's keys, checked. The game's own are checked by `rules`, and params by `entrants`."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from arena.config.origin import Origin
from arena.config.schedule_options import ScheduleOptions
from arena.config.toml_file import read_toml
from arena.engine.conditions import Conditions
from arena.errors import InputError
from arena.games.magic import MagicOptions
from arena.hosting.installed import registry
from arena.hosting.loading import parameters
from arena.hosting.options import wrong_value
from arena.sandbox.import_guard import ImportRules
from arena.sandbox.limits import Limits
from arena.sandbox.packages import package_name
from arena.text import canonical, one_line

ConfigSource: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]

Model = TypeVar("Model", bound=BaseModel)

MAX_ENTRANTS = 2000
SUBMISSIONS = "submissions"
MAX_SEED = 2**64
Count = Annotated[int, Field(ge=1, le=1_000_000)]


class _TomlTable(BaseModel):
    """A TOML table that takes no unknown key and converts no value."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class LimitsTable(_TomlTable):
    """The [limits] table."""

    move_ms: float = Field(default=Limits.move_ms, gt=0, le=3_600_000)
    hang_s: float = Field(default=Limits.hang_s, ge=0.1, le=86_400)
    memory_mb: int = Field(default=Limits.memory_mb, ge=64, le=1_000_000)


class AgentEntry(_TomlTable):
    """One [[agents]] entry."""

    use: Any
    name: str | None = None
    params: dict[str, Any] = {}
    copies: int = Field(default=1, ge=1, le=MAX_ENTRANTS)


class GradesTable(_TomlTable):
    """The [grades] table."""

    scale: dict[str, Annotated[float, Field(ge=0, le=1_000_000)]] = {}
    late_penalty: float = Field(default=0, ge=0, le=1_000_000)
    due: datetime | None = None


class ContestTable(_TomlTable):
    """The [contest] table, which only `arena serve` reads."""

    deadline: datetime | None = None
    uploads_per_day: Count = 10
    every_minutes: float = Field(default=15, ge=0, le=1_000_000)


class Settings(_TomlTable):
    """The whole file."""

    title: str = ""
    seed: int | None = Field(default=None, ge=-MAX_SEED, le=MAX_SEED)
    seed_of: str | None = None
    rounds: Count = 200
    opening: int = Field(default=0, ge=0)
    noise: float = Field(default=0, ge=0, le=1)
    end_chance: float = Field(default=0, ge=0, le=1)
    self_play: bool = False
    repetitions: Count = 10
    max_tables: Count = 5000
    settle: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    max_repetitions: int = Field(default=ScheduleOptions.max_repetitions, ge=2, le=1_000_000)
    challengers: list[str] | str | None = None
    roster: str | None = None
    overrides: str | None = None
    given: str | None = None
    house_imports: bool = True
    packages: list[str] | None = None
    grades: GradesTable = GradesTable()
    contest: ContestTable = ContestTable()
    game: dict[str, Any]
    limits: LimitsTable = LimitsTable()
    agents: list[AgentEntry] = []

    @property
    def conditions(self) -> Conditions:
        return Conditions(self.opening, float(self.noise), float(self.end_chance))

    @property
    def imports(self) -> ImportRules:
        names = tuple(sorted({*map(package_name, self.packages or ())}))
        return ImportRules(self.house_imports, None if self.packages is None else names)


def homes_of_keys() -> dict[str, set[str]]:
    """Return each table's keys, by the phrase that a message uses for where that table is."""
    games = [
        point for point in registry("arena.games").values() if point.module.startswith("arena.")
    ]
    return {
        "at the top of the file, above the first [table]": {*Settings.model_fields},
        "under [contest]": {*ContestTable.model_fields},
        "under [grades]": {*GradesTable.model_fields},
        "under [limits]": {*LimitsTable.model_fields},
        "under [game]": {"name", *(key for point in games for key in parameters(point.load()))},
        "under an [[agents]] entry": {*AgentEntry.model_fields},
        "under [game.magic]": {each.name for each in fields(MagicOptions)},
    }


def read_settings(source: ConfigSource, replaced: Mapping[str, object]) -> tuple[Settings, Origin]:
    """Read and check a config. Values in `replaced` override its own, unless they are None."""
    if isinstance(source, Mapping):
        given, origin = _plain(source), Origin()
    else:
        path = Path(source)
        given, text = read_toml(path)
        origin = Origin(str(path), text, path.parent)
    top = origin.table(given, Settings.model_fields)
    options = {key: _plain(value) for key, value in replaced.items() if value is not None}
    _validated(Settings, options | {"game": {}}, Origin("an option"))
    top |= options
    if "game" not in top:
        raise origin.error('there is no [game] table. Add one, with name = "multiples" or another.')
    top.setdefault("house_imports", top.keys().isdisjoint({"grades", "contest"}))
    top["game"] = origin.table(top["game"], ["name", "**"], "game")
    top["limits"] = origin.table(top.get("limits", {}), LimitsTable.model_fields, "limits")
    top["grades"] = origin.table(top.get("grades", {}), GradesTable.model_fields, "grades")
    top["contest"] = origin.table(top.get("contest", {}), ContestTable.model_fields, "contest")
    if (deadline := top["contest"].get("deadline")) is not None:
        with origin.at("contest", "deadline"):
            top["contest"]["deadline"] = moment(deadline)
    if (due := top["grades"].get("due")) is not None:
        with origin.at("grades", "due"):
            top["grades"]["due"] = _site_time(due)
    for key in ("roster", "seed_of", "overrides", "given"):
        if isinstance(top.get(key), os.PathLike):
            top[key] = os.fspath(top[key])
    if isinstance(word := top.get("challengers"), str) and canonical(word) != SUBMISSIONS:
        message = f'challengers must be "{SUBMISSIONS}", or a list of names such as ["{word}"].'
        raise origin.error(message, "challengers")
    entries = top.get("agents", [])
    if not isinstance(entries, list | tuple):
        raise origin.error("start each agent with [[agents]], in double brackets.", "agents")
    top["agents"] = [_entry(entry, index, origin) for index, entry in enumerate(entries)]
    settings = _validated(Settings, top, origin)
    if settings.settle and top.get("repetitions", 0) > settings.max_repetitions:
        raise origin.error(
            f"repetitions is over max_repetitions, which is {settings.max_repetitions:,}. "
            "Lower the one or raise the other.",
            "max_repetitions" if "max_repetitions" in top else "repetitions",
        )
    for name in settings.packages or ():
        if not re.fullmatch(r"\w[\w.-]*", name.strip()):
            raise origin.error(
                f'packages takes names with no version, such as "scikit-learn", not {name!r}.',
                "packages",
            )
    if settings.opening >= settings.rounds:
        raise origin.error(
            f"opening must be below rounds, which is {settings.rounds:,}, or nothing is scored.",
            "opening",
        )
    return settings, origin


def moment(deadline: object) -> datetime:
    """Parse a deadline. It must have a zone, or each machine would read it differently."""
    with suppress(ValueError, OverflowError):
        found = datetime.fromisoformat(deadline) if isinstance(deadline, str) else deadline
        if isinstance(found, datetime) and found.tzinfo:
            return found.astimezone(UTC).astimezone(found.tzinfo)  # or it overflows
    raise InputError(
        "deadline must have a date, a time and a zone, as in 2027-03-01T17:00:00Z or "
        f"2027-03-01T18:00:00+01:00, not {one_line(str(deadline), 60)}."
    )


def _site_time(due: object) -> datetime:
    """Parse `due`. It has no zone, since the times in an export's file names have none."""
    with suppress(ValueError):
        found = datetime.fromisoformat(due) if isinstance(due, str) and ":" in due else due
        if isinstance(found, datetime) and not found.tzinfo:
            return found
    raise InputError(
        "due must have a date and a time as your course site shows them, with no zone, as in "
        f"2027-03-01T17:00:00, not {one_line(str(due), 60)}."
    )


def read_entry(entry: object, origin: Origin) -> AgentEntry:
    """Make an entry for an agent from outside the config, given as a `use` value or a dict."""
    if not isinstance(entry, Mapping):
        return AgentEntry(use=entry)
    table = origin.table(_plain(entry), AgentEntry.model_fields, "agents")
    if "use" not in table:
        raise origin.error('use is missing. Write {"use": "markov", "params": {...}}.')
    return _validated(AgentEntry, table, origin)


def _validated(model: type[Model], table: dict[str, Any], origin: Origin) -> Model:
    try:
        return model.model_validate(table)
    except ValidationError as failure:
        error = failure.errors()[0]
        names = (part for part in reversed(error["loc"]) if isinstance(part, str))
        name = "challengers" if "challengers" in error["loc"] else next(names)
        raise origin.error(wrong_value(name, error), *error["loc"]) from None


def _plain(value: Any) -> Any:
    """Convert numpy's numbers and arrays to Python's, except in an agent's params."""
    if isinstance(value, Mapping):
        return {k: v if k == "params" else _plain(v) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def _entry(entry: object, index: int, origin: Origin) -> dict[str, Any]:
    if isinstance(entry, str | os.PathLike) or callable(entry):
        return {"use": entry}
    table = origin.table(entry, AgentEntry.model_fields, "agents", index)
    if "use" not in table:
        raise origin.error('use is missing. Add use = "nash", or a file\'s path.', "agents", index)
    return table
