"""Plays a list of matches. Tournaments and studies all come through here."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain

import numpy as np

from arena.engine.batch import Batch
from arena.engine.players.player import Player, Seats
from arena.engine.recorders import Recorder, record
from arena.engine.seeds import Match
from arena.hosting.entrant import STAND_IN, Entrant
from arena.hosting.pickled_game import blame_the_rules
from arena.hosting.state_scope import Separation
from arena.matches.batches import BatchLimits, by_crews, cut_batches, most_at_once, most_rows
from arena.matches.faults import FaultReport
from arena.matches.player_factory import PlayerFactory
from arena.matches.setup import MatchSetup
from arena.matches.sitting import Sitting
from arena.sandbox.limits import AVERAGED_ROUNDS
from arena.sandbox.sandbox import Sandbox

# Answers checked for shared state. Most shows this early, when only its owner has to start again.
CHECKED_ANSWERS = 4

MakePlayer = Callable[[str, Seats], Player]


def play_matches(
    setup: MatchSetup,
    entrants: Mapping[str, Entrant],
    matches: Sequence[Match],
    recorders: Sequence[Recorder] = (),
    sandbox: Sandbox | None = None,
    most_rounds: int | None = None,
    seat: Callable[[MakePlayer], MakePlayer] = lambda usual: usual,
    packed: bool = False,
    chunks: int = 1,
) -> FaultReport:
    """Play `matches` in this process, and leave their results in the recorders.

    A `sandbox` that outlives the call saves starting one. `most_rounds` cuts the matches short.
    `seat` lets a study put players of its own in each batch, or around the entrants' usual ones.
    If the list is `packed` for speed, a submission has to fit only half of it in its memory.
    If it joins several `chunks`, a submission gets that many times its usual rows.
    """
    with ExitStack() as stack:
        sandbox = sandbox or stack.enter_context(Sandbox())
        batches = _Batches(setup, entrants, matches, sandbox, packed, chunks)
        return batches.play(recorders, most_rounds, seat)


def trial_matches(setup: MatchSetup, name: str) -> list[Match]:
    """Return a match with the entrant in each seat, against random stand-ins."""
    players = setup.game.open().players
    return Sitting((name, *[STAND_IN] * (players - 1)), 0).matches(range(players))


class _Batches:
    """Cuts the matches into batches, and plays each until it gives a result that can stand."""

    def __init__(
        self,
        setup: MatchSetup,
        entrants: Mapping[str, Entrant],
        matches: Sequence[Match],
        sandbox: Sandbox,
        packed: bool,
        chunks: int,
    ) -> None:
        self._setup, self._entrants, self._matches = setup, entrants, matches
        self._sandbox, self._game = sandbox, setup.game.open()
        self._killed, self._chunks = set[str](), chunks
        self._packed, self._halved = packed, dict[str, int]()  # the most rows, by entrant

    def play(
        self,
        recorders: Sequence[Recorder],
        most_rounds: int | None,
        seat: Callable[[MakePlayer], MakePlayer],
    ) -> FaultReport:
        setup, whole = self._setup, FaultReport()
        waiting = [np.arange(len(self._matches))]
        while waiting:
            places = waiting.pop()
            matches = [self._matches[place] for place in places.tolist()]
            if len(parts := self._cut(matches)) > 1:
                waiting += [places[part] for part in reversed(parts)]
                continue
            factory = PlayerFactory(
                setup, self._entrants, matches, self._sandbox, self._time_alone, CHECKED_ANSWERS
            )
            with factory, blame_the_rules(setup.game.foreign):
                game, make, names = setup.game.open(), seat(factory.make_player), factory.seed_names
                batch = Batch(
                    game, setup.rounds, setup.seed, matches, make, names, setup.conditions
                )
                record(batch, recorders, places, most_rounds)
                report = factory.fault_report(batch)
            if self._stands(factory, batch):
                whole.add(report)
            else:
                waiting.append(places)
        return whole

    def _cut(self, matches: Sequence[Match]) -> list[list[int]]:
        """Return the places of the matches in each part. One part means that they fit a batch."""
        rows = Counter(chain.from_iterable(match.seating for match in matches))
        present = {key: entrant for key, entrant in self._entrants.items() if key in rows}
        limits = BatchLimits(
            most_at_once(self._game),
            {key: self._most_rows(entrant) for key, entrant in present.items()},
            {key for key, entrant in present.items() if entrant.isolated},
            self._sandbox.most_processes,
        )
        cramped = {key for key in present if rows[key] > limits.seats[key]}
        crowded = len(limits.isolated) > limits.processes
        if not (cramped or crowded or len(matches) > limits.size):
            return [[*range(len(matches))]]
        crews = by_crews(limits.isolated if crowded else (), limits.processes, self._game.players)
        seatings = [match.seating for match in matches]
        # Those who need small batches come last, so that the others keep their large ones.
        keys = [(not cramped.isdisjoint(seating), crews(seating)) for seating in seatings]
        order = sorted(range(len(matches)), key=keys.__getitem__)
        return [sorted(part) for part in cut_batches(order, seatings.__getitem__, limits)]

    def _most_rows(self, entrant: Entrant) -> int:
        known = self._sandbox.separations.get(entrant.identity, Separation())
        usual = self._chunks * most_rows(entrant, self._setup.rounds)
        return min(known.most_rows, self._halved.get(entrant.key, usual))

    def _stands(self, factory: PlayerFactory, batch: Batch) -> bool:
        """Say whether the batch counts. If not, see to it that the next attempt goes better."""
        if factory.crowded:
            self._sandbox.most_processes = len(factory.separators) // 2
            return False
        stands = True
        for name, separator in factory.separators.items():
            seated, separation = batch.seated.get(name), separator.separation
            if separator.spoilt:
                stands = False
            elif separator.host.killed and name not in self._killed:
                self._killed.add(name)  # the machine may have done it
                stands = False
            elif seated and seated.exclusion and seated.exclusion.wants == "room":
                rows, fewest = len(seated.rows.slot), self._game.players
                if separation.scope and not separation.doubted and rows > fewest:
                    fewer = separation._replace(most_rows=max(fewest, rows // 2))
                    self._sandbox.separations[self._entrants[name].identity] = fewer
                    stands = False
                elif self._packed and name not in self._halved and rows > fewest:
                    self._halved[name] = max(fewest, (rows + 1) // 2)
                    if separation.doubted:  # half as many may be able to share an import
                        del self._sandbox.separations[self._entrants[name].identity]
                    stands = False
        return stands

    def _time_alone(self, entrant: Entrant) -> None:
        """Exclude a submission that is too slow in a trial.

        A large batch pools so much time that the limit itself might take a quarter of an hour.
        """
        matches = trial_matches(self._setup, entrant.key)
        if sum(entrant.key in match.seating for match in self._matches) > len(matches):
            alone = {entrant.key: entrant}
            faults = play_matches(self._setup, alone, matches, (), self._sandbox, AVERAGED_ROUNDS)
            if (exclusion := faults.exclusions.get(entrant.key)) and exclusion.wants == "time":
                raise exclusion
