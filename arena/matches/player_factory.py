"""Turns entrants into the players of one batch, and clears up after them."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass
from functools import partial

from arena.engine.batch import Batch
from arena.engine.players.player import Excluded, Player, Seats
from arena.engine.seeds import Match, derive
from arena.entrants.entrant import Apart, Entrant, Submission
from arena.entrants.folders import FolderWatch, lay_out, own_folder
from arena.entrants.submission_player import LoadSpec
from arena.matches.faults import FaultReport
from arena.matches.print_catcher import PrintCatcher
from arena.matches.process_turn import ProcessTurn
from arena.matches.setup import MatchSetup
from arena.matches.trusted import TrustedPlayer, seat_class
from arena.matches.witness import Witness
from arena.sandbox import machine
from arena.sandbox.confine import isolation_warning
from arena.sandbox.host import Host
from arena.sandbox.remote import RemotePlayer, SandboxSpec
from arena.sandbox.sandbox import Sandbox
from arena.sandbox.temp_folder import remove_folder
from arena.sandbox.watchdog import Watchdog

STAND_IN = ""  # seats a random player; no entrant can have this name


@dataclass
class Hosted:
    """What a batch showed of one submission."""

    host: Host
    witness: Witness
    wrote_files: bool = False


class PlayerFactory(ExitStack):
    """A context in which `make_player` can be given to the `Batch` of these matches."""

    copies_draw_alike = False
    """Whether each copy's import gets the luck that a shared import would."""

    def __init__(
        self,
        setup: MatchSetup,
        entrants: Mapping[str, Entrant],
        matches: Sequence[Match],
        sandbox: Sandbox | None,
        seems_slow: Callable[[Entrant], None] = lambda entrant: None,
    ) -> None:
        """`seems_slow` hears of a submission that is ahead of its time, and may exclude it."""
        super().__init__()
        self._seems_slow = seems_slow
        self._setup, self._entrants, self._first = setup, entrants, matches[0]
        self._matches = matches
        self._given_sandbox = sandbox
        self._watchdog = Watchdog()
        self._turn: ProcessTurn | None = None
        self._folders: dict[str, FolderWatch] = {}
        self.hosted: dict[str, Hosted] = {}
        self.seed_names = {name: e.seed_name for name, e in entrants.items() if e.seed_name}

    def __enter__(self) -> "PlayerFactory":
        entrants = self._entrants.values()
        self._sandbox = self._given_sandbox or self.enter_context(Sandbox())
        if any(entrant.isolated for entrant in entrants):
            room_mb = machine.room_mb() / self._sandbox.shared_by
            self._watchdog = self.enter_context(Watchdog(room_mb, len(self._first.seating)))
        if unconfined := [each for each in entrants if not (each.isolated or each.house)]:
            seed = derive("globals", self._setup.seed, self._first[:2])
            submissions = any(isinstance(each.code, Submission) for each in unconfined)
            self._turn = self.enter_context(ProcessTurn(seed, submissions))
        return self

    @property
    def crowded(self) -> bool:
        """Whether its processes took too much memory together, and were ended."""
        return self._watchdog.crowded

    def paused(self) -> AbstractContextManager[None]:
        """For a batch that waits for someone outside."""
        return self._turn.given_up() if self._turn else nullcontext()

    def make_player(self, name: str, seats: Seats) -> Player:
        if name == STAND_IN:
            return Player()
        entrant = self._entrants[name]
        make = partial(self._player_for, entrant, seats._replace(in_step=self._setup.in_step))
        return PrintCatcher(make) if self._setup.keeps_prints and not entrant.isolated else make()

    def _player_for(self, entrant: Entrant, seats: Seats) -> Player:
        if not isinstance(entrant.code, Submission):
            return seat_class(entrant.code, entrant.params, seats)
        if self.crowded:
            raise Excluded("the machine has too little memory for so many submissions")
        if entrant.code.problem:
            raise Excluded(entrant.code.problem)
        return self._host(entrant, entrant.code, seats)

    def fault_report(self, batch: Batch) -> FaultReport:
        """Once the batch has ended."""
        report = FaultReport()
        for name, seated in batch.seated.items():
            hosted = self.hosted.get(name)
            if hosted and not seated.exclusion:
                try:
                    if usage := hosted.host.finish():
                        report.usage[name] = usage
                except Excluded as exclusion:
                    batch.exclude(seated, exclusion)
            log = [*map(self._forfeit_log, seated.faults, seated.faulty_matches)]
            if seated.exclusion:
                report.exclusions[name] = seated.exclusion
                log.insert(0, f"Excluded: {seated.exclusion.reason}\n{seated.exclusion.detail}")
            if log:
                shown = self._setup.keeps_prints and not seated.exclusion
                output = hosted.host.output() if hosted and not shown else ""
                log += [f"Its output:\n{output}"] if output else []
                report.logs[name] = "\n\n".join(part.strip() for part in log)
            if hosted:
                hosted.wrote_files = name in self._folders and self._folders[name].written
                if log or hosted.wrote_files:
                    self._sandbox.require_disk_space(report.logs.get(name, ""))
        if any(self._entrants[name].isolated for name in self.hosted):
            report.isolation_warning = isolation_warning()
        return report

    def _forfeit_log(self, fault: str, match: int) -> str:
        line, _, detail = fault.partition("\n")
        if self._setup.stored:
            line += f"\nTo see this match, give arena replay: --match {self._matches[match].id}"
        return f"Forfeit in {line}\n{detail}"

    def _host(self, entrant: Entrant, code: Submission, seats: Seats) -> Player:
        setup, name, apart = self._setup, entrant.name, entrant.separation.apart
        # A debugger wants the real files.
        own = None if entrant.isolated or apart is Apart.FILES else own_folder(code)
        root = own or self._sandbox.scratch_folder()
        if not own:
            self.callback(remove_folder, root)
        rows, memory_mb = len(seats.seeds), setup.limits.memory_mb
        folders = [own] if own else lay_out(code, root, apart, rows, memory_mb)
        if apart < Apart.FILES:
            self._folders[name] = FolderWatch(root, code, ours=not own)
        host: Host = TrustedPlayer(memory_mb)
        if entrant.isolated:
            seems_slow = partial(self._seems_slow, entrant)
            spec = SandboxSpec(setup.limits, setup.game, seems_slow, setup.keeps_prints)
            host = RemotePlayer(spec, root, self._sandbox, self._watchdog, self)
        hosted = self.hosted[name] = Hosted(host, Witness(host, seats))
        seed = derive("import", setup.seed, entrant.seed_name or name)
        load = LoadSpec(
            folders=folders,
            main=code.main,
            has_helpers=len(code.files) > 1,
            class_name=code.class_name,
            params=entrant.params,
            apart=apart,
            import_seed=None if apart.copies and not self.copies_draw_alike else seed,
            seeds=seats.seeds,
            in_step=seats.in_step,
        )
        host.start(load, seats)
        hosted.witness.hears_end = host.hears_end
        return hosted.witness
