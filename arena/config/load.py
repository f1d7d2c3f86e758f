"""Loads a config, so that the rest of Arena need not know of TOML, keys or lines."""

import hashlib
import os
import secrets
import sys
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from datetime import UTC
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from arena.config.class_keys import class_keys
from arena.config.code_path import CodePath
from arena.config.contest import ContestTerms, join_students
from arena.config.entrants import ClassTerms, build_entrants, enter_all, given_to
from arena.config.grading import find_challengers, scale_entrants
from arena.config.origin import Origin
from arena.config.practice import Practice, make_practice
from arena.config.rules import build_rules
from arena.config.schedule_options import ScheduleOptions
from arena.config.settings import AgentEntry, ConfigSource, GradesTable, read_entry, read_settings
from arena.errors import InputError
from arena.hosting import installed
from arena.hosting.entrant import Entrant, Submission, named_apart, without_rivals
from arena.matches.setup import MatchSetup
from arena.sandbox.limits import Limits
from arena.sandbox.packages import missing_packages
from arena.store.read import find_store, open_stored
from arena.store.records import Course
from arena.text import canonical, one_line, respell
from arena.uploads.given import code_of, read_given
from arena.uploads.overrides import Override, read_overrides
from arena.uploads.person import Entry, Person
from arena.uploads.roster import read_roster

# Found without importing that package, which a submission with `from arena import *` may not read.
_CONFIGS = find_spec("arena.configs")
assert _CONFIGS and _CONFIGS.origin
DEFAULT_CONFIG = str(Path(_CONFIGS.origin).with_name("multiples.toml"))
SAFE_SEED = 2**32  # a class could try all seeds below it


class Lineup(NamedTuple):
    """A tournament's entrants, its schedule's options, and its course."""

    entrants: list[Entrant]
    options: ScheduleOptions
    course: Course


class _Seed(NamedTuple):
    """The seed that a config and its options ask for."""

    value: int | None
    guessable: bool = False
    secret: bool = False


def listed(*agents: Any) -> list[Any]:
    """Return the agents as a list, whether they were given one by one or as one list."""
    several = len(agents) == 1 and isinstance(agents[0], Iterable)
    return [*agents[0]] if several and not isinstance(agents[0], str | Mapping) else [*agents]


