"""Plays whatever a result folder still lacks of a tournament."""

import json
import os
import platform
import secrets
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from arena.config.rules import Rules
from arena.config.schedule_options import ScheduleOptions
from arena.console import Console
from arena.errors import InputError
from arena.hosting.entrant import Entrant, Submission, with_same_draws
from arena.matches.setup import MatchSetup
from arena.ratings.standings import Standing, rate
from arena.solvers.policy import OwnPolicy, Policy
from arena.solvers.solving import solving_of
from arena.store.course import course_as_meta
from arena.store.database import FILE, FORMAT, SAME_DRAWS, connect, format_of, read_meta
from arena.store.folder import set_aside
from arena.store.read import open_stored
from arena.store.records import Course, Eligibility
from arena.store.write import Writer, changed_entrants, read_eligibility, stored_class
from arena.tournament import schedule
from arena.tournament.admission import admit
from arena.tournament.solver_users import with_solver_edition
from arena.tournament.wave_player import WavePlayer
from arena.tournament.waves import Scheduler
from arena.tournament.workers import Workers

ENGINE = 1  # raised by any change that makes the same seed give other matches


class Unseatable(InputError):
    """The entrants who are left cannot make a tournament.

    `excluded` gives the reason for each excluded entrant.
    """

    def __init__(self, message: str, excluded: Mapping[str, str] | None = None) -> None:
        reasons = "".join(f"\n  {name}: {why}" for name, why in (excluded or {}).items())
        super().__init__(message + f"\nThese were excluded:{reasons}" * bool(reasons))
        self.excluded = excluded or {}


@dataclass
class ResumeState:
    """What a folder holds that this run can go on from."""

    meta: dict[str, Any] = field(default_factory=dict)
    eligibility: dict[str, Eligibility] = field(default_factory=dict)
    obsolete: str = ""
    """Why the folder's results must be set aside, if they must."""
    standings: dict[str, Standing] = field(default_factory=dict)
    """The stored standings of the entrants whose code or params have since changed."""


