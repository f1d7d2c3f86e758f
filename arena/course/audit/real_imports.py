"""Runs each submission to see which house agents it imports, however it spells their names."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from arena.console import Console
from arena.course.audit.borrowing import agents_in
from arena.engine.players.player import Excluded, Player, Seats
from arena.engine.recorders import Recorder
from arena.games.game import Outcome
from arena.hosting.entrant import Entrant
from arena.hosting.installed import HOUSE, house_imports_of
from arena.hosting.separator import Separator
from arena.matches.play import MakePlayer, play_matches, trial_matches
from arena.matches.setup import MatchSetup
from arena.sandbox.remote import RemotePlayer
from arena.sandbox.sandbox import Sandbox
from arena.tournament.workers import Workers


def real_imports(
    setup: MatchSetup, entrants: Sequence[Entrant], workers: Workers, console: Console
) -> dict[str, list[str]]:
    """Return the house agents that each entrant imports in a whole match in every seat.

    An entrant is left out if it is not isolated, or ends before it can be asked.
    """
    tasks = [_ImportProbe(setup, {each.key: each}) for each in entrants if each.isolated]
    if not tasks:
        return {}
    console.tell("Seeing what they import.")
    workers.get_ready(submissions=True)
    found = console.counted(workers.map(tasks), len(tasks), "submission")
    # One house agent may be built on another, which the student then did not choose.
    return {
        name: agents_in(modules - house_imports_of(modules))
        for name, modules in found
        if modules is not None
    }


@dataclass(frozen=True)
class _ImportProbe:
    """One worker's task, for one entrant."""

    setup: MatchSetup
    entrants: Mapping[str, Entrant]

    def __call__(self, sandbox: Sandbox) -> tuple[str, set[str] | None]:
        (name,), watch = self.entrants, _ModuleWatch(self.setup.rounds)
        matches = trial_matches(self.setup, name)
        play_matches(self.setup, self.entrants, matches, [watch], sandbox, seat=watch.seat)
        return name, watch.modules


class _ModuleWatch(Recorder):
    """Asks for the loaded house modules after rounds 1, 2, 4, 8 and so on, and after the last."""

    def __init__(self, rounds: int) -> None:
        self._rounds = rounds
        self._separator: Separator | None = None
        self.modules: set[str] | None = None

    def seat(self, usual: MakePlayer) -> MakePlayer:
        def make(name: str, seats: Seats) -> Player:
            if isinstance(player := usual(name, seats), Separator):
                self._separator = player
            return player

        return make

    def add(self, round: int, outcome: Outcome) -> None:
        played, host = round + 1, self._separator and self._separator.host
        if isinstance(host, RemotePlayer) and (played.bit_count() == 1 or played == self._rounds):
            with suppress(Excluded):
                self.modules = {*(self.modules or ()), *host.loaded_modules(HOUSE)}
