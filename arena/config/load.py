"""The way into a config. What it gives out no longer knows of TOML, keys or lines."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from arena.config.entrants import build_entrants, find_challengers
from arena.config.rules import build_rules
from arena.config.schedule_options import ScheduleOptions
from arena.config.settings import ConfigSource, read_settings
from arena.entrants.entrant import Entrant
from arena.matches.setup import MatchSetup
from arena.sandbox.limits import Limits
from arena.text import canonical

DEFAULT_CONFIG = str(files("arena.configs") / "multiples.toml")


class Config:
    """A checked config. It yields a match set-up, entrants, and a schedule's options."""

    def __init__(self, source: ConfigSource, seed: int | None = None) -> None:
        """`seed`, if given, takes the place of the config's own."""
        self._settings, self._origin = settings, origin = read_settings(source, seed)
        self.rules = build_rules(settings.game, origin)
        limits = Limits(**settings.limits.model_dump())
        self.setup = MatchSetup(self.rules.pickled, settings.rounds, limits)

    def entrants(self, extra: Sequence[Any] = (), trust: bool = False) -> list[Entrant]:
        """The config's entrants and the `extra` ones: paths, house names or classes."""
        return build_entrants(self._settings.agents, self._origin, extra, trust)

    def agents(self, use: Any, trust: bool = False) -> list[Entrant]:
        """What a command's AGENT stands for: a name from the config, a house name or a path."""
        named = [
            entry
            for entry in self._settings.agents
            if entry.name and canonical(entry.name) == canonical(str(use))
        ]
        return build_entrants(named, self._origin, [] if named else [use], trust)

    def house_agents(self, names: Sequence[str]) -> list[Entrant]:
        """With their default params, whatever the config's own entrants are called."""
        return build_entrants([], self._origin, names)

    def schedule(self, entrants: Sequence[Entrant]) -> ScheduleOptions:
        settings = self._settings
        challengers = find_challengers(settings.challengers, entrants, self._origin)
        return ScheduleOptions(
            settings.repetitions,
            settings.max_tables,
            challengers,
            settings.seed,
            self._origin.label,
        )