class Tournament:
    """Entrants, the matches that they are to play, and the means to play what is missing."""

    def __init__(
        self,
        rules: Rules,
        setup: MatchSetup,
        entrants: list[Entrant],
        options: ScheduleOptions,
        course: Course,
        quiet: bool,
    ) -> None:
        self._rules, self._setup, self._options = rules, setup, options
        entrants = with_same_draws(entrants, {*(options.challengers or ())})
        self._console = Console(quiet)
        self._seatable([entrant.name for entrant in entrants], {})
        self._class = [entrant for entrant in entrants if entrant.of_class]
        self._setup = setup.prepared_for(entrants, quiet)
        self._entrants = with_solver_edition(entrants, self._setup)
        self._meta = self._describe() | {"course": course_as_meta(course)}

    def play(
        self,
        folder: Path,
        workers: Workers,
        start_again: str = "",
        claim: Callable[[], None] = lambda: None,
    ) -> dict[str, Standing]:
        """Play the matches that `folder` lacks, changing nothing until they are known playable.

        `start_again` is a reason to set old results aside. `claim` runs once the folder is ours.

        Return the earlier standings of the entrants whose code or params have changed.
        """
        path, console = folder / FILE, self._console
        earlier, self._setup = self._earlier(path, start_again), self._setup.hiding(folder)
        admission = admit(self._entrants, earlier.eligibility, self._setup, workers, console)
        if admission.asked_solution:
            self._setup = self._setup.solved()
        meta = self._meta_after(earlier.meta)
        meta["folder"] = self._path_from_config(folder)
        if overrides := meta["course"]["overrides"]:
            with suppress(ValueError):  # on another drive
                overrides = Path(
                    os.path.relpath(Path(overrides).resolve(), folder.resolve())
                ).as_posix()
            meta["course"] = meta["course"] | {"overrides": overrides}
        if meta["replaced_seed"] is not None:
            console.warn(
                f"A class could guess seed = {meta['replaced_seed']}, so it plays on a secret "
                "seed, which is kept with the results. To choose one yourself, use --seed."
            )
        self._setup = replace(self._setup, seed=meta["seed"], stored=True)
        plan = self._plan(admission.eligibility, earlier.meta.get("draw"), mend=False)
        if earlier.obsolete:
            aside = set_aside(folder)
            console.warn(f"{earlier.obsolete}, so the old results were set aside as {aside}.")
        claim()
        files = {Path(each.filename).name: each.text for each in self._setup.game.sources}
        with connect(path, create=not path.exists()) as database:
            with console.working("Storing the tables"):
                first = self._scheduler(plan).first()
                writer = Writer(database, meta, self._entrants, admission, files, first)
                writer.keep_solutions(solving_of(self._setup.game.open()).kept)
            player = WavePlayer(
                self._setup, self._entrants, writer, workers, console, admission.quick
            )
            while not player.play(self._scheduler(plan)):
                plan = self._plan(writer.eligibility, plan.draw, mend=True)
                writer.schedule(self._scheduler(plan).first())
            writer.drop_beaten_highlights()
        return earlier.standings

    def start_from(self, source: Path, folder: Path) -> None:
        """Copy the store `source` into `folder`, if it is this tournament's but for self-play.

        A match is the same whichever other tables there are, so its matches stand.
        """
        path = folder / FILE
        if path.exists() or not source.is_file():
            return
        rules = json.loads(str(self._meta["rules"]))
        without = [part for part in rules if part != ["self_play", True]]
        with connect(source) as database:
            meta = read_meta(database)
            if format_of(database) < FORMAT or not meta:
                return
            if json.loads(meta["rules"]) not in (rules, without):
                return
            if not self._has_our_seed(meta, database):
                return
            with closing(sqlite3.connect(draft := folder / f"{FILE}.new")) as copy, copy:
                database.backup(copy)
                draw = meta["draw"] | {"max_tables": 0}  # so that no sample of tables is kept
                changed = {"rules": self._meta["rules"], "draw": draw}
                rows = [(key, json.dumps(value)) for key, value in changed.items()]
                copy.executemany("REPLACE INTO meta VALUES (?, ?)", rows)
        draft.replace(path)

    def _scheduler(self, plan: schedule.Schedule) -> Scheduler:
        setup, players = self._setup, self._rules.game.players
        return Scheduler(plan, self._options, players, setup.rounds, setup.seed)

    def _plan(
        self, eligibility: Mapping[str, Eligibility], draw: dict[str, Any] | None, mend: bool
    ) -> schedule.Schedule:
        """Choose the tables. With `mend`, replace those lost with excluded entrants."""
        names = [name for name, known in eligibility.items() if not known.reason]
        excluded = {name: known.reason for name, known in eligibility.items() if known.reason}
        challengers = self._seatable(names, excluded)
        if draw and draw["groups"] and not mend:
            # An interrupted run finishes its sample before mending it, as an unbroken one does.
            names += [name for name in draw["field"] if name in eligibility and name not in names]
        players, most = self._rules.game.players, self._options.max_tables
        with self._console.working("Choosing the tables"):
            submissions = sum(isinstance(each.code, Submission) for each in self._entrants)
            seed = self._setup.seed
            plan = schedule.plan(
                names,
                challengers,
                players,
                most,
                seed,
                draw,
                mend,
                submissions,
                self._options.self_play,
            )
        if len(plan.tables) < plan.possible and not mend:
            verb = "Starting from" if self._options.settle else "Playing"
            self._console.tell(
                f"{verb} a balanced sample of {len(plan.tables):,} of {plan.possible:,} tables "
                f"(max_tables = {most})."
            )
        return plan

    def _meta_after(self, earlier: Mapping[str, Any]) -> dict[str, Any]:
        """Return the metadata to store, with the seed.

        That is the store's seed, or else the given one if it is safe, or else a secret one.
        """
        options = self._options
        replaced = bool(self._class) and options.seed_is_guessable
        seed = earlier.get("seed", None if replaced else options.seed)
        secret = earlier.get("secret", seed is None) or options.seed_is_secret
        game = self._setup.game.open()
        policy = solving_of(game).policy if game.options else None  # None if nobody asked for it
        unsolved = type(policy) is Policy
        rough = policy and not (unsolved or policy.exact or isinstance(policy, OwnPolicy))
        return self._meta | {
            "seed": secrets.randbits(63) if seed is None else seed,
            "secret": secret,
            "replaced_seed": options.seed if secret and options.seed_is_guessable else None,
            "game": self._meta["game"]
            | {"unsolved": unsolved}
            | ({"approximate": True} if rough else {}),
        }

    def _path_from_config(self, folder: Path) -> str:
        """Give the folder as a config would. It is never absolute, since a report gets mailed."""
        with suppress(ValueError):  # on another drive
            return Path(os.path.relpath(folder.resolve(), self._options.home.resolve())).as_posix()
        return folder.name

    def _earlier(self, path: Path, start_again: str) -> ResumeState:
        """Read what the store at `path` offers to resume from, or why it is obsolete."""
        if not path.exists():
            return ResumeState()
        if start_again:
            return ResumeState(obsolete=start_again)
        with connect(path) as database:
            if not (meta := read_meta(database)):
                return ResumeState()
            if format_of(database) < FORMAT:
                return ResumeState(obsolete="They are in an earlier format")
            if meta["rules"] != self._meta["rules"]:
                return ResumeState(obsolete="The rules changed")
            if self._is_another_class(stored_class(database)):
                return ResumeState(obsolete="This is another class")
            if not self._has_our_seed(meta, database):
                return ResumeState(obsolete="The seed changed")
            eligibility = read_eligibility(database, self._entrants)
        if meta["versions"] != self._meta["versions"]:
            old = ", ".join(f"{name} {number}" for name, number in meta["versions"].items())
            self._console.warn(f"The stored matches were played with other versions: {old}.")
        return ResumeState(meta, eligibility, standings=self._standings_before(path))

    def _is_another_class(self, stored: Mapping[str, str]) -> bool:
        """Say whether most of the `stored` class, given as hashes by name, is not in ours."""
        names, hashes = {e.name for e in self._class}, {e.source_hash for e in self._class}
        stayed = sum(name in names or code in hashes for name, code in stored.items())
        return bool(self._class) and stayed < len(stored) / 2

    def _has_our_seed(self, meta: Mapping[str, Any], database: sqlite3.Connection) -> bool:
        options = self._options
        if options.seed is None:
            return bool(meta["secret"])
        if options.seed_is_guessable and meta.get("replaced_seed") == options.seed:
            return True
        # A class does not join a result on a seed that it could guess.
        joins = options.seed_is_guessable and self._class and not stored_class(database)
        return meta["seed"] == options.seed and not joins

    def _standings_before(self, path: Path) -> dict[str, Standing]:
        with open_stored(path) as stored:
            changed = changed_entrants(stored.database, self._entrants)
            with suppress(InputError):  # nothing was played
                standings = rate(stored).standings if changed else []
                return {each.agent: each for each in standings if each.agent in changed}
        return {}

    def _seatable(self, names: Sequence[str], excluded: Mapping[str, str]) -> list[str] | None:
        """Raise `Unseatable` unless `names` can make a tournament, and return its challengers."""
        options, players = self._options, self._rules.game.players
        challengers = options.challengers and [
            name for name in options.challengers if name in names
        ]
        try:
            schedule.check_size(names, challengers, players, self._setup.rounds, options)
        except InputError as error:
            raise Unseatable(f"{options.source}: {error}", excluded) from None
        return challengers

    def _describe(self) -> dict[str, Any]:
        """Return the metadata that lets the store be read and resumed without any code."""
        rules, game, setup, options = self._rules, self._rules.game, self._setup, self._options
        versions = {name: version(name) for name in ("stone-arena", "numpy", "scipy")}
        versions |= {"Python": platform.python_version(), platform.system(): platform.machine()}
        settling = {"settle": options.settle, "max_repetitions": options.max_repetitions}
        # Only the conditions in use, so that a store that does not list the others still resumes.
        conditions = setup.conditions.in_use | ({"self_play": True} if options.self_play else {})
        same = [ENGINE, rules.options, rules.source_hashes, setup.rounds, *conditions.items()]
        same += [SAME_DRAWS] * any(each.shares_luck for each in self._entrants)
        return {
            "config": {
                "rounds": setup.rounds,
                **conditions,
                "repetitions": options.repetitions,
                "max_tables": options.max_tables,
                **(settling if options.settle else {}),
                "challengers": options.challengers,
                **setup.imports.in_use,
                "game": rules.options,
                "limits": asdict(setup.limits),
            },
            "rules": json.dumps(same, sort_keys=True),
            "game": {
                "name": rules.name,
                "players": game.players,
                "rules": setup.conditions.described(game.describe()),
                "total": game.total,
                "lowest": game.lowest,
                "highest": game._highest,
                "pure_chance": not game.options,
                "fields": [asdict(field) for field in rules.fields],
            },
            "versions": versions,
        }
