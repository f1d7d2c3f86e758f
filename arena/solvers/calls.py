"""The order in which a round's calls are made, as a tree that a solver can walk."""

from typing import NamedTuple

from arena.games.multiples import Multiples
from arena.games.stones import NO_CALL, Stones

Calls = tuple[int, ...]  # by seat, with NO_CALL for a seat that is out or has yet to call


class Calling(NamedTuple):
    """The calls of one round, among the seats in play."""

    game: Stones
    seats: tuple[int, ...]
    callers: tuple[int, ...]
    """Those who are asked, in order."""

    @classmethod
    def of(cls, game: Stones, round: int, seats: tuple[int, ...]) -> "Calling":
        callers = tuple(seat for seat in game.calling_order(round) if seat in seats)
        follows = len(seats) == 2 and not isinstance(game, Multiples)
        return cls(game, seats, callers[:1] if follows else callers)

    @property
    def at_once(self) -> bool:
        """Whether several seats call without hearing each other."""
        return self.game.calls == "simultaneous" and len(self.callers) > 1

    @property
    def start(self) -> Calls:
        return (NO_CALL,) * self.game.players

    def next_caller(self, calls: Calls) -> int | None:
        return next((seat for seat in self.callers if calls[seat] == NO_CALL), None)

    def branches(self, calls: Calls, seat: int) -> dict[int, Calls]:
        """Return the calls so far after each call that `seat` may make."""
        legal = [0, 1]
        if isinstance(self.game, Multiples):
            legal = [call for call in range(1, self.game.players + 1) if call not in calls]
        return {call: (*calls[:seat], call, *calls[seat + 1 :]) for call in legal}

    def completed(self, calls: Calls) -> Calls:
        """Add the calls that are not chosen: those assigned, or the last rival's side."""
        if not self.callers:
            return tuple(self.game.start(1).assigned[:, 0].tolist())
        other = 1 - max(calls)
        return tuple(other if c == NO_CALL and s in self.seats else c for s, c in enumerate(calls))


def call_period(game: Stones) -> int:
    """Return after how many rounds the order of calling repeats."""
    return len({tuple(game.calling_order(round)) for round in range(game.players)})


def share_by_seat(game: Stones, worth: list[float]) -> list[float]:
    """Return each seat's mean worth if it takes the best call left. `worth` is by remainder.

    The game must be one in which a right call scores at once.
    """
    seats, period = range(game.players), call_period(game)
    if game.calls == "assigned":
        return [worth[(seat + 1) % game.modulus] for seat in seats]
    if game.modulus < game.players:  # any number of seats may call the same side
        return [max(worth)] * game.players
    ranked, orders = sorted(worth, reverse=True), [*map(game.calling_order, range(period))]
    return [sum(ranked[order.index(seat)] for order in orders) / period for seat in seats]
