"""Loads a submission once, or once for each match, and answers with it.

The same player runs in a submission's own process and under `--trust`.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from arena.agent import BatchAgent
from arena.engine.fields import Fields
from arena.engine.finished import FinishedFields
from arena.engine.players.batch_agent import BatchPlayer
from arena.engine.players.plain import Cursor, PlainPlayer, build_agent, hears_end
from arena.engine.players.plain_views import GameInfo
from arena.engine.players.player import Excluded, Player, Reply, Seats
from arena.engine.seeds import derive
from arena.hosting.agent_copy import OwnFolder, OwnModules
from arena.hosting.cached_values import CachedValues
from arena.hosting.global_random import Draws, MatchGenerators
from arena.hosting.library_variables import LibraryVariables, OwnVariables
from arena.hosting.loading import load_agent
from arena.hosting.row_by_row import RowByRow, SeatedRow
from arena.hosting.state_scope import StateScope, StateShared
from arena.hosting.state_watch import StateWatch


class LoadSpec(NamedTuple):
    """What to load, and from where."""

    folders: Sequence[Path]
    """The submission's folder, or a folder for each row if the rows' files are kept apart."""
    main: str
    has_helpers: bool
    class_name: str | None
    params: Mapping[str, Any]
    scope: StateScope
    seeds: list[int]
    in_step: bool


def prepare_for_forks() -> None:
    """Do here what each forked process would otherwise do before it loads its submission."""
    LibraryVariables.prepare()


class SubmissionPlayer(Player):
    """A player that imports a submission and answers with its agent.

    Call `load`, then `seat_batch` or `seat_plain`. It answers only inside its `with` block. While
    its matches share an import, any of its methods may raise `StateShared`.
    """

    def __init__(self, spec: LoadSpec, home: Path | None) -> None:
        self._spec, self.cursor = spec, Cursor(spec.in_step)
        self._folder = OwnFolder((spec.folders[0] / spec.main).parent, home)
        self._shares = spec.scope is StateScope.INSTANCE
        self._libraries = LibraryVariables()
        self._imports = [_Import(spec, 0, self._libraries)]
        self._generators = MatchGenerators(
            spec.seeds, self._is_authors, lambda: self.cursor.row, self.cursor.generator
        )
        self._watch: StateWatch | None = None
        self.batched = self.hears_end = False

    def __enter__(self) -> None:
        self._entered = ExitStack()
        self._entered.enter_context(self._folder)
        self._entered.enter_context(self._generators)
        if self._shares:
            self._entered.enter_context(self._imports[0])

    def __exit__(self, *error: object) -> None:
        self._entered.close()

    def load(self, loaded_copy: Callable[[], None]) -> None:
        """Import the submission. If each match has an import, call `loaded_copy` after each."""
        spec, first = self._spec, self._imports[0]
        cached = CachedValues(first.modules.is_authors)
        with nullcontext() if self._shares else first:
            with cached.noticing_caches() if self._shares else nullcontext():
                drew = first.run()
            watch = StateWatch(first.cls, first.modules.modules)
            self._libraries.narrow(watch.names.mentioned, first.libraries())
        self.batched = issubclass(first.cls, BatchAgent)
        self.hears_end = not self.batched and hears_end(first.cls)
        if not self._shares:
            loaded_copy()
            for row in range(1, len(spec.seeds)):
                self._import_again(row)
                loaded_copy()
        elif len(spec.seeds) > 1:
            if drew:
                raise StateShared(StateScope.MODULES, "draws at random on import")
            if self.batched:
                self._generators.draws = Draws()
            else:
                self._begin_to_watch(watch, cached)

    def seat_batch(self, seats: Seats) -> None:
        def seat_row(row: int, alone: Seats) -> SeatedRow:
            with (own := self._imports[row]):
                return SeatedRow(own, BatchPlayer(own.cls, self._spec.params, alone))

        self._player: Player = (
            BatchPlayer(self._imports[0].cls, self._spec.params, seats)
            if self._shares
            else RowByRow(seat_row, seats, self.cursor)
        )

    def seat_plain(self, info: GameInfo, rounds: int) -> None:
        try:
            player = PlainPlayer(self._build, info, rounds, len(self._spec.seeds), self.cursor)
        except Excluded:
            self.look()  # sharing may be the cause
            raise
        self._player = player
        if self._watch:
            player.around_turns = self._watch.after_each

    def observe(self, last: FinishedFields) -> None:
        self._player.observe(last)

    def answer(self, method: str, fields: Fields) -> Reply:
        try:
            reply = self._player.answer(method, fields)
        except Excluded:
            self.look()  # sharing may be the cause
            raise
        if self._watch and reply.faults:  # a turn that raised may have been the last
            self._watch.look_quickly()
        return reply

    @property
    def sees_all_at_once(self) -> bool:
        """Whether a change to any shared data would be noticed in the turn that makes it."""
        return not self._watch or self._watch.sees_all_at_once

    def look(self) -> None:
        """Raise `StateShared` if anything that the submission's matches share has changed."""
        # One instance of a BatchAgent plays all matches, so only their luck is theirs alone.
        if self.batched and self._generators.draws and self._generators.draws.happened:
            raise StateShared(
                StateScope.MODULES, "is a BatchAgent that draws its own random numbers"
            )
        if not self._watch:
            return
        self._watch.look()
        modules = self._imports[0].modules
        modules.note_imports()
        for name in [*modules.modules][self._modules_at_first :]:
            raise StateShared(StateScope.MODULES, f"imports {name} only while it plays")
        for each in self._libraries.added():
            if each.label not in self._added_at_first:
                raise StateShared(StateScope.MODULES, f"changes {each.label}")

    def _is_authors(self, frame: Any) -> bool:
        row = self.cursor.row if self._spec.scope is StateScope.FILES else 0
        return self._imports[row].modules.is_authors(frame)

    def _import_again(self, row: int) -> None:
        self._imports.append(own := _Import(self._spec, row, self._libraries))
        try:
            with own:
                own.run()
        except Excluded as exclusion:  # it worked once, so something has run out
            raise exclusion.for_want_of("room") from None

    def _begin_to_watch(self, watch: StateWatch, cached: CachedValues) -> None:
        cached.hand_to(watch)
        added = [*self._libraries.added()]
        for each in added:
            watch.add(each.label, each.value)
            watch.add_library_variables(each.owner.variables)
        self._watch, self._added_at_first = watch, {each.label for each in added}
        self._modules_at_first = len(self._imports[0].modules.modules)
        watch.look_quickly()

    def _build(self, row: int) -> Any:
        params, rng = self._spec.params, self.cursor.generator(self._spec.seeds[row])
        if not self._shares:
            with (own := self._imports[row]):
                return _AgentInImport(build_agent(own.cls, params, rng), own)
        agent = build_agent(self._imports[0].cls, params, rng)
        if self._watch:
            self._watch.look_quickly()
        return agent


