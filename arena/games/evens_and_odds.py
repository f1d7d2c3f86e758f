"""Evens and Odds, for two and for many."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np

from arena.arrays import Array, Floats, Ints
from arena.errors import InputError, require_range
from arena.games.game import Dealer, Outcome
from arena.games.magic import MagicOptions
from arena.games.stones import NO_CALL, State, Stones

SIDES = ("evens", "odds")
STALL_LIMIT = 3


class EvensAndOdds(Stones):
    """Call evens (0) or odds (1), then count everyone's stones."""

    _unlisted_if_unset = ("caller",)

    def __init__(
        self,
        players: int = 2,
        max_stones: int = 5,
        calls: Literal["caller", "assigned", "simultaneous", "ordered"] | None = None,
        scoring: Literal["elimination", "points"] | None = None,
        order: list[int] | None = None,
        magic: MagicOptions | None = None,
        caller: int | None = None,
    ) -> None:
        super().__init__(players, max_stones, 2, range(2), magic)
        forms = ("caller", "assigned") if players == 2 else ("simultaneous", "ordered")
        self.calls = calls or forms[0]
        if self.calls not in forms:
            raise InputError(
                f"calls = {calls!r} is not for {players} players. Use {forms[0]!r} or "
                f"{forms[1]!r}, or change players."
            )
        if players == 2 and (scoring or order):
            key = "scoring" if scoring else "order"
            raise InputError(f"{key} is for 3 or more players. Remove it, or raise players.")
        self.scoring = scoring or ("points" if players == 2 else "elimination")
        self.order = list(range(players)) if order is None else order
        if sorted(self.order) != list(range(players)):
            raise InputError(f"order must list each seat from 0 to {players - 1} once.")
        if caller is not None:
            if self.calls != "caller":
                raise InputError(
                    "caller is for two players with calls = 'caller'. Remove it. With more "
                    "players, order says who calls first."
                )
            require_range("caller", caller, 0, 1)
        self.caller, self.has_bouts = caller, self.scoring == "elimination"
        self._rounds_are_linked |= self.has_bouts
        self.call_names = SIDES
        self.total = 1.0 if players == 2 else None

    def chosen_defaults(self) -> dict[str, Any]:
        crowd = {"scoring": self.scoring, "order": self.order} if self.players > 2 else {}
        return {"calls": self.calls, **crowd}

    def calling_order(self, round: int) -> list[int]:
        if self.calls == "caller":
            first = round % 2 if self.caller is None else self.caller
            return [first, 1 - first]
        return [] if self.calls == "assigned" else self.order

    def make_calls(self, state: State, dealer: Dealer, public: dict[str, Array]) -> Ints:
        playing, order = state.playing, self.calling_order(dealer.round)
        # Of two players, or the last two, the later one does not call but gets the other side.
        place = np.empty(playing.shape, np.int64)
        place[order] = playing[order].cumsum(axis=0)
        follows = playing & (place == 2) & (playing.sum(axis=0) == 2)
        callers = playing & ~follows
        seats = np.arange(self.players)[:, None]
        turns = [callers & (seats == s) for s in order] if self.calls == "ordered" else [callers]
        calls = np.full(playing.shape, NO_CALL)
        for asked in turns:
            sides = dealer.ask("call", asked=asked, public=public | {"calls": calls}).chosen
            calls = np.where(asked, sides, calls)
        return np.where(follows, 1 - calls.max(axis=0), calls)

    def settle(self, state: State, wanted: Ints, remainder: Ints) -> tuple[State, Floats]:
        if self.scoring == "points":
            return super().settle(state, wanted, remainder)
        right = wanted == remainder
        left = np.where(right.any(axis=0), right, state.playing)
        stalls = np.where((left == state.playing).all(axis=0), state.stalls + 1, 0)
        number = left.sum(axis=0)
        over = (number == 1) | (stalls == STALL_LIMIT)
        return replace(state, playing=left | over, stalls=stalls * ~over), (left & over) / number

    def expect(self, state: State, wanted: Ints, chances: Floats) -> Floats:
        if self.scoring == "points":
            return super().expect(state, wanted, chances)
        if_even, if_odd = (self.settle(state, wanted, np.array(side))[1] for side in (0, 1))
        return np.asarray(chances[0] * if_even + chances[1] * if_odd)

    def describe(self) -> str:
        calling = {
            "caller": "The players take turns to call a side, and the other gets the opposite.",
            "assigned": "Seat 0 has odds and seat 1 has evens.",
            "simultaneous": "All call a side at once.",
            "ordered": "The players call a side one after another.",
        }[self.calls]
        if self.caller is not None:
            calling = f"Seat {self.caller} always calls a side, and the other gets the opposite."
        scoring = {
            "points": "A right call of the total scores 1.",
            "elimination": "Whoever calls the total wrong sits out. The last one left scores 1, "
            f"and all come back. After {STALL_LIMIT} rounds in which nobody leaves, "
            "those left share the point.",
        }[self.scoring]
        return self._with_magic(
            [
                f"Evens and Odds. {calling}",
                f"Everyone secretly holds 0 to {self.max_stones} stones. {scoring}",
            ]
        )

    def describe_round(self, outcome: Outcome) -> str:
        stones = outcome.moves[:, 0].sum()
        return f"The total is {stones}: {SIDES[stones % 2]} (remainder {stones % 2})."
