"""Turns entrants into the players of one batch, and clears up after them."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext

from arena.engine.batch import Batch
from arena.engine.players.player import Excluded, Player, Seats
from arena.engine.seeds import Match, derive
from arena.entrants.entrant import Entrant, Submission
from arena.matches.faults import FaultReport
from arena.matches.process_turn import ProcessTurn
from arena.matches.setup import MatchSetup
from arena.matches.trusted import TrustedPlayer, seat_class
from arena.sandbox.confine import isolation_warning
from arena.sandbox.remote import RemotePlayer, SandboxSpec
from arena.sandbox.sandbox import Sandbox
from arena.sandbox.watchdog import Watchdog

STAND_IN = ""  # seats a random player; no entrant can have this name


class PlayerFactory(ExitStack):
    """A context in which `make_player` can be given to the `Batch` of these matches."""

    def __init__(
        self,
        setup: MatchSetup,
        entrants: Mapping[str, Entrant],
        matches: Sequence[Match],
        sandbox: Sandbox | None,
    ) -> None:
        super().__init__()
        self._setup, self._entrants, self._first = setup, entrants, matches[0]
        self._sandbox = sandbox
        self._remote: dict[str, RemotePlayer] = {}
        self._turn: ProcessTurn | None = None
        self.seed_names = {name: e.seed_name for name, e in entrants.items() if e.seed_name}

    def __enter__(self) -> "PlayerFactory":
        entrants = self._entrants.values()
        if any(entrant.isolated for entrant in entrants):
            self._sandbox = self._sandbox or self.enter_context(Sandbox())
            self._watchdog = self.enter_context(Watchdog())
        if not all(entrant.isolated or entrant.house for entrant in entrants):
            seed = derive("globals", self._setup.seed, self._first[:2])
            self._turn = self.enter_context(ProcessTurn(seed))
        return self

    def paused(self) -> AbstractContextManager[None]:
        """For a batch that waits for someone outside."""
        return self._turn.given_up() if self._turn else nullcontext()

    def make_player(self, name: str, seats: Seats) -> Player:
        if name == STAND_IN:
            return Player()
        entrant, setup = self._entrants[name], self._setup
        if not isinstance(entrant.code, Submission):
            return seat_class(entrant.code, entrant.params, seats)
        if entrant.code.problem:
            raise Excluded(entrant.code.problem)
        if not entrant.isolated:
            return TrustedPlayer(entrant, entrant.code, seats, self)
        assert self._sandbox
        spec = SandboxSpec(setup.limits, setup.game, entrant.inspected)
        player = self._remote[name] = RemotePlayer(spec, self._sandbox, self._watchdog, self)
        import_seed = derive("import", setup.seed, entrant.seed_name or name)
        player.start(entrant.code, entrant.params, seats, import_seed)
        return player

    def fault_report(self, batch: Batch) -> FaultReport:
        """Once the batch has ended."""
        report = FaultReport(isolation_warning=isolation_warning() if self._remote else "")
        for name, seated in batch.seated.items():
            remote = self._remote.get(name)
            if remote and not seated.exclusion:
                try:
                    report.usage[name] = remote.finish()
                except Excluded as exclusion:
                    batch.exclude(seated, exclusion)
            log = [f"Forfeit in {fault}" for fault in seated.faults]
            if seated.exclusion:
                report.exclusions[name] = seated.exclusion
                log.insert(0, f"Excluded: {seated.exclusion.reason}\n{seated.exclusion.detail}")
            if log:
                output = remote.output() if remote else ""
                log += [f"Its output:\n{output}"] if output else []
                report.logs[name] = "\n\n".join(part.strip() for part in log)
        return report
