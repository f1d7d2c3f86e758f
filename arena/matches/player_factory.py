"""Turns entrants into the players of one batch, and clears up after them."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from functools import partial

from arena.engine.batch import Batch
from arena.engine.players.player import Excluded, Player, Seats
from arena.engine.seeds import Match, derive
from arena.hosting.entrant import STAND_IN, Entrant, Submission, seed_names
from arena.hosting.folders import FolderWatch, lay_out, own_folder
from arena.hosting.host import Host
from arena.hosting.print_catcher import PrintCatcher
from arena.hosting.process_turn import ProcessTurn
from arena.hosting.separator import Loaded, Separator
from arena.hosting.state_scope import Separation, StateScope
from arena.hosting.submission_player import LoadSpec
from arena.hosting.trusted import TrustedPlayer, seat_class
from arena.matches.confinement import admit
from arena.matches.faults import END_FAULT, FaultReport
from arena.matches.setup import MatchSetup
from arena.sandbox import machine
from arena.sandbox.limits import SLOW_LIBRARIES
from arena.sandbox.remote import RemotePlayer, SandboxSpec
from arena.sandbox.sandbox import Sandbox
from arena.sandbox.temp_folder import remove_folder
from arena.sandbox.watchdog import Watchdog


class PlayerFactory(ExitStack):
    """A context in which `make_player` can be given to the `Batch` of these matches."""

    def __init__(
        self,
        setup: MatchSetup,
        entrants: Mapping[str, Entrant],
        matches: Sequence[Match],
        sandbox: Sandbox | None,
        seems_slow: Callable[[Entrant], None] = lambda entrant: None,
        checked: float = math.inf,
    ) -> None:
        """Call `seems_slow` for a submission that uses its time too fast; it may exclude it.

        `checked` limits how many answers are checked for shared state. A caller that sets it must
        play the batch again if a `Separator` is `spoilt`.
        """
        super().__init__()
        self._seems_slow, self._checked = seems_slow, checked
        self._setup, self._entrants, self._first = setup, entrants, matches[0]
        self._matches = matches
        self._given_sandbox = sandbox
        self._watchdog = Watchdog()
        self._turn: ProcessTurn | None = None
        self.separators: dict[str, Separator] = {}
        self.seed_names = seed_names(entrants)

    def __enter__(self) -> "PlayerFactory":
        entrants = self._entrants.values()
        self._sandbox = self._given_sandbox or self.enter_context(Sandbox())
        if isolated := [entrant for entrant in entrants if entrant.isolated]:
            admit(isolated, self._setup, self._sandbox)
            room_mb = machine.room_mb() / self._sandbox.shared_by
            self._watchdog = self.enter_context(Watchdog(room_mb, len(self._first.seating)))
        if unconfined := [each for each in entrants if not (each.isolated or each.house)]:
            seed = derive("globals", self._setup.seed, self._first[:2])
            submissions = any(isinstance(each.code, Submission) for each in unconfined)
            self._turn = self.enter_context(ProcessTurn(seed, submissions))
        return self

    @property
    def crowded(self) -> bool:
        """Whether the submissions' processes took too much memory together, and were ended."""
        return self._watchdog.crowded

    def paused(self) -> AbstractContextManager[None]:
        """Return a context that lets other batches run while this one waits for outside input."""
        return self._turn.given_up() if self._turn else nullcontext()

    def make_player(self, name: str, seats: Seats) -> Player:
        if name == STAND_IN:
            return Player()
        entrant = self._entrants[name]
        seats = seats._replace(in_step=self._setup.in_step, layout=self._setup.game.layout)
        make = partial(self._player_for, entrant, seats)
        return PrintCatcher(make) if self._setup.keeps_prints and not entrant.isolated else make()

    def _player_for(self, entrant: Entrant, seats: Seats) -> Player:
        if not isinstance(entrant.code, Submission):
            return seat_class(entrant.code, entrant.params, seats)
        if self.crowded:
            raise Excluded("the machine has too little memory for so many submissions")
        if entrant.code.problem:
            raise Excluded(entrant.code.problem)
        load = partial(self._load, entrant, entrant.code, seats)
        known = self._sandbox.separations.get(entrant.identity, Separation())
        separator = self.separators[entrant.key] = Separator(
            load, seats, known, self._checked, self
        )
        self.callback(self._remember, entrant, separator)
        separator.start()
        return separator

    def _remember(self, entrant: Entrant, separator: Separator) -> None:
        """Note how the entrant's matches were kept apart, so later batches need not find out."""
        if separator.separation.scope:
            self._sandbox.separations[entrant.identity] = separator.separation

    def fault_report(self, batch: Batch) -> FaultReport:
        """Finish the submissions, and report on all entrants. Call it once the batch has ended."""
        report = FaultReport()
        for name in self.separators.keys() - batch.seated.keys():  # such as a study's own copies
            with suppress(Excluded):
                self.separators[name].finish()
        for name, seated in batch.seated.items():
            separator = self.separators.get(name)
            if separator and not seated.exclusion:
                try:
                    if usage := separator.finish():
                        report.usage[name] = usage
                except Excluded as exclusion:
                    batch.exclude(seated, exclusion)
            log = [*map(self._forfeit_log, seated.faults, seated.faulty_matches)]
            if seated.exclusion:
                report.exclusions[name] = seated.exclusion
                log.insert(0, f"Excluded: {seated.exclusion.reason}\n{seated.exclusion.detail}")
            if log:
                shown = self._setup.keeps_prints and not seated.exclusion
                output = separator.output() if separator and not shown else ""
                log += [f"Its output:\n{output}"] if output else []
                report.logs[name] = "\n\n".join(part.strip() for part in log)
            if seated.end_fault:
                report.end_faults[name] = f"{END_FAULT}{seated.end_fault}".strip()
            if separator:
                report.separations[name] = separator.separation
                if log:
                    self._sandbox.require_disk_space(report.logs[name])
                elif separator.separation.scope is StateScope.FILES or separator.wrote_files:
                    self._sandbox.require_disk_space("")
        return report

    def _forfeit_log(self, fault: str, match: int) -> str:
        line, _, detail = fault.partition("\n")
        if self._setup.stored:
            line += f"\nTo see this match, give arena replay: --match {self._matches[match].id}"
        return f"Forfeit in {line}\n{detail}"

    def _load(
        self,
        entrant: Entrant,
        code: Submission,
        seats: Seats,
        scope: StateScope,
        cleanup: ExitStack,
    ) -> Loaded:
        setup, rows = self._setup, len(seats.seeds)
        # A debugger wants the real files.
        own = None if entrant.isolated or scope is StateScope.FILES else own_folder(code)
        root = own or self._sandbox.scratch_folder()
        if not own:
            cleanup.callback(remove_folder, root)
        can_split = rows > seats.game.players
        host: Host = TrustedPlayer(setup.limits.memory_mb if can_split else math.inf)
        folders = [own] if own else lay_out(code, root, scope, rows, setup.limits.memory_mb)
        if entrant.isolated:
            seems_slow = partial(self._seems_slow, entrant)
            slow = not SLOW_LIBRARIES.isdisjoint(code.imported)
            spec = SandboxSpec(
                setup.limits, setup.game, seems_slow, setup.keeps_prints, slow, setup.imports
            )
            host = RemotePlayer(spec, root, self._sandbox, self._watchdog, cleanup)
        load = LoadSpec(
            folders=folders,
            main=code.main,
            has_helpers=len(code.files) > 1,
            class_name=code.class_name,
            params=entrant.params,
            scope=scope,
            seeds=seats.seeds,
            in_step=seats.in_step,
        )
        return Loaded(host, load, FolderWatch(root, code, is_scratch=not own))
