"""Plays a list of matches. Tournaments and studies all come through here."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace

from arena.engine.batch import Batch
from arena.engine.players.player import Excluded, Player, Seats, Want
from arena.engine.recorders import Recorder, record
from arena.engine.seeds import Match
from arena.entrants.entrant import Entrant, Separation, Submission
from arena.entrants.pickled_game import blame_the_rules
from arena.matches.batch_size import most_at_once, split
from arena.matches.faults import FaultReport
from arena.matches.player_factory import STAND_IN, Hosted, PlayerFactory
from arena.matches.separation import TOO_COSTLY, judge, needed
from arena.matches.setup import MatchSetup
from arena.matches.sitting import Sitting
from arena.sandbox.limits import AVERAGED_ROUNDS
from arena.sandbox.sandbox import Sandbox

MAX_BATCHES = 32  # into which the matches are split, to make room for a submission's copies

MakePlayer = Callable[[str, Seats], Player]


def play_matches(
    setup: MatchSetup,
    entrants: Mapping[str, Entrant],
    matches: Sequence[Match],
    recorders: Sequence[Recorder] = (),
    sandbox: Sandbox | None = None,
    most_rounds: int | None = None,
    seat: Callable[[MakePlayer], MakePlayer] = lambda usual: usual,
) -> FaultReport:
    """Play `matches` in this process, and leave their results in the recorders.

    If a submission's matches prove to affect each other, all are played again with those kept
    apart. A `sandbox` that outlives the call saves starting one. `most_rounds` cuts them short.
    `seat` lets a study put players of its own in each batch, or around the entrants' usual ones.
    """
    with ExitStack() as stack:
        sandbox = sandbox or stack.enter_context(Sandbox())
        attempts = _Attempts(setup, entrants, matches, sandbox)
        while (report := attempts.play(recorders, most_rounds, seat)) is None:
            pass
        return report


def trial_matches(setup: MatchSetup, name: str) -> list[Match]:
    """One in each seat, against random stand-ins."""
    players = setup.game.open().players
    return Sitting((name, *[STAND_IN] * (players - 1)), 0).matches(range(players))


class _Attempts:
    """Plays the matches, and learns from an attempt that cannot stand how to make the next."""

    def __init__(
        self,
        setup: MatchSetup,
        entrants: Mapping[str, Entrant],
        matches: Sequence[Match],
        sandbox: Sandbox,
    ) -> None:
        self._setup, self._matches, self._sandbox = setup, matches, sandbox
        self._entrants, self._batches = dict(entrants), 1
        self._most_matches = most_at_once(setup.game.open())
        self._failed_together: dict[str, Want | None] = {}
        self._killed: set[str] = set()

    def play(
        self,
        recorders: Sequence[Recorder],
        most_rounds: int | None,
        seat: Callable[[MakePlayer], MakePlayer],
    ) -> FaultReport | None:
        """None if the matches must be played again."""
        setup, whole = self._setup, FaultReport()
        size = min(self._most_matches, math.ceil(len(self._matches) / self._batches))
        isolated = {name for name, entrant in self._entrants.items() if entrant.isolated}
        for places in split(self._matches, isolated, self._sandbox.most_processes, size):
            matches, start = [self._matches[place] for place in places.tolist()], time.monotonic()
            with (
                PlayerFactory(
                    setup, self._entrants, matches, self._sandbox, self._time_alone
                ) as factory,
                blame_the_rules(setup.game.foreign),
            ):
                game, make, names = setup.game.open(), seat(factory.make_player), factory.seed_names
                batch = Batch(
                    game, setup.rounds, setup.seed, matches, make, names, setup.conditions
                )
                record(batch, recorders, places, most_rounds)
                report = factory.fault_report(batch)
            if factory.crowded:
                self._sandbox.most_processes = len(factory.hosted) // 2
                return None
            self._seconds = time.monotonic() - start
            stands = [
                self._review(name, factory.hosted.get(name), report.exclusions.get(name))
                for name in batch.seated
                if name in factory.hosted or name in report.exclusions
            ]
            if not all(stands):
                return None
            whole.add(report)
        whole.separations = {
            name: entrant.separation
            for name, entrant in self._entrants.items()
            if isinstance(entrant.code, Submission)
        }
        return whole

    def _review(self, name: str, hosted: Hosted | None, exclusion: Excluded | None) -> bool:
        """Whether the entrant's part in the batch can stand."""
        entrant = self._entrants[name]
        now = entrant.separation
        if hosted and hosted.host.killed and name not in self._killed:
            self._killed.add(name)  # the machine may have done it
            return False
        if len(self._matches) == 1:  # it has the process to itself
            return True
        if not exclusion:
            assert hosted
            return self._keep(name, judge(entrant, hosted, self._seconds, self._factory_for))
        if hosted and (apart := needed(entrant, hosted)) > now.apart:
            # What it shares may be what made it slow, large or wrong.
            self._failed_together[name] = exclusion.wants
            return self._keep(name, now._replace(apart=apart))
        if not (now.apart.copies and exclusion.wants):
            return True
        most = min(MAX_BATCHES, len(self._matches))
        copies_lack_room = exclusion.wants == "room" != self._failed_together.get(name)
        if copies_lack_room and self._batches < most:
            self._batches = min(2 * self._batches, most)
            return False
        if name in self._failed_together:
            return True
        self._batches = 1
        return self._keep(name, TOO_COSTLY)

    def _time_alone(self, entrant: Entrant) -> None:
        """Exclude one that is too slow in a trial. A large batch pools so much time that the
        limit itself might take a quarter of an hour to reach.
        """
        matches = trial_matches(self._setup, entrant.name)
        if len(self._matches) > len(matches):
            alone = {entrant.name: replace(entrant, inspected=False)}
            faults = play_matches(self._setup, alone, matches, (), self._sandbox, AVERAGED_ROUNDS)
            if (exclusion := faults.exclusions.get(entrant.name)) and exclusion.wants == "time":
                raise exclusion

    def _keep(self, name: str, separation: Separation) -> bool:
        """Returns whether the entrant has already played so."""
        before = self._entrants[name].separation
        self._entrants[name] = replace(self._entrants[name], separation=separation)
        return before.apart is separation.apart

    def _factory_for(self, entrant: Entrant) -> PlayerFactory:
        return PlayerFactory(self._setup, {entrant.name: entrant}, self._matches, self._sandbox)
