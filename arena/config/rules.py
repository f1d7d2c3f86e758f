"""Builds the game that a config's [game] table names."""

import hashlib
import json
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, get_args

from arena.config.origin import Origin
from arena.engine.game_fields import infer_fields
from arena.engine.observation import Layout
from arena.errors import InputError, require_range, suggest
from arena.games.field import Field
from arena.games.game import MAX_PLAYERS, Game
from arena.games.magic import MagicOptions
from arena.games.spells import HOUSE_SPELLS, Spell
from arena.hosting import installed
from arena.hosting.loading import parameters, pick_class
from arena.hosting.main_file import run_source
from arena.hosting.options import checked_options, checked_value
from arena.hosting.pickled_game import PickledGame, RulesFile, blame_the_rules
from arena.solvers.solving import Solving
from arena.text import canonical

MAX_MOVES = 10_000


@dataclass(frozen=True)
class Rules:
    """A game as a config chose it."""

    name: str
    game: Game
    pickled: PickledGame
    fields: list[Field]
    options: dict[str, Any]
    """The [game] table with its defaults filled in."""
    source_hashes: tuple[str, ...]
    """The hashes of the user's own game and spells."""


def build_rules(
    table: dict[str, Any],
    origin: Origin,
    noise: float,
    stored_files: Mapping[str, bytes] | None = None,
) -> Rules:
    """Build the rules from a [game] table. The solver allows for `noise`.

    With `stored_files`, the table is from a store, and may name only those files and Arena's own
    games.
    """
    builder = _Builder(origin) if stored_files is None else _StoreBuilder(origin, stored_files)
    return builder.build(dict(table), noise)


