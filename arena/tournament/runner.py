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
from typing import Any, NamedTuple

import numpy as np

from arena.engine.player import Excluded, Seats
from arena.engine.seeds import derive
from arena.entrants.entrant import Entrant, Submission
from arena.entrants.isolation.remote import Cell
from arena.entrants.isolation.watchdog import Limits
from arena.entrants.loading import BadParams
from arena.entrants.trusted import seat_class
from arena.errors import InputError
from arena.text import count
from arena.tournament import chunks, schedule, store
from arena.tournament.config import Config
from arena.tournament.folder import set_aside
from arena.tournament.progress import Progress, remark
from arena.tournament.roster import find_challengers
from arena.tournament.rules import Rules
from arena.tournament.schedule import Sitting
from arena.tournament.store import Verdict
from arena.tournament.tasks import Audition, Chunk
from arena.tournament.workers import Workers

ENGINE = 1  # raised by any change that makes the same seed give other matches


class Earlier(NamedTuple):
    """What a folder holds that this run can go on from."""

    meta: dict[str, Any] = {}  # noqa: RUF012
    verdicts: dict[str, Verdict] = {}  # noqa: RUF012
    obsolete: str = ""
    """Why it holds results that must be set aside."""


def prepare(entrants: Sequence[Entrant], rules: Rules, config: Config) -> Cell:
    """Build each installed batch agent once, here.

    That checks its params. It also solves the game if any agent wants it solved, and the
    solution then travels with the game to every chunk.
    """
    seats = Seats(rules.game, config.settings.rounds, np.zeros(1, np.int64), [0])
    for entrant in entrants:
        if entrant.batched and isinstance(entrant.code, type):
            try:
                seat_class(entrant.code, entrant, seats)
            except Excluded as exclusion:
                if isinstance(exclusion.__cause__, InputError):
                    raise InputError(
                        f"{entrant.place}: {entrant.name}: {exclusion.__cause__}"
                    ) from None
    return Cell(Limits(**config.settings.limits.model_dump()), rules.parcel())


