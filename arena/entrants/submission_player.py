"""Loads a submission once, or once for each match, and answers with it.

The same player runs in a submission's own process and under `--trust`.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from arena.agent import BatchAgent
from arena.engine.fields import Fields
from arena.engine.finished import FinishedFields
from arena.engine.players.batch_agent import BatchPlayer
from arena.engine.players.plain import Cursor, PlainPlayer, build_agent, hears_end
from arena.engine.players.plain_views import GameInfo
from arena.engine.players.player import Excluded, Player, Reply, Seats
from arena.engine.seeds import derive
from arena.entrants.agent_copy import OwnFolder, OwnModules
from arena.entrants.entrant import Apart
from arena.entrants.global_random import MatchGenerators
from arena.entrants.loading import load_agent
from arena.entrants.state_watch import StateWatch

STRIDE = 7919  # a prime, by which the watched row moves on


class LoadSpec(NamedTuple):
    """What to load, and from where."""

    folders: Sequence[Path]
    """Where its files are: one folder, or one for each row if they are kept apart."""
    main: str
    has_helpers: bool
    class_name: str | None
    params: Mapping[str, Any]
    apart: Apart
    import_seed: int | None
    """For what its import draws. Without one, each copy's comes from its match."""
    seeds: list[int]
    in_step: bool


class SubmissionPlayer(Player):
    """Call `load`, then `seat_batch` or `seat_plain`. It answers only while it is entered."""

    def __init__(self, spec: LoadSpec, home: Path | None) -> None:
        self._spec, self.cursor = spec, Cursor(spec.in_step)
        self._folder = OwnFolder((spec.folders[0] / spec.main).parent, home)
        self._generators = MatchGenerators(
            spec.seeds, lambda: self.cursor.row, self.cursor.generator
        )
        has_helpers = spec.has_helpers and not spec.apart.copies
        self._shared = OwnModules(spec.folders[0], spec.main, has_helpers)
        self._copies: list[_Copy] = []
        self._watch: StateWatch | None = None
        self._questions = 0
        self.batched = self.drew_on_import = False

    def __enter__(self) -> None:
        self._entered = ExitStack()
        for part in (self._folder, self._generators, self._shared):
            self._entered.enter_context(part)

    def __exit__(self, *error: object) -> None:
        self._entered.close()

    def load(self, loaded_copy: Callable[[], None]) -> None:
        """Import it. Where its matches are kept apart, `loaded_copy` is called after each copy."""
        spec = self._spec
        if not spec.apart.copies:
            self._import(_Copy(nullcontext(), nullcontext()), 0, spec.import_seed or 0)
            self._shared.note_imports()
            self._imported = len(self._shared.modules)
            if spec.apart is Apart.NO and not self.batched:
                self._watch = StateWatch(self._shared.modules)
            return
        for row, seed in enumerate(spec.seeds):
            start, place = time.perf_counter(), row if spec.apart is Apart.FILES else 0
            root = spec.folders[place]
            folder = (
                OwnFolder((root / spec.main).parent, root) if spec.apart is Apart.FILES else None
            )
            copy = _Copy(OwnModules(root, spec.main, spec.has_helpers), folder or nullcontext())
            try:
                self._import(copy, place, spec.import_seed or derive("import", seed))
            except Excluded as exclusion:
                raise exclusion.for_want_of("room") if row else exclusion from None
            copy.seconds = time.perf_counter() - start if row else 0.0
            loaded_copy()

    def seat_batch(self, seats: Seats) -> None:
        self._player: Player = BatchPlayer(self._copies[0].cls, self._spec.params, seats)

    def seat_plain(self, info: GameInfo, rounds: int) -> None:
        self._player = self._plain = PlainPlayer(
            self._build, info, rounds, len(self._spec.seeds), self.cursor
        )

    def observe(self, last: FinishedFields) -> None:
        self._player.observe(last)

    def answer(self, method: str, fields: Fields) -> Reply:
        if self._watch and self._watch.due:
            return self._answer_watched(self._watch, method, fields)
        return self._player.answer(method, fields)

    @property
    def copy_seconds(self) -> float:
        """What a copy has taken, on average. The first import, with its libraries, is free."""
        copies = self._copies[1:] or self._copies
        return sum(copy.seconds for copy in copies) / len(copies)

    @property
    def seen_changing(self) -> bool:
        return bool(self._watch and self._watch.changed)

    def shares_state(self) -> bool:
        """Whether state that all its matches can reach has changed by now."""
        if self._watch:
            self._shared.note_imports()
            self._watch.changed |= len(self._shared.modules) > self._imported
            self._watch.look()
        return self.seen_changing

    def _import(self, copy: "_Copy", place: int, seed: int) -> None:
        spec, generators = self._spec, MatchGenerators([seed])
        with generators, copy.folder, copy.modules:
            copy.cls = load_agent(spec.folders[place] / spec.main, spec.class_name, spec.params)
        self._copies.append(copy)
        self.batched = issubclass(copy.cls, BatchAgent)
        self.hears_end = not self.batched and hears_end(copy.cls)
        self.drew_on_import = generators.used

    def _build(self, row: int) -> Any:
        spec = self._spec
        rng = self.cursor.generator(spec.seeds[row])
        if not spec.apart.copies:
            agent = build_agent(self._copies[0].cls, spec.params, rng)
            if self._watch and not row:
                self._watch.look()
            return agent
        copy, start = self._copies[row], time.perf_counter()
        with copy.folder, copy.modules:
            copy.agent = build_agent(copy.cls, spec.params, rng)
        copy.seconds += time.perf_counter() - start
        return copy

    def _answer_watched(self, watch: StateWatch, method: str, fields: Fields) -> Reply:
        """Look just after one row's turn: a switch that every match flips may end as it began."""
        agents, self._questions = self._plain.agents, self._questions + 1
        row = self._questions * STRIDE % len(agents)
        agents[row] = watched = _Watched(agents[row], watch)
        try:
            return self._player.answer(method, fields)
        finally:
            agents[row] = watched.agent


class _StandIn:
    """Takes an agent's place in a `PlainPlayer`, to do something around each of its turns."""

    agent: Any

    def turn(self, method: str, view: Any) -> Any:
        raise NotImplementedError

    def act(self, view: Any) -> Any:
        return self.turn("act", view)

    def __getattr__(self, method: str) -> Callable[[Any], Any]:
        return lambda view: self.turn(method, view)


class _Copy(_StandIn):
    """One import of the submission, which is current during its agent's turns."""

    cls: Any

    def __init__(
        self, modules: AbstractContextManager[None], folder: AbstractContextManager[None]
    ) -> None:
        self.modules, self.folder, self.seconds = modules, folder, 0.0

    def turn(self, method: str, view: Any) -> Any:
        with self.folder, self.modules:
            start = time.perf_counter()
            answer = getattr(self.agent, method)(view)
            self.seconds += time.perf_counter() - start
            return answer


class _Watched(_StandIn):
    """An agent after whose turn the shared state is looked at."""

    def __init__(self, agent: Any, watch: StateWatch) -> None:
        self.agent, self._watch = agent, watch

    def turn(self, method: str, view: Any) -> Any:
        try:
            return getattr(self.agent, method)(view)
        finally:
            self._watch.look()
