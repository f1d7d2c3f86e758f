"""Keeps what a few of a submission's matches were asked, so that they can be asked again alone."""

from typing import Any, NamedTuple

import numpy as np

from arena.arrays import Array, Ints
from arena.engine.fields import Fields, WireFields
from arena.engine.finished import CodedFields, FinishedFields, RoundCodes
from arena.engine.players.player import Player, Reply, Seats

WITNESSED_ROWS = 8
MAX_EVENTS = 20_000


class _Asked(NamedTuple):
    """A question and its reply, for the witnessed rows."""

    method: str
    round: int
    records: Array
    reply: Reply


class _Told(NamedTuple):
    """A finished round, for the witnessed rows."""

    round: int
    layout: np.dtype[Any]
    records: list[bytes]


class Witness(Player):
    """Stands between the engine and a player."""

    reads_codes = True

    def __init__(self, player: Player, seats: Seats) -> None:
        self._player, self._seats = player, seats
        rows = len(seats.seeds)
        self._rows = (
            np.linspace(rows - 1, 0, min(rows, WITNESSED_ROWS)).astype(np.int64)[::-1].copy()
        )
        self._events: list[_Asked | _Told] = []
        self._all_records = self._records = self._rows
        self.rounds = seats.rounds

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def complete(self) -> bool:
        """Whether it holds its matches to their end."""
        return len(self._events) < MAX_EVENTS

    def observe(self, last: FinishedFields) -> None:
        self._player.observe(coded := last.coded())
        if len(self._events) < MAX_EVENTS:
            records = list(map(coded.table.__getitem__, coded.numbers.take(self._rows).tolist()))
            self._events.append(_Told(coded.round, coded.table.dtype, records))

    def submit(self, method: str, fields: Fields) -> None:
        self._player.submit(method, fields)
        self.question = method, fields

    def collect(self) -> Reply:
        (method, fields), reply = self.question, self._player.collect()
        if len(self._events) < MAX_EVENTS:
            if (records := fields.records()) is not self._all_records:
                self._all_records, self._records = records, records.take(self._rows)
            self._events.append(
                _Asked(method, fields.round, self._records, _of_rows(reply, self._rows))
            )
        return reply

    def printed(self) -> str:
        return self._player.printed()

    def seats(self, count: int) -> Seats:
        """Of the last `count` witnessed rows. Shared state has had most time to reach those."""
        seats, rows = self._seats, self._rows[-count:]
        return seats._replace(seat=seats.seat[rows], seeds=[seats.seeds[row] for row in rows])

    def answers(self) -> Array:
        """What the batch answered, as `ask_again` gives it."""
        asked = [event for event in self._events if isinstance(event, _Asked)]
        return _side_by_side(len(self), [_as_mixes(each.records, each.reply) for each in asked])

    def ask_again(self, player: Player, count: int) -> Array:
        """Put the same to a player in `seats(count)`. Returns all answers, a line for each row."""
        mixes, codes, source = [], RoundCodes(), None
        for event in self._events:
            if isinstance(event, _Told):
                player.observe(
                    CodedFields(event.round, *codes.number(event.layout, event.records[-count:]))
                )
                continue
            if event.records is not source:
                source, records = event.records, event.records[-count:]
            player.submit(event.method, WireFields(event.round, records))
            mixes.append(_as_mixes(records, player.collect()))
        return _side_by_side(count, mixes)


def _side_by_side(rows: int, mixes: list[Array]) -> Array:
    return np.concatenate([np.zeros((rows, 0)), *mixes], axis=1)


def _as_mixes(records: Array, reply: Reply) -> Array:
    """(rows, options): weights, with -1 for a fault and 0 for a row that was not asked."""
    mixes = np.zeros(records["legal"].shape)
    if (answers := reply.answers) is not None:
        mixes[:] = answers[:, None] == np.arange(len(mixes.T)) if answers.ndim == 1 else answers
    if reply.faults:
        mixes[list(reply.faults)] = -1
    return np.where(records["active"][:, None], mixes, 0)


def _of_rows(reply: Reply, rows: Ints) -> Reply:
    answers = None if reply.answers is None else reply.answers.take(rows, axis=0)
    if not reply.faults:
        return Reply(answers)
    return Reply(answers, {i: "" for i, row in enumerate(rows.tolist()) if row in reply.faults})