class _Builder:
    """Finds the game and its spells, and notes which of them are a user's code."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._sources: list[RulesFile] = []
        self._foreign: list[type] = []
        self._hashes: list[str] = []
        self._uses: dict[type, str] = {cls: name for name, cls in HOUSE_SPELLS.items()}

    def build(self, table: dict[str, Any], noise: float) -> Rules:
        origin = self._origin
        with origin.at("game", "name"):
            if "name" not in table:
                games = ", ".join(installed.registry("arena.games"))
                raise InputError(f"name is missing. Add one of {games}.")
            use = table.pop("name")
            cls = self._find(use, Game)
        known = parameters(cls)
        table = origin.table(table, known, "game")
        takes_magic = "magic" in known and MagicOptions in get_args(known["magic"].annotation)
        magic = table.pop("magic", None) if takes_magic else None
        with origin.at("game", among=table):
            options = checked_options(cls, table, "key")
        resolved = {key: p.default for key, p in known.items() if key != "**"} | options
        if magic is not None and magic is not False:
            options["magic"], resolved["magic"] = self._magic({} if magic is True else magic)
        with origin.at("game", among=[*table, "magic"]), blame_the_rules(bool(self._foreign)):
            game = cls(**options)
            if cls in self._foreign:
                _require_size(game)
            inferred = infer_fields(game) if self._foreign else None  # which also tries a spell
            described = inferred if inferred and cls in self._foreign else game.describe_fields()
        resolved = {"name": self._uses[cls]} | resolved | game.chosen_defaults()
        unset = [key for key in game._unlisted_if_unset if resolved.get(key) is None]
        listed = {key: value for key, value in resolved.items() if key not in unset}
        plain = json.loads(json.dumps(listed, default=repr))
        same_game = json.dumps([plain, self._hashes, noise], sort_keys=True).encode()
        game._solving = Solving(noise, hashlib.sha256(same_game).hexdigest()[:32])
        pickled = PickledGame.of(game, Layout.of(game, described), self._sources, self._foreign)
        return Rules(_name(cls), game, pickled, described, plain, tuple(self._hashes))

    def _magic(self, given: object) -> tuple[MagicOptions, dict[str, Any]]:
        keys = ("game", "magic")
        table = self._origin.table(given, [field.name for field in fields(MagicOptions)], *keys)
        with self._origin.at(*keys, among=table):
            mana = table.get("mana", MagicOptions.mana)
            mana = checked_value("mana", mana, list[int] if isinstance(mana, list) else int)
            refill = checked_value("refill", table.get("refill", MagicOptions.refill), int)
            costs = checked_value("costs", table.get("costs", {}), dict[str, int])
            uses = checked_value("spells", table.get("spells", list(HOUSE_SPELLS)), list[Any])
        spells: dict[str, Spell] = {}
        with self._origin.at(*keys, "spells"), blame_the_rules():
            for use in uses:
                cls = HOUSE_SPELLS.get(canonical(str(use))) or self._find(use, Spell)
                name = _name(cls)
                if name in spells or HOUSE_SPELLS.get(name, cls) is not cls:
                    raise InputError(f"two spells are called {name!r}. Remove or rename one.")
                spells[name] = cls()
        magic = MagicOptions(mana, refill, spells, {canonical(n): c for n, c in costs.items()})
        uses = [self._uses[type(spell)] for spell in spells.values()]
        return magic, {"mana": mana, "refill": refill, "spells": uses, "costs": magic.prices}

    def _find(self, use: object, base: type) -> Any:
        if isinstance(use, type) and issubclass(use, base):
            cls = use
        elif not isinstance(use, str):
            raise InputError(f"a {base.__name__.lower()} is named by text in quotes, not {use!r}.")
        elif (parts := installed.split_use(use))[0].lower().endswith(".py"):
            return self._load(*parts, base)
        elif base is Spell and not parts[1]:
            raise InputError(f"unknown spell {use!r}. {suggest(use, HOUSE_SPELLS)}")
        else:
            cls = self._installed(use, base)
        self._uses[cls] = _name(cls)
        if not cls.__module__.startswith("arena.games"):
            self._uses[cls] = f"{cls.__module__}:{cls.__name__}"
            self._foreign.append(cls)
            self._hashes.append(installed.source_hash(cls))
        return cls

    def _installed(self, use: str, base: type) -> Any:
        return installed.find_class(use, "arena.games", (base,))

    def _read(self, file: str) -> tuple[Path, bytes]:
        path = self._origin.resolve(file)
        try:
            return path, path.read_bytes()
        except OSError as error:
            raise InputError(
                f"cannot read {file} ({error.strerror}). Paths are relative to the config."
            ) from None

    def _load(self, file: str, class_name: str | None, base: type) -> Any:
        path, text = self._read(file)
        digest = hashlib.sha256(text).hexdigest()
        source = RulesFile(f"_rules_{digest[:16]}", str(path), text)
        with blame_the_rules():
            module = sys.modules.get(source.module) or run_source(*source)
        cls = pick_class(module, (base,), class_name, path.name)
        self._uses[cls] = f"{path.name}:{cls.__name__}"
        self._sources.append(source)
        self._foreign.append(cls)
        self._hashes.append(digest)
        return cls


class _StoreBuilder(_Builder):
    """A builder for a stored config.

    It imports nothing by name, and reads nothing from the disk.
    """

    def __init__(self, origin: Origin, files: Mapping[str, bytes]) -> None:
        super().__init__(origin)
        self._files = files

    def _installed(self, use: str, base: type) -> Any:
        point = installed.registry("arena.games").get(canonical(use))
        if not (point and point.module.startswith("arena.games.")):
            raise InputError(f"Arena imports nothing that a store names, such as {use!r}.")
        return super()._installed(use, base)

    def _read(self, file: str) -> tuple[Path, bytes]:
        if file not in self._files:
            raise InputError(f"the store lacks {file}. Run its config into this folder again.")
        return Path(file), self._files[file]


def _name(cls: type) -> str:
    """Return a class's name as a config spells it: 'lowest-unique' for LowestUnique."""
    return canonical(re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", cls.__name__))


def _require_size(game: Game) -> None:
    for name, low, high in (("players", 2, MAX_PLAYERS), ("moves", 1, MAX_MOVES)):
        if not isinstance(getattr(game, name, None), int):
            raise InputError(f"{type(game).__name__} must set {name} to a whole number.")
        require_range(name, getattr(game, name), low, high)