@dataclass
class Tournament:
    config: Config
    rules: Rules
    entrants: Sequence[Entrant]
    quiet: bool = False
    _said: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._settings = self.config.settings
        self._limits = self._settings.limits.model_dump_json()
        self._challengers = find_challengers(self.config, self.entrants)
        self._check_size([entrant.name for entrant in self.entrants])
        self._cell = prepare(self.entrants, self.rules, self.config)

    def play(self, folder: Path, workers: Workers, fresh: bool) -> None:
        """Nothing in `folder` changes until the tournament is known to be playable."""
        path, settings = folder / store.FILE, self._settings
        temp = workers.enter_context(tempfile.TemporaryDirectory(None, "arena-", None, True))
        self._cell = self._cell._replace(temp=temp)
        earlier = self._earlier(path, fresh)
        verdicts, logs = self._audition(workers, earlier.verdicts)
        names = [name for name, verdict in verdicts.items() if not verdict.reason]
        reasons = [f"\n  {name}: {v.reason}" for name, v in verdicts.items() if v.reason]
        self._check_size(names, "".join(["\nThese were excluded:", *reasons]))
        seed = (
            earlier.meta.get("seed", secrets.randbits(63))
            if settings.seed is None
            else settings.seed
        )
        challengers = self._challengers and [name for name in self._challengers if name in names]
        players = self.rules.game.players
        plan = schedule.plan(
            names, challengers, players, settings.max_tables, seed, earlier.meta.get("draw")
        )
        if len(plan.tables) < plan.possible:
            self._say(
                f"Playing a balanced sample of {len(plan.tables):,} of {plan.possible:,} tables "
                f"(max_tables = {settings.max_tables})."
            )
        if earlier.obsolete:
            self._say(
                f"{earlier.obsolete}, so the old results were set aside as {set_aside(folder)}."
            )
        secret = earlier.meta.get("secret", settings.seed is None)
        meta = self._meta() | {"seed": seed, "secret": secret, "draw": plan.draw}
        with store.connect(path, create=not path.exists()) as database:
            writer = store.Writer(database, meta, self.entrants, verdicts, logs, plan.tables)
            self._play_missing(writer, plan.tables, seed, workers, Path(temp))

    def _play_missing(
        self,
        writer: store.Writer,
        tables: list[schedule.Table],
        seed: int,
        workers: Workers,
        temp: Path,
    ) -> None:
        rounds, repetitions = self._settings.rounds, self._settings.repetitions
        game, stored = self.rules.game, writer.stored(repetitions)
        reused = game.players * sum(int(done.sum()) for done in stored.values())
        missing = game.players * len(tables) * repetitions - reused
        if reused:
            self._say(f"Reused {count(reused, 'stored match')}; {missing:,} to play.")
        seated = {name for table in tables for name in table}
        entrants = {entrant.name: entrant for entrant in self.entrants if entrant.name in seated}
        excluded: set[str] = set()

        def key(sittings: Sequence[Sitting]) -> str:
            return str(derive(sittings[0]))

        def tasks(progress: Progress) -> Iterator[Chunk]:
            # The whole schedule is cut, stored or not, so a resumed run has the same chunks.
            for chunk in chunks.cut(tables, entrants, game, rounds, repetitions):
                new = [
                    sitting for sitting in chunk if not stored[sitting.table][sitting.repetition]
                ]
                due = [sitting for sitting in new if excluded.isdisjoint(sitting.table)]
                if len(due) < len(new):
                    progress.finish("", (len(new) - len(due)) * game.players)
                if due:
                    present = {name: entrants[name] for s in due for name in s.table}
                    yield Chunk(present, self._cell, rounds, seed, due, progress.file(key(due)))

        with closing(Progress(missing, temp, self.quiet)) as progress:
            for played in workers.map(tasks(progress)) if missing else ():
                writer.add(played)
                self._say(played.conduct.shortfall)
                excluded.update(played.conduct.exclusions)
                progress.finish(key(played.sittings), len(played.sittings) * game.players)

    def _earlier(self, path: Path, fresh: bool) -> Earlier:
        if not path.exists():
            return Earlier()
        if fresh:
            return Earlier(obsolete="A fresh run was asked for")
        with store.connect(path) as database:
            meta, verdicts = store.read_meta(database), store.read_verdicts(database, self.entrants)
        if not meta:
            return Earlier()
        if meta["rules"] != self._meta()["rules"]:
            return Earlier(obsolete="The rules changed")
        seed = self._settings.seed
        if not (meta["secret"] if seed is None else meta["seed"] == seed):
            return Earlier(obsolete="The seed changed")
        return Earlier(meta, {name: v for name, v in verdicts.items() if v.limits == self._limits})

    def _audition(
        self, workers: Workers, known: dict[str, Verdict]
    ) -> tuple[dict[str, Verdict], dict[str, str]]:
        """Every entrant's verdict, and the logs of those newly excluded."""
        verdicts = {e.name: known.get(e.name, Verdict(self._limits, None)) for e in self.entrants}
        new = {
            e.name: e
            for e in self.entrants
            if isinstance(e.code, Submission) and e.name not in known
        }
        if len(new) > 5:
            self._say(f"Trying out {len(new)} submissions.")
        logs = {}
        auditions = (Audition({name: new[name]}, self._cell, self._settings.rounds) for name in new)
        for conduct in workers.map(auditions):
            for name, exclusion in conduct.exclusions.items():
                if isinstance(exclusion, BadParams) and new[name].place:
                    raise InputError(f"{new[name].place}: {exclusion.reason}")
                verdicts[name], logs[name] = (
                    Verdict(self._limits, exclusion.reason),
                    conduct.logs[name],
                )
            self._say(conduct.shortfall)
        return verdicts, logs

    def _check_size(self, names: Sequence[str], context: str = "") -> None:
        challengers = self._challengers and [name for name in self._challengers if name in names]
        try:
            if challengers == []:
                raise InputError("no challenger is left.")
            schedule.check_size(names, challengers, self.rules.game.players, self._settings)
        except InputError as error:
            raise self.config.origin.error(f"{error}{context}") from None

    def _say(self, line: str) -> None:
        if line and line not in self._said and not self.quiet:
            self._said.add(line)
            remark(line)

    def _meta(self) -> dict[str, Any]:
        rules, settings = self.rules, self._settings
        config = settings.model_dump(exclude={"agents", "seed"})
        config |= {"game": rules.options, "challengers": self._challengers}
        versions = {name: version(name) for name in ("stone-arena", "numpy", "scipy")}
        versions |= {"Python": platform.python_version(), platform.system(): platform.machine()}
        same = [ENGINE, config["game"], rules.source_hashes, settings.rounds]
        return {
            "config": config,
            "rules": json.dumps(same, sort_keys=True),
            "game": rules.summary(),
            "versions": versions,
        }
