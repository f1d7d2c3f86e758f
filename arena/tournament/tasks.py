"""The work that a worker is given. A task carries all that it needs, so no disk is shared."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from arena.arrays import Array
from arena.engine.fields import Fields
from arena.engine.finished import FinishedFields
from arena.engine.highlights import Highlights
from arena.engine.players.player import Player, Reply
from arena.engine.recorders import Recorder, Replays, Scores
from arena.hosting.entrant import Entrant, seed_names
from arena.matches.faults import FaultReport
from arena.matches.play import MakePlayer, play_matches, trial_matches
from arena.matches.setup import MatchSetup
from arena.matches.sitting import Sitting
from arena.sandbox.sandbox import Sandbox
from arena.store.database import pack_rounds
from arena.store.records import ChunkResult
from arena.tournament.progress import ProgressNotes

TRIAL_ROUNDS = 64


@dataclass(frozen=True)
class ChunkTask:
    """A task that plays some sittings, and returns the results in the form that is stored."""

    setup: MatchSetup
    entrants: Mapping[str, Entrant]
    sittings: Sequence[Sitting]
    progress_file: str
    packed: bool

    def __call__(self, sandbox: Sandbox) -> tuple[ChunkResult, FaultReport]:
        return self.play(sandbox, [len(self.sittings)])

    def play(
        self, sandbox: Sandbox, sizes: Sequence[int], watchers: Sequence[Recorder] = ()
    ) -> tuple[ChunkResult, FaultReport]:
        """Play the sittings, which come from chunks of these `sizes`."""
        names = seed_names(self.entrants)
        orders = [sitting.order(self.setup.seed, names) for sitting in self.sittings]
        matches = [
            m for s, order in zip(self.sittings, orders, strict=True) for m in s.matches(order)
        ]
        count, players = len(orders), len(orders[0])
        firsts = [players * i for i, sitting in enumerate(self.sittings) if not sitting.repetition]
        scores = Scores(players, len(matches), self.setup.rounds)
        # Two entrants meet at only one table, and a loss may show in only one of its seatings.
        returns = [place + 1 for place in firsts] if players == 2 else []
        replays = Replays(firsts + returns)
        chunk_of = np.repeat(range(len(sizes)), players * np.array(sizes))
        highlights = Highlights(matches, self.setup.seed, scores, {*firsts, *returns}, chunk_of)
        recorders = [*watchers, scores, ProgressNotes(self.progress_file)]
        recorders += [replays, highlights] if self.setup.stored else []
        faults = play_matches(
            self.setup,
            self.entrants,
            matches,
            recorders,
            sandbox,
            packed=self.packed,
            chunks=len(sizes),
        )

        def by_sitting(array: Array) -> Array:
            return array.T.reshape(count, players, players, *array.shape[:-2])

        order, turns = np.array(orders), np.arange(players)
        seats = (order.argsort(axis=1)[:, None] - turns[:, None]) % players  # by rotation and place
        curves = np.take_along_axis(by_sitting(scores.curve), seats[..., None], axis=2)
        flat = scores.neutralised
        packed = {
            place: pack_rounds(rounds, recorder.details[place])
            for recorder in (replays, highlights)
            for place, rounds in recorder.rounds.items()
        }
        result = ChunkResult(
            self.sittings,
            order,
            by_sitting(scores.score),
            by_sitting(scores.raw_score),
            by_sitting(scores.forfeited),
            (curves.cumsum(axis=1)[:, -1] / players).astype("<f4"),
            [None] * count if flat is None else [all(f) for f in flat.reshape(count, -1).tolist()],
            {place // players: packed.pop(place) for place in firsts if place in packed},
            {divmod(place, players): rounds for place, rounds in packed.items()},
            {name: exclusion.reason for name, exclusion in faults.exclusions.items()},
            faults.logs,
            faults.end_faults,
        )
        return result, faults


@dataclass(frozen=True)
class TrialTask:
    """A task that plays submissions in every seat against stand-ins, to find faults early."""

    setup: MatchSetup
    entrants: Mapping[str, Entrant]  # several isolated ones, or one that is trusted

    def __call__(self, sandbox: Sandbox) -> tuple[list[str], FaultReport]:
        # Trusted code is only loaded, since whoever debugs it expects to see real matches alone.
        rounds = TRIAL_ROUNDS if all(each.isolated for each in self.entrants.values()) else 0
        matches = [match for name in self.entrants for match in trial_matches(self.setup, name)]
        before = sandbox.most_processes
        faults = play_matches(self.setup, self.entrants, matches, (), sandbox, rounds, _in_turn)
        sandbox.most_processes = before  # whoever crowded the trial may not play at all
        return [*self.entrants], faults


def _in_turn(usual: MakePlayer) -> MakePlayer:
    return lambda name, seats: _AskedInTurn(usual(name, seats))


class _AskedInTurn(Player):
    """Puts the question to a player only when its reply is wanted.

    No submission then runs while another is waited for, so each is judged as if it were alone.
    """

    def __init__(self, player: Player) -> None:
        self._player = player
        self.reads_codes, self.hears_end = player.reads_codes, player.hears_end

    def observe(self, last: FinishedFields) -> None:
        self._player.observe(last)

    def answer(self, method: str, fields: Fields) -> Reply:
        self._player.submit(method, fields)
        return self._player.collect()
