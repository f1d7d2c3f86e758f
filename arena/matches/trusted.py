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
from arena.engine.players.player import Player, Reply, Seats
from arena.entrants.submission_player import LoadSpec, SubmissionPlayer
from arena.sandbox.host import CopyBudget, Host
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
    return GameInfo.of(seats.game, partial(equilibrium, seats.game))


class TrustedPlayer(Host):
    """Seats a submission unconfined. While it plays, its folder and modules are current."""

    def __init__(self, memory_mb: int) -> None:
        self._memory_mb = memory_mb

    def start(self, load: LoadSpec, seats: Seats) -> None:
        process, copies = psutil.Process(), CopyBudget(len(load.seeds), self._memory_mb)
        before = process.memory_info().rss
        self._player = player = SubmissionPlayer(load, home=None)
        with player:
            player.load(lambda: copies.add((process.memory_info().rss - before) / 2**20))
            self.batched, self.drew_on_import = player.batched, player.drew_on_import
            self.hears_end = player.hears_end
            try:
                if player.batched:
                    player.seat_batch(seats)
                else:
                    player.seat_plain(_game_info(seats), seats.rounds)
            finally:
                self.shares_state = player.shares_state()

    def observe(self, last: FinishedFields) -> None:
        with self._player if self.batched else nullcontext():
            self._player.observe(last)

    def answer(self, method: str, fields: Fields) -> Reply:
        with self._player:
            reply = self._player.answer(method, fields)
        self.shares_state = self._player.seen_changing
        return reply

    def finish(self) -> None:
        with self._player:
            self.shares_state = self._player.shares_state()
        self.copy_seconds = self._player.copy_seconds
