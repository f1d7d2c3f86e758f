"""What an agent is shown. docs/agent-reference.md has the table of fields by game and method."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from arena.arrays import Array, Bools, Floats, Ints
from arena.games.game import Game


class Round:
    """A finished round, read-only: `moves` and `points` by seat, and what the game adds."""

    __slots__ = ()
    moves: tuple[int, ...]
    points: tuple[float, ...]

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


class View:
    """All that an `Agent` may know at one decision, read-only.

    `legal` lists what the method at hand may return, and `history` the rounds so far.
    Games add fields of their own, such as `calls`, `modulus`, `mana`, `roll` and `chips`.
    """

    __slots__ = ()
    seat: int
    players: int
    round: int
    rounds: int
    legal: tuple[Any, ...]
    history: Sequence[Round]

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


class BatchView:
    """What a `BatchAgent` is shown: the fields of `View` or `Round` as arrays, a row a match.

    `legal` is a mask over the options. Only the answers of `active` rows are used.
    """

    game: Game
    round: int
    rounds: int
    rows: int
    players: int
    seat: Ints  # (rows,)
    active: Bools  # (rows,)
    legal: Bools  # (rows, options)

    def __init__(
        self, game: Game, round: int, rounds: int, seat: Ints, fetch: Callable[[str], Array]
    ) -> None:
        fields = vars(self)
        fields["game"], fields["round"], fields["rounds"] = game, round, rounds
        fields["seat"], fields["rows"], fields["players"] = seat, len(seat), game.players
        fields["_fetch"] = fetch

    def __getattr__(self, name: str) -> Any:
        try:
            value = vars(self)["_fetch"](name)
        except KeyError:
            if name.endswith("_") and not name.startswith("_"):  # `rows_` for a game's `rows`
                return self.__getattr__(name[:-1])
            raise AttributeError(f"this view has no field {name!r}") from None
        value.setflags(write=False)
        vars(self)[name] = value
        return value

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a view is read-only")

    def own(self, by_seat: Array) -> Array:
        """Pick each row's own entry of a (rows, players) field: `view.own(view.calls)`."""
        return by_seat.T.ravel().take(self._own)

    @cached_property
    def _own(self) -> Ints:
        return self.seat * self.rows + np.arange(self.rows)

    @property
    def payoffs(self) -> Floats:
        """(rows, moves, rests): what each move would earn against each play of the rest."""
        if self.game.payoffs is None:
            raise AttributeError("this game has no payoffs")
        # Gathered with the rows innermost in memory, which makes sums over moves fast.
        return self.game.payoffs.T.take(self.own(self.game.roles(self)), axis=-1).T

    @property
    def rest(self) -> Ints:
        """(rows,): what the rest of the table played in a finished round, as one number."""
        return self.game.rest(self)
