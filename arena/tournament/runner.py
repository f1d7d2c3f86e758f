"""Plays whatever a result folder still lacks of a tournament."""

import json
import platform
import secrets
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from arena.config.entrants import find_challengers
from arena.config.rules import Rules
from arena.config.settings import Config
from arena.engine.seeds import derive
from arena.entrants.entrant import Entrant
from arena.errors import InputError
from arena.matches.play import Chunk
from arena.store import write as store
from arena.store.folder import set_aside
from arena.text import count
from arena.tournament import chunks, schedule
from arena.tournament.admission import admit, prepare
from arena.tournament.progress import Progress, Remarks
from arena.tournament.schedule import Sitting, Table
from arena.tournament.workers import Workers

ENGINE = 1  # raised by any change that makes the same seed give other matches


@dataclass
class Earlier:
    """What a folder holds that this run can go on from."""

    meta: dict[str, Any] = field(default_factory=dict)
    eligibility: dict[str, store.Eligibility] = field(default_factory=dict)
    obsolete: str = ""
    """Why it holds results that must be set aside."""


class Tournament:
    def __init__(self, config: Config, rules: Rules, entrants: list[Entrant], quiet: bool) -> None:
        self._origin, self._settings = config.origin, config.settings
        self._rules, self._entrants, self._remarks = rules, entrants, Remarks(quiet)
        self._challengers = find_challengers(config, entrants)
        self._seatable([entrant.name for entrant in entrants])
        self._cell = prepare(entrants, rules, config)
        self._meta = self._describe()

    def play(self, folder: Path, workers: Workers, fresh: bool) -> None:
        """Nothing in `folder` changes until the tournament is known to be playable."""
        path, settings, remarks = folder / store.FILE, self._settings, self._remarks
        temp = tempfile.TemporaryDirectory(prefix="arena-", ignore_cleanup_errors=True)
        self._cell = self._cell._replace(temp=workers.enter_context(temp))
        earlier = self._earlier(path, fresh)
        eligibility, logs = admit(
            self._entrants, earlier.eligibility, self._cell, settings.rounds, workers, remarks
        )
        names = [name for name, verdict in eligibility.items() if not verdict.reason]
        reasons = "".join(f"\n  {name}: {v.reason}" for name, v in eligibility.items() if v.reason)
        challengers = self._seatable(names, f"\nThese were excluded:{reasons}")
        seed = earlier.meta.get("seed", settings.seed)
        seed = secrets.randbits(63) if seed is None else seed
        players, draw = self._rules.game.players, earlier.meta.get("draw")
        plan = schedule.plan(names, challengers, players, settings.max_tables, seed, draw)
        if len(plan.tables) < plan.possible:
            remarks.tell(
                f"Playing a balanced sample of {len(plan.tables):,} of {plan.possible:,} tables "
                f"(max_tables = {settings.max_tables})."
            )
        if earlier.obsolete:
            aside = set_aside(folder)
            remarks.warn(f"{earlier.obsolete}, so the old results were set aside as {aside}.")
        secret = earlier.meta.get("secret", settings.seed is None)
        meta = self._meta | {"seed": seed, "secret": secret, "draw": plan.draw}
        with store.connect(path, create=not path.exists()) as database:
            writer = store.Writer(database, meta, self._entrants, eligibility, logs, plan.tables)
            excluded = self._play_missing(writer, plan.tables, seed, workers, Path(temp.name))
        seated = {name for table in plan.tables if excluded.isdisjoint(table) for name in table}
        if excluded and set(names) - excluded - seated:  # exclusions took all of someone's tables
            self.play(folder, workers, fresh=False)

    def _play_missing(
        self, writer: store.Writer, tables: list[Table], seed: int, workers: Workers, temp: Path
    ) -> set[str]:
        """Returns those who were excluded on the way."""
        rounds, repetitions = self._settings.rounds, self._settings.repetitions
        game, stored = self._rules.game, writer.stored(repetitions)
        reused = game.players * sum(int(done.sum()) for done in stored.values())
        missing = game.players * len(tables) * repetitions - reused
        if reused:
            self._remarks.tell(f"Reused {count(reused, 'stored match')}; {missing:,} to play.")
        seated = {name for table in tables for name in table}
        entrants = {entrant.name: entrant for entrant in self._entrants if entrant.name in seated}
        excluded: set[str] = set()

        def key(sittings: Sequence[Sitting]) -> str:
            return str(derive(sittings[0]))

        def tasks(progress: Progress) -> Iterator[Chunk]:
            # The whole schedule is cut, stored or not, so a resumed run has the same chunks.
            for chunk in chunks.cut(tables, entrants, game, rounds, repetitions):
                new = [each for each in chunk if not stored[each.table][each.repetition]]
                due = [each for each in new if excluded.isdisjoint(each.table)]
                if len(due) < len(new):
                    progress.finish("", (len(new) - len(due)) * game.players)
                if due:
                    present = {name: entrants[name] for each in due for name in each.table}
                    yield Chunk(present, self._cell, rounds, seed, due, progress.file(key(due)))

        with closing(Progress(missing, temp, self._remarks.quiet)) as progress:
            for played in workers.map(tasks(progress)) if missing else ():
                writer.add(played)
                self._remarks.warn(played.conduct.isolation_warning)
                excluded.update(played.conduct.exclusions)
                progress.finish(key(played.sittings), len(played.sittings) * game.players)
        return excluded

    def _earlier(self, path: Path, fresh: bool) -> Earlier:
        if not path.exists():
            return Earlier()
        if fresh:
            return Earlier(obsolete="A fresh run was asked for")
        with store.connect(path) as database:
            meta = store.read_meta(database)
            eligibility = store.read_eligibility(database, self._entrants)
        if not meta:
            return Earlier()
        if meta["rules"] != self._meta["rules"]:
            return Earlier(obsolete="The rules changed")
        seed = self._settings.seed
        if not (meta["secret"] if seed is None else meta["seed"] == seed):
            return Earlier(obsolete="The seed changed")
        if meta["versions"] != self._meta["versions"]:
            old = ", ".join(f"{name} {number}" for name, number in meta["versions"].items())
            self._remarks.warn(f"The stored matches were played with other versions: {old}.")
        return Earlier(meta, eligibility)

    def _seatable(self, names: Sequence[str], context: str = "") -> list[str] | None:
        """The challengers among `names`, once it is known that these can make a tournament."""
        challengers = self._challengers and [name for name in self._challengers if name in names]
        try:
            schedule.check_size(names, challengers, self._rules.game.players, self._settings)
        except InputError as error:
            raise self._origin.error(f"{error}{context}") from None
        return challengers

    def _describe(self) -> dict[str, Any]:
        rules, settings = self._rules, self._settings
        config = settings.model_dump(exclude={"agents", "seed"})
        config |= {"game": rules.options, "challengers": self._challengers}
        versions = {name: version(name) for name in ("stone-arena", "numpy", "scipy")}
        versions |= {"Python": platform.python_version(), platform.system(): platform.machine()}
        same = [ENGINE, rules.options, rules.source_hashes, settings.rounds]
        return {
            "config": config,
            "rules": json.dumps(same, sort_keys=True),
            "game": rules.summary(),
            "versions": versions,
        }
