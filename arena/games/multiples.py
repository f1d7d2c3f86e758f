"""Multiples: the remainder names the winner."""

from typing import Literal

import numpy as np

from arena.arrays import Array, Ints
from arena.games.game import Dealer, Outcome
from arena.games.magic import MagicOptions
from arena.games.stones import NO_CALL, State, Stones


class Multiples(Stones):
    """All stones are dealt out evenly, and the remainder names the winner."""

    def __init__(
        self,
        players: int = 3,
        max_stones: int = 5,
        calls: Literal["assigned", "chosen"] = "assigned",
        magic: MagicOptions | None = None,
    ) -> None:
        super().__init__(players, max_stones, players, range(1, players + 1), magic)
        self.calls = calls
        self.total = 1.0

    def calling_order(self, round: int) -> list[int]:
        turns = range(0 if self.calls == "assigned" else self.players)
        return [(round + turn) % self.players for turn in turns]

    def make_calls(self, state: State, dealer: Dealer, public: dict[str, Array]) -> Ints:
        seats = np.arange(self.players)[:, None]
        calls = np.full(state.playing.shape, NO_CALL)
        left = np.ones((self.players + 1, dealer.matches), bool)
        left[0] = False
        for seat in self.calling_order(dealer.round):
            asked = state.playing & (seats == seat)
            picks = dealer.ask(
                "call", asked=asked, legal=left[:, None], public=public | {"calls": calls}
            ).chosen
            calls = np.where(asked, picks, calls)
            left = left & (np.arange(self.players + 1)[:, None] != picks.sum(axis=0))
        return calls

    def describe(self) -> str:
        numbers = (
            f"The seats have the numbers 1 to {self.players}, in order."
            if self.calls == "assigned"
            else f"Each round the players pick different numbers from 1 to {self.players}, in turn."
        )
        return self._with_magic(
            [
                f"Multiples. {numbers} Everyone secretly holds 0 to {self.max_stones} stones.",
                f"The total is divided by {self.players}, and the remainder names the number "
                f"that scores 1. A remainder of 0 names {self.players}.",
            ]
        )

    def describe_round(self, outcome: Outcome) -> str:
        stones = outcome.moves[:, 0].sum()
        left = stones % self.players
        named = left or self.players
        return f"The total is {stones}, which names number {named} (remainder {left})."