class Config:
    """A checked config. It yields a match set-up, entrants, and a schedule's options."""

    def __init__(self, source: ConfigSource, unconfined: bool = False, **replaced: object) -> None:
        """Read and check a config.

        Each keyword in `replaced` overrides its key, unless it is None.
        """
        self._settings, self._origin = settings, origin = read_settings(source, replaced)
        self.rules = build_rules(settings.game, origin, settings.conditions.noise)
        self.has_scale = bool(settings.grades.scale)
        self.title, self.self_play = one_line(settings.title), settings.self_play
        limits = Limits(**settings.limits.model_dump())
        self._seed_was_chosen = replaced.get("seed") is not None
        setup = MatchSetup(
            self.rules.pickled,
            settings.rounds,
            limits,
            0,
            settings.conditions,
            unconfined=unconfined,
            imports=settings.imports,
        )
        file = None if isinstance(source, Mapping) else Path(source)
        lists = (origin.folder / each for each in (settings.roster, settings.overrides) if each)
        self.setup = setup.hiding(file, *lists)

    @cached_property
    def given(self) -> dict[str, bytes]:
        """The files that every student got, by their paths in the `given` folder."""
        if self._settings.given is None:
            return {}
        with self._origin.at("given"):
            return read_given(self._origin.find(self._settings.given))

    @cached_property
    def overrides(self) -> list[Override]:
        if self._settings.overrides is None:
            return []
        with self._origin.at("overrides"):
            return read_overrides(self._origin.find(self._settings.overrides))

    def entrants(self, extra: Sequence[Any] = (), trust: bool = False) -> list[Entrant]:
        return self.lineup(extra, trust).entrants

    def agents(self, use: Any, trust: bool = False) -> list[Entrant]:
        """Return the entrants for a command's AGENT: a name from the config, a house name or a
        path.
        """
        named = [
            entry
            for entry in self._settings.agents
            if entry.name and canonical(entry.name) == canonical(str(use))
        ]
        found = build_entrants(named, self._origin, [] if named else [use], trust)
        return given_to(found, self.given)

    def agent(
        self, use: Any, trust: bool = False, params: Mapping[str, Any] | None = None
    ) -> Entrant:
        """Return the one entrant that an AGENT names, preferring the config's to a house agent.

        `params` are added to the entrant's own.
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
        return given_to(found, self.given)[0]

    def table_of(self, uses: Sequence[Any], trust: bool = False) -> list[Entrant]:
        """Find the entrant for each of `uses`, as rivals who play each other."""
        entrants = [self.agent(use, trust) for use in uses]
        return without_rivals(entrants, entrants)

    def _entry_of(self, use: Any) -> tuple[AgentEntry, Origin | None]:
        """Return the entry for `use`, and the config's origin if it is a config's entrant."""
        if isinstance(use, str) and not Path(use).suffix and not os.path.exists(use):  # noqa: PTH110
            # A student has the teacher's config, but not the class's files or its roster.
            house = canonical(use) in installed.registry("arena.agents")
            entrants = self._without_uploads() if house else self._own_entrants
            known = {entrant.name: entrant for entrant in entrants}
            if entrant := known.get(respell(use, known)):
                code = entrant.code if isinstance(entrant.code, type) else entrant.use
                entry = AgentEntry(use=code, name=entrant.name, params=dict(entrant.params))
                return entry, self._origin
        return read_entry(use, Origin("added agent")), None

    def _without_uploads(self) -> list[Entrant]:
        entries = [
            entry
            for entry in self._settings.agents
            if entry.name or canonical(str(entry.use)) in installed.registry("arena.agents")
        ]
        return build_entrants(entries, self._origin)

    @cached_property
    def _own_entrants(self) -> list[Entrant]:
        return self.field_lineup().entrants

    def seeded(self, entrants: Sequence[Entrant]) -> MatchSetup:
        """Return a study's set-up, with the config's seed, or a new seed if that is missing or
        unsafe.
        """
        seed, has_class = self._seed, any(entrant.of_class for entrant in entrants)
        if has_class and seed.guessable:
            print(
                f"A class could guess seed = {seed.value}, so it plays on a new one.",
                file=sys.stderr,
            )
        elif seed.value is not None:
            return replace(self.setup, seed=seed.value)
        return replace(self.setup, seed=secrets.randbits(63 if has_class else 31))

    @cached_property
    def _seed(self) -> _Seed:
        seed, result = self._settings.seed, self._settings.seed_of
        if self._seed_was_chosen:
            return _Seed(seed)
        if result is None:
            return _Seed(seed, guessable=seed is not None and abs(seed) < SAFE_SEED)
        with self._origin.at("seed_of"):
            if seed is not None:
                raise InputError("seed and seed_of are both given. Remove one.")
            with open_stored(find_store(self._origin.find(result))) as stored:
                return _Seed(stored.meta["seed"], secret=stored.meta["secret"])

    def sparring_partners(self, uses: Sequence[Any]) -> list[Entrant]:
        """Build house agents for a study, whatever the config's own entrants are called."""
        return [replace(each, sparring=True) for each in build_entrants([], self._origin, uses)]

    def lineup(
        self, extra: Sequence[Any] = (), trust: bool = False, earlier: Sequence[Entry] = ()
    ) -> Lineup:
        """Return the lineup of the config's entrants and the `extra` ones.

        `extra` holds `use` values or whole entries. `earlier` is the class as the last run into the
        same folder found it.
        """
        settings, origin, terms = self._settings, self._origin, self._class_terms()
        entrants, entries = enter_all(settings.agents, origin, extra, trust, terms, earlier)
        challengers = find_challengers(settings.challengers, entrants, entries, origin)
        lineup = self._with_scale(entrants, challengers, entries, terms.roster is not None)
        keys, uploaded = class_keys(settings, origin, entrants)
        grading = settings.grades.model_dump(mode="json")
        course = lineup.course._replace(keys=keys, uploaded=uploaded, grading=grading)
        return lineup._replace(course=course)

    def field_lineup(self, trust: bool = False) -> Lineup:
        """Return the lineup for a study, whose own agents may be the only challengers."""
        settings, origin, terms = self._settings, self._origin, self._class_terms()
        entrants, entries = enter_all(settings.agents, origin, (), trust, terms)
        wanted, names = settings.challengers or [], [entrant.name for entrant in entrants]
        if isinstance(wanted, str):
            wanted = [entry.name for entry in entries if not entry.missing]
        challengers = sorted({respell(name, names) for name in wanted}.intersection(names))
        return self._with_scale(entrants, challengers, entries, terms.roster is not None)

    def lineup_for_one(self, entrant: Entrant) -> tuple[Lineup, str]:
        """Return a lineup in which `entrant` alone challenges the panel, and its name there.

        It needs neither the class's files nor the roster, which a student does not have.
        """
        settings, origin = self._settings, self._origin
        listed = settings.challengers if isinstance(settings.challengers, list) else ()
        entries = [e for e in settings.agents if e.name or not CodePath.of(e.use, origin)]
        entries = [e for e in entries if e.name or not self._is_missing_folder(e.use)]
        panel = build_entrants(entries, origin)
        challengers = {respell(name, [each.name for each in panel]) for name in listed}
        *panel, own = named_apart([*(e for e in panel if e.name not in challengers), entrant])
        lineup = self._with_scale([*panel, own], [own.name], [], has_roster=False)
        options = replace(lineup.options, seed=self._seed.value or 0, seed_is_guessable=False)
        return lineup._replace(options=options), own.name

    @staticmethod
    def _is_missing_folder(use: object) -> bool:
        """Say whether `use` is a bare word that names no agent, as "submissions" does."""
        is_word = isinstance(use, str) and not installed.split_use(use)[1]
        return is_word and canonical(str(use)) not in installed.registry("arena.agents")

    def as_round_robin(self) -> "Config":
        """Return a copy of this config with no challengers, no grades and no settling."""
        plain = copy(self)
        changes = {"challengers": None, "grades": GradesTable(), "settle": None}
        plain._settings = self._settings.model_copy(update=changes)
        return plain

    def practice(self) -> Practice:
        """Return the config for students. Raise for what would stop it, or the real run."""
        self._require_packages()
        scale_entrants(self._settings, self._origin, self._without_uploads())
        return make_practice(self._settings, self._origin, self.rules, self.given)

    def contest(self) -> ContestTerms:
        """Return the terms for `arena serve`. A config with a fixed seed is refused."""
        settings = self._settings
        if settings.seed is not None or settings.seed_of:
            key = "seed_of" if settings.seed_of else "seed"
            raise self._origin.error(
                "a live contest draws a new secret seed for each run, or students could learn "
                f"their rivals' random moves from the last one. Remove {key}.",
                key,
            )
        deadline, due = settings.contest.deadline, settings.grades.due
        digest = hashlib.sha256(self._origin.text.encode())
        for name, data in sorted(self.given.items()):
            digest.update(ascii(name).encode() + hashlib.sha256(data).digest())
        with self._origin.at("overrides"):
            overrides = settings.overrides and self._origin.find(settings.overrides).absolute()
        return ContestTerms(
            self.title,
            deadline.timestamp() if deadline else None,
            settings.contest.uploads_per_day,
            60 * settings.contest.every_minutes,
            self._roster() or [],
            digest.hexdigest(),
            due.replace(tzinfo=deadline.tzinfo if deadline else UTC).timestamp() if due else None,
            overrides or None,
        )

    def live_lineup(self, students: Sequence[tuple[Entry, Submission | None]]) -> Lineup:
        """Return the lineup of the config's entrants and the students. Entries keep their order."""
        settings, origin = self._settings, self._origin
        own, found = enter_all(settings.agents, origin, (), False)
        entrants, entries = join_students(own, students)
        wanted = settings.challengers
        if isinstance(wanted, list):  # a challenger may not have handed in yet
            absent = [entry.name for entry in entries if entry.missing or entry.plays_as]
            wanted = [name for name in wanted if respell(name, absent) not in absent] or wanted
        playing = [entry for entry in entries if not entry.plays_as]
        challengers = find_challengers(wanted, entrants, [*found, *playing], origin)
        return self._with_scale(entrants, challengers, entries, has_roster=True)

    def _class_terms(self) -> ClassTerms:
        due = self._settings.grades.due
        return ClassTerms(self._roster(), self.overrides, self.given, str(due) if due else "")

    def _roster(self) -> list[Person] | None:
        if self._settings.roster is None:
            return None
        with self._origin.at("roster"):
            return read_roster(self._origin.find(self._settings.roster))

    def _require_packages(self) -> None:
        """Refuse to play a class on a machine that lacks a package that its students may use."""
        if missing := missing_packages(self.setup.imports.packages or ()):
            raise self._origin.error(
                f"packages lists {', '.join(missing)}, which this machine lacks. Install with pip, "
                "or mend the list. It takes pip's names, such as scikit-learn for sklearn.",
                "packages",
            )

    def _with_scale(
        self,
        entrants: list[Entrant],
        challengers: list[str] | None,
        entries: list[Entry],
        has_roster: bool,
    ) -> Lineup:
        """Build a lineup, adding the grade scale's agents as entrants and challengers."""
        settings, origin = self._settings, self._origin
        if entries and any(entrant.of_class for entrant in entrants):
            self._require_packages()
        scale = scale_entrants(settings, origin, entrants)
        options = ScheduleOptions(
            settings.repetitions,
            settings.max_tables,
            challengers and sorted([*challengers, *(entrant.name for entrant, _ in scale)]),
            self._seed.value,
            origin.label,
            settings.settle,
            settings.max_repetitions,
            settings.self_play,
            self._seed.guessable,
            self._seed.secret,
            origin.folder,
        )
        grades = {entrant.name: grade for entrant, grade in scale}
        return Lineup(
            sorted([*entrants, *(entrant for entrant, _ in scale)], key=lambda each: each.name),
            options,
            Course(
                self.title,
                entries,
                has_roster,
                grades,
                settings.grades.late_penalty,
                code_of(self.given),
                str(origin.find(settings.overrides).absolute()) if settings.overrides else "",
            ),
        )


def config_or_default(
    source: ConfigSource | None, unconfined: bool = False, **replaced: object
) -> Config:
    return Config(DEFAULT_CONFIG if source is None else source, unconfined, **replaced)
