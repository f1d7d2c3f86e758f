"""The way into a config. What it gives out no longer knows of TOML, keys or lines."""

import os
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

from arena.config.entrants import build_entrants, find_challengers
from arena.config.origin import Origin
from arena.config.rules import build_rules
from arena.config.schedule_options import ScheduleOptions
from arena.config.settings import AgentEntry, ConfigSource, read_entry, read_settings
from arena.entrants.entrant import Entrant
from arena.errors import InputError
from arena.matches.setup import MatchSetup
from arena.sandbox.limits import Limits
from arena.text import canonical, respell

DEFAULT_CONFIG = str(files("arena.configs") / "multiples.toml")


class Config:
    """A checked config. It yields a match set-up, entrants, and a schedule's options."""

    def __init__(self, source: ConfigSource, **replaced: object) -> None:
        """Those of the keywords that are not None take the place of the config's own keys."""
        self._settings, self._origin = settings, origin = read_settings(source, replaced)
        self.rules = build_rules(settings.game, origin)
        limits = Limits(**settings.limits.model_dump())
        self.setup = MatchSetup(self.rules.pickled, settings.rounds, limits)

    def entrants(self, extra: Sequence[Any] = (), trust: bool = False) -> list[Entrant]:
        """The config's entrants and the `extra` ones: what `use` may be, or whole entries."""
        return build_entrants(self._settings.agents, self._origin, extra, trust)

    def agents(self, use: Any, trust: bool = False) -> list[Entrant]:
        """What a command's AGENT stands for: a name from the config, a house name or a path."""
        named = [
            entry
            for entry in self._settings.agents
            if entry.name and canonical(entry.name) == canonical(str(use))
        ]
        return build_entrants(named, self._origin, [] if named else [use], trust)

    def agent(
        self, use: Any, trust: bool = False, params: Mapping[str, Any] | None = None
    ) -> Entrant:
        """The one entrant that an AGENT stands for. The config's own comes before a house agent.

        `params` are added to those that it has.
        """
        entry, origin = self._entry_of(use)
        entry = entry.model_copy(update={"params": {**entry.params, **(params or {})}})
        found = (
            build_entrants([entry], origin, (), trust)
            if origin
            else build_entrants([], self._origin, [dict(entry)], trust)
        )
        if len(found) > 1:
            raise InputError(
                f"{use} holds {len(found)} agents. Name one, as in '{found[0].use}'. "
                "If they are one agent's files, call the main one agent.py."
            )
        return found[0]

    def _entry_of(self, use: Any) -> tuple[AgentEntry, Origin | None]:
        """With the config's origin, if it is one of the config's entrants."""
        if isinstance(use, str) and not Path(use).suffix and not os.path.exists(use):  # noqa: PTH110
            known = {entrant.name: entrant for entrant in self._own_entrants}
            if entrant := known.get(respell(use, known)):
                code = entrant.code if isinstance(entrant.code, type) else entrant.use
                entry = AgentEntry(use=code, name=entrant.name, params=dict(entrant.params))
                return entry, self._origin
        return read_entry(use, Origin("added agent")), None

    @cached_property
    def _own_entrants(self) -> list[Entrant]:
        return self.entrants()

    def seeded(self) -> MatchSetup:
        """For a study: the set-up with the config's seed, or else with new luck."""
        seed = self._settings.seed
        return replace(self.setup, seed=secrets.randbits(31) if seed is None else seed)

    def house_agents(self, names: Sequence[Any]) -> list[Entrant]:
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
            settings.settle,
            settings.max_repetitions,
        )
