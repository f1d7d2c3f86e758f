"""The work that a worker is given. A task carries all that it needs, so no disk is shared."""

import io
import threading
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from arena.arrays import Array, Bools, Floats, Ints
from arena.engine.batch import Batch
from arena.engine.players.player import Excluded, Player, Seats
from arena.engine.scoring import score
from arena.engine.seeds import Match
from arena.entrants.entrant import Entrant
from arena.entrants.pickled_game import blame_the_rules
from arena.matches.player_factory import Hiring
from arena.sandbox.confine import isolation_warning
from arena.sandbox.remote import SandboxSpec, Usage
from arena.sandbox.watchdog import AVERAGED_ROUNDS
from arena.tournament.progress import reporter
from arena.tournament.schedule import Sitting

STAND_IN = ""  # no entrant can have this name
# The global generators and the fork server belong to the process, which Dask may give threads.
_one_at_a_time = threading.Lock()


@dataclass
class Conduct:
    """How the entrants of one batch behaved."""

    exclusions: dict[str, Excluded] = field(default_factory=dict)
    logs: dict[str, str] = field(default_factory=dict)
    usage: dict[str, Usage] = field(default_factory=dict)
    isolation_warning: str = ""


class Played(NamedTuple):
    """A chunk's results. In rotation r, seat s holds `table[order[(r + s) % players]]`."""

    sittings: Sequence[Sitting]
    order: Ints  # (sittings, players)
    score: Floats  # (sittings, rotations, seats)
    raw_score: Floats
    forfeited: Bools
    curves: Array  # (sittings, places in the table, stretches)
    neutralised: list[bool | None]
    replays: dict[int, bytes]  # by sitting
    conduct: Conduct


@dataclass(frozen=True)
class Chunk:
    entrants: Mapping[str, Entrant]
    cell: SandboxSpec
    rounds: int
    seed: int
    sittings: Sequence[Sitting]
    progress_file: str | None = None

    def __call__(self) -> Played:
        orders = [sitting.order(self.seed) for sitting in self.sittings]
        matches = [
            m for s, order in zip(self.sittings, orders, strict=True) for m in s.matches(order)
        ]
        count, players = len(orders), len(orders[0])
        firsts = [index for index, sitting in enumerate(self.sittings) if not sitting.repetition]
        with seated(self.entrants, self.cell, self.rounds, self.seed, matches) as (batch, conduct):
            progress = reporter(self.progress_file, len(matches) / self.rounds)
            scores = score(batch, [index * players for index in firsts], progress)

        def by_sitting(array: Array) -> Array:
            return array.T.reshape(count, players, players, *array.shape[:-2])

        order, turns = np.array(orders), np.arange(players)
        seats = (order.argsort(axis=1)[:, None] - turns[:, None]) % players  # by rotation and place
        curves = np.take_along_axis(by_sitting(scores.curve), seats[..., None], axis=2)
        flat = scores.neutralised
        return Played(
            self.sittings,
            order,
            by_sitting(scores.score),
            by_sitting(scores.raw_score),
            by_sitting(scores.forfeited),
            (curves.cumsum(axis=1)[:, -1] / players).astype("<f4"),
            [None] * count if flat is None else [all(f) for f in flat.reshape(count, -1).tolist()],
            dict(zip(firsts, map(_pack, scores.replays), strict=True)),
            conduct,
        )


@dataclass(frozen=True)
class Audition:
    """A submission plays every seat against random stand-ins, so that most faults show early."""

    entrants: Mapping[str, Entrant]  # just one
    cell: SandboxSpec
    rounds: int

    def __call__(self) -> Conduct:
        ((name, entrant),) = self.entrants.items()
        players = self.cell.parcel.open().players
        matches = Sitting((name, *[STAND_IN] * (players - 1)), 0).matches(range(players))
        with seated(self.entrants, self.cell, self.rounds, 0, matches) as (batch, conduct):
            # Trusted code is only loaded: whoever debugs it expects to see real matches alone.
            for _ in islice(batch.play(), AVERAGED_ROUNDS if entrant.isolated else 0):
                if batch.seated[name].exclusion:
                    break
        return conduct


@contextmanager
def seated(
    entrants: Mapping[str, Entrant],
    cell: SandboxSpec,
    rounds: int,
    seed: int,
    matches: Sequence[Match],
    guests: Mapping[str, Callable[[Seats], Player]] | None = None,
    listener: Callable[[str], None] | None = None,
) -> Iterator[tuple[Batch, Conduct]]:
    """A batch with its players in place. The conduct is filled in when the block ends."""
    others = {STAND_IN: lambda seats: Player(), **(guests or {})}
    conduct = Conduct()
    with _one_at_a_time, Hiring(entrants, cell, seed, matches[0]) as hiring:

        def make_player(name: str, seats: Seats) -> Player:
            return others[name](seats) if name in others else hiring.make_player(name, seats)

        with blame_the_rules(cell.parcel.foreign):
            batch = Batch(cell.parcel.open(), rounds, seed, matches, make_player, listener)
            yield batch, conduct
        for name, party in batch.seated.items():
            remote = hiring.remote.get(name)
            if remote and not party.exclusion:
                try:
                    conduct.usage[name] = remote.finish()
                except Excluded as exclusion:
                    party.exclude(exclusion)
            log = [f"Forfeit in {fault}" for fault in party.faults]
            if party.exclusion:
                conduct.exclusions[name] = party.exclusion
                log.insert(0, f"Excluded: {party.exclusion.reason}\n{party.exclusion.detail}")
            if log:
                output = remote.output() if remote else ""
                log += [f"Its output:\n{output}"] if output else []
                conduct.logs[name] = "\n\n".join(part.strip() for part in log)
        conduct.isolation_warning = isolation_warning() if hiring.remote else ""


def _pack(rounds: Array) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, rounds, allow_pickle=False)
    return zlib.compress(buffer.getvalue(), 3)
