"""Seats a `BatchAgent` once for each match, for when its matches must not share their luck."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import NamedTuple

from arena.engine.fields import Fields, WireFields
from arena.engine.mixes import as_mixes
from arena.engine.players.batch_agent import BatchPlayer
from arena.engine.players.plain import Cursor
from arena.engine.players.player import Player, Reply, Seats


class SeatedRow(NamedTuple):
    """One match's player, and the context in which its code runs."""

    context: AbstractContextManager[None]
    player: BatchPlayer


class RowByRow(Player):
    """A player that asks a separate one-row player for each row, and joins their replies."""

    def __init__(
        self, seat_row: Callable[[int, Seats], SeatedRow], seats: Seats, cursor: Cursor
    ) -> None:
        self._cursor = cursor
        self._rows: list[SeatedRow] = cursor.begin(range(len(seats.seeds)))
        for row, seed in enumerate(seats.seeds):
            alone = seats._replace(seat=seats.seat[row : row + 1], seeds=[seed])
            self._rows.append(seat_row(row, alone))

    def observe(self, last: Fields) -> None:
        for player, own in self._turns(last):
            player.observe(own)

    def answer(self, method: str, fields: Fields) -> Reply:
        legal = fields.field("legal")
        weights, faults = legal.astype(float), dict[int, str]()
        for row, (player, own) in enumerate(self._turns(fields)):
            if own.field("active")[0]:
                answers, fault = player.answer(method, own)
                if answers is not None:
                    weights[row] = as_mixes(answers, legal.shape[1])[:, 0]
                if fault:
                    faults[row] = fault[0]
        return Reply(weights, faults)

    def _turns(self, fields: Fields) -> Iterator[tuple[BatchPlayer, WireFields]]:
        """Yield each row's player and fields, inside that row's context."""
        records, done = fields.records(), self._cursor.begin(range(len(self._rows)))
        self._cursor.round = fields.round
        for row, (context, player) in enumerate(self._rows):
            with context:
                yield player, WireFields(fields.round, records[row : row + 1])
            done.append(None)
