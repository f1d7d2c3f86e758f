"""Cursor entrants into the players of one batch, and clears up after them."""

import random
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

from arena.engine.players.player import Excluded, Player, Seats
from arena.engine.seeds import Match, derive
from arena.entrants.entrant import Entrant, Submission
from arena.matches.trusted import TrustedPlayer, seat_class
from arena.sandbox.remote import RemotePlayer, SandboxSpec
from arena.sandbox.watchdog import Watchdog


@dataclass
class Hiring:
    """A context in which `make_player` can be given to a `Batch`."""

    entrants: Mapping[str, Entrant]
    cell: SandboxSpec
    seed: int
    first: Match
    """Of the batch: in this process, the global generators are seeded once for it."""

    def __enter__(self) -> "Hiring":
        self.remote: dict[str, RemotePlayer] = {}
        self._cleanup = ExitStack()
        self._watchdog = Watchdog()
        if any(entrant.isolated for entrant in self.entrants.values()):
            self._cleanup.enter_context(self._watchdog)
        self._cleanup.callback(random.setstate, random.getstate())
        self._cleanup.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        random.seed(seed := derive("globals", self.seed, self.first))
        np.random.seed(seed % 2**32)  # noqa: NPY002
        return self

    def __exit__(self, *error: object) -> None:
        self._cleanup.close()

    def make_player(self, name: str, seats: Seats) -> Player:
        entrant = self.entrants[name]
        if not isinstance(entrant.code, Submission):
            return seat_class(entrant.code, entrant, seats)
        if entrant.code.problem:
            raise Excluded(entrant.code.problem)
        if not entrant.isolated:
            return TrustedPlayer(entrant, entrant.code, seats, self._cleanup)
        player = self.remote[name] = RemotePlayer(self.cell, self._watchdog, self._cleanup)
        player.start(entrant.code, entrant.params, seats, derive("import", self.seed, name))
        return player
