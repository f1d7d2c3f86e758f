"""Seats a `BatchAgent`."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

import numpy as np

from arena.agent import BatchAgent
from arena.arrays import Array
from arena.engine.fields import Fields
from arena.engine.players.player import Player, Reply, Seats, cannot, fault, shorten
from arena.view import BatchView


class BatchPlayer(Player):
    """If the agent raises, or answers in the wrong shape, all of its rows forfeit."""

    def __init__(
        self, cls: Callable[..., BatchAgent], params: Mapping[str, Any], seats: Seats
    ) -> None:
        self._seats = seats
        self._fault = ""
        seats.seat.setflags(write=False)
        nothing: dict[str, Array] = {}
        try:
            self._agent = cls(**deepcopy(params))
            self._agent.start(
                BatchView(seats.game, 0, seats.rounds, seats.seat, nothing.__getitem__)
            )
        except BaseException as error:
            raise cannot("while being built", error) from error

    def _view(self, fields: Fields) -> BatchView:
        game, rounds, seat, _ = self._seats
        return BatchView(game, fields.round, rounds, seat, fields.field)

    def observe(self, last: Fields) -> None:
        try:
            if not self._fault:
                self._agent.observe(self._view(last))
        except BaseException as error:
            self._fault = fault(error)

    def answer(self, method: str, fields: Fields) -> Reply:
        rows, options = len(self._seats.seat), len(self._seats.game.options[method])
        try:
            if not self._fault:
                returned = getattr(self._agent, method)(self._view(fields))
                answers = np.asarray(returned)
                if answers.dtype.kind in "biuf" and answers.shape in ((rows,), (rows, options)):
                    return Reply(answers)
                self._fault = (
                    f"{method} returned {shorten(returned)} of shape {answers.shape}; "
                    f"legal: numbers of shape ({rows},) or ({rows}, {options})"
                )
        except BaseException as error:
            self._fault = fault(error)
        return Reply(
            None, dict.fromkeys(range(rows), self._fault.partition("\n")[0]) | {0: self._fault}
        )
