"""The player for a `BatchAgent`, which answers for all of its rows in one call."""

import weakref
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

import numpy as np

from arena.agent import BatchAgent
from arena.arrays import Array
from arena.engine.fields import Fields, WireFields
from arena.engine.players.player import (
    EXPECTS,
    Player,
    Reply,
    Seats,
    cannot,
    fault,
    options_by_method,
    shorten,
)
from arena.view import BatchView


class BatchPlayer(Player):
    """Seats a `BatchAgent`. If it raises, or answers in the wrong shape, all its rows forfeit."""

    def __init__(
        self, cls: Callable[..., BatchAgent], params: Mapping[str, Any], seats: Seats
    ) -> None:
        self._seats, self._options = seats, options_by_method(seats.game)
        self._fault = ""
        seats.seat.setflags(write=False)
        at_start: dict[str, Array] = {"seeds": np.array(seats.seeds, np.uint64)}
        try:
            self._agent = cls(**deepcopy(params))
            self._agent.start(
                BatchView(seats.game, 0, seats.rounds, seats.seat, at_start.__getitem__)
            )
            observe = getattr(self._agent.observe, "__func__", None)
            self._observes = observe is not BatchAgent.observe  # which does nothing
        except BaseException as error:
            raise cannot("while being built", error) from error

    def _show(self, method: str, fields: Fields) -> Any:
        """Call the agent's method with a view.

        A view picks a field out of the game's arrays only when it is read. The game may change
        those arrays later, so a view that the agent has kept is given a copy of every field.
        """
        game, rounds, seat, *_ = self._seats
        view = BatchView(game, fields.round, rounds, seat, fields.field)
        returned, reference = getattr(self._agent, method)(view), weakref.ref(view)
        del view
        if kept := reference():
            vars(kept)["_fetch"] = WireFields(fields.round, fields.records()).field
        return returned

    def observe(self, last: Fields) -> None:
        try:
            if self._observes and not self._fault:
                self._show("observe", last)
        except BaseException as error:
            self._fault = fault(error)

    def answer(self, method: str, fields: Fields) -> Reply:
        rows, text = len(self._seats.seat), self._fault
        try:
            if not text:
                returned = self._show(method, fields)
                if returned is None and method == EXPECTS:
                    return Reply(None)
                answers, options = np.asarray(returned), len(self._options[method])
                if answers.dtype.kind in "biuf" and answers.shape in ((rows,), (rows, options)):
                    return Reply(answers)
                text = (
                    f"{method} returned {shorten(returned)} of shape {answers.shape}; "
                    f"legal: numbers of shape ({rows},) or ({rows}, {options})"
                )
        except BaseException as error:
            text = fault(error)
        if method != EXPECTS:
            self._fault = text
        return Reply(None, dict.fromkeys(range(rows), text.partition("\n")[0]) | {0: text})