class _Import:
    """One import of the submission. As a context, it swaps in its modules, variables and folder."""

    cls: Any

    def __init__(self, spec: LoadSpec, row: int, libraries: LibraryVariables) -> None:
        own_files = spec.scope is StateScope.FILES
        self._spec, self._row, self._root = spec, row, spec.folders[row if own_files else 0]
        self.modules = OwnModules(self._root, spec.main, spec.has_helpers)
        self._parts: list[AbstractContextManager[None]] = [self.modules, OwnVariables(libraries)]
        if own_files:
            self._parts.append(OwnFolder((self._root / spec.main).parent, self._root))

    def __enter__(self) -> None:
        for part in self._parts:
            part.__enter__()

    def __exit__(self, *error: object) -> None:
        for part in self._parts:
            part.__exit__(None, None, None)

    def run(self) -> bool:
        """Run the submission's code, and return whether that drew on its match's luck."""
        spec = self._spec
        seed = derive("import", spec.seeds[self._row])
        generators = MatchGenerators([seed], self.modules.is_authors)
        generators.draws = draws = Draws()
        with generators:
            self.cls = load_agent(self._root / spec.main, spec.class_name, spec.params)
        self.modules.note_imports()
        return draws.happened

    def libraries(self) -> list[ModuleType]:
        """List the library modules that the submission's modules have imported at their top."""
        own = self.modules.modules.values()
        values = [value for module in own for value in getattr(module, "__dict__", {}).values()]
        return [value for value in values if type(value) is ModuleType and value not in own]


class _AgentInImport:
    """Takes an agent's place, and enters that agent's own import for each of its turns."""

    def __init__(self, agent: Any, own: _Import) -> None:
        self._agent, self._own = agent, own

    def act(self, view: Any) -> Any:
        with self._own:
            return self._agent.act(view)

    def __getattr__(self, method: str) -> Callable[[Any], Any]:
        def turn(view: Any) -> Any:
            with self._own:
                return getattr(self._agent, method)(view)

        return turn
