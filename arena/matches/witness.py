"""Keeps what a few of a submission's matches were asked, so that they can be asked again alone."""

from typing import NamedTuple

import numpy as np

from arena.arrays import Array, Ints
from arena.engine.fields import Fields, WireFields
from arena.engine.players.player import Player, Reply, Seats

WITNESSED_ROWS = 8
MAX_EVENTS = 20_000


class _Event(NamedTuple):
    """A question with its reply, or a finished round, for the witnessed rows."""

    method: str | None
    round: int
    records: Array
    reply: Reply | None


class Witness(Player):
    """Stands between the engine and a player."""

    def __init__(self, player: Player, seats: Seats) -> None:
        self._player, self._seats = player, seats
        rows = len(seats.seeds)
        self._rows = np.linspace(rows - 1, 0, min(rows, WITNESSED_ROWS)).astype(np.int64)[::-1]
        self._events: list[_Event] = []
        self.rounds = seats.rounds

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def complete(self) -> bool:
        """Whether it holds its matches to their end."""
        return len(self._events) < MAX_EVENTS

    def observe(self, last: Fields) -> None:
        self._player.observe(last)
        if self.complete:
            self._events.append(_Event(None, last.round, last.records().take(self._rows), None))

    def submit(self, method: str, fields: Fields) -> None:
        self._player.submit(method, fields)
        self.question = method, fields

    def collect(self) -> Reply:
        (method, fields), reply = self.question, self._player.collect()
        if self.complete:
            records = fields.records().take(self._rows)
            self._events.append(_Event(method, fields.round, records, _of_rows(reply, self._rows)))
        return reply

    def seats(self, count: int) -> Seats:
        """Of the last `count` witnessed rows. Shared state has had most time to reach those."""
        game, rounds, seat, seeds = self._seats
        rows = self._rows[-count:]
        return Seats(game, rounds, seat[rows], [seeds[row] for row in rows])

    def answers(self) -> Array:
        """What the batch answered, as `ask_again` gives it."""
        mixes = [self._as_mixes(e, e.reply, len(self)) for e in self._events if e.reply]
        return np.concatenate([np.zeros((len(self), 0)), *mixes], axis=1)

    def ask_again(self, player: Player, count: int) -> Array:
        """Put the same to a player in `seats(count)`. Returns all answers, a line for each row."""
        mixes = [np.zeros((count, 0))]
        for event in self._events:
            fields = WireFields(event.round, event.records[-count:])
            if event.method is None:
                player.observe(fields)
            else:
                player.submit(event.method, fields)
                mixes.append(self._as_mixes(event, player.collect(), count))
        return np.concatenate(mixes, axis=1)

    def _as_mixes(self, event: _Event, reply: Reply, count: int) -> Array:
        """(count, options): weights, with -1 for a fault and 0 for a row that was not asked."""
        records = event.records[-count:]
        mixes = np.zeros(records["legal"].shape)
        if reply.answers is not None:
            choices = reply.answers.ndim == 1
            mixes[:] = (
                reply.answers[:, None] == np.arange(len(mixes.T)) if choices else reply.answers
            )
        mixes[list(reply.faults)] = -1
        mixes[~records["active"]] = 0
        return mixes


def _of_rows(reply: Reply, rows: Ints) -> Reply:
    answers = None if reply.answers is None else reply.answers.take(rows, axis=0)
    if not reply.faults:
        return Reply(answers)
    return Reply(answers, {i: "" for i, row in enumerate(rows.tolist()) if row in reply.faults})
