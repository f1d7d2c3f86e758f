"""Players that run in this process: installed classes, and submissions under `--trust`."""

from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial
from typing import Any

import psutil

from arena.agent import Agent, BatchAgent
from arena.engine.fields import Fields
from arena.engine.finished import FinishedFields
from arena.engine.players.batch_agent import BatchPlayer
from arena.engine.players.plain import Cursor, PlainPlayer, build_agent, hears_end
from arena.engine.players.plain_views import GameInfo
from arena.engine.players.player import Excluded, Player, Reply, Seats
from arena.hosting.host import Host
from arena.hosting.submission_player import LoadSpec, SubmissionPlayer
from arena.solvers import equilibrium


def seat_class(
    cls: type[Agent] | type[BatchAgent], params: Mapping[str, Any], seats: Seats
) -> Player:
    if issubclass(cls, BatchAgent):
        return BatchPlayer(cls, params, seats)

    def build(row: int) -> Agent:
        return build_agent(cls, params, cursor.generator(seats.seeds[row]))

    cursor = Cursor(seats.in_step)
    player = PlainPlayer(build, _game_info(seats), seats.rounds, len(seats.seeds), cursor)
    player.hears_end = hears_end(cls)
    return player


def _game_info(seats: Seats) -> GameInfo:
    return GameInfo.of(seats, partial(equilibrium, seats.game))


class TrustedPlayer(Host):
    """Seats a submission unconfined. While it plays, its folder and modules are current."""

    def __init__(self, room_mb: float) -> None:
        """Set the memory limit, `room_mb`, for all imports together if each match has its own."""
        self._room_mb = room_mb

    def load(self, spec: LoadSpec, seats: Seats) -> None:
        process = psutil.Process()
        most = process.memory_info().rss + self._room_mb * 2**20

        def require_room() -> None:
            if process.memory_info().rss > most:
                raise Excluded("its imports take too much memory").for_want_of("room")

        self._player, self._seats = SubmissionPlayer(spec, home=None), seats
        with self._player:
            self._player.load(require_room)
        self.batched, self.hears_end = self._player.batched, self._player.hears_end

    def build(self) -> None:
        with self._player:
            if self.batched:
                self._player.seat_batch(self._seats)
            else:
                self._player.seat_plain(_game_info(self._seats), self._seats.rounds)

    def observe(self, last: FinishedFields) -> None:
        with self._player if self.batched else nullcontext():
            self._player.observe(last)

    def answer(self, method: str, fields: Fields) -> Reply:
        with self._player:
            return self._player.answer(method, fields)

    def look(self) -> None:
        with self._player:
            self._player.look()

    def finish(self) -> None:
        """Do nothing, since a trusted submission's usage is not measured."""
