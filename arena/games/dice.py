"""Even Minus Odd. One round is one whole game."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np

from arena.arrays import Floats, Ints
from arena.errors import require_range
from arena.games.field import Field
from arena.games.game import MAX_PLAYERS, Dealer, Game, Outcome, Throws

MAX_CHIPS = 1000


class EvenMinusOdd(Game):
    """Dice move chips between the centre and the players until the centre is empty."""

    _seats_alike = True  # since a roll decides who starts

    def __init__(
        self,
        players: int = 2,
        chips: int = 10,
        dice: Literal["even-minus-odd", "white-minus-black"] = "even-minus-odd",
        wins: Literal["most", "fewest"] = "most",
        reroll: bool = False,
    ) -> None:
        require_range("players", players, 2, MAX_PLAYERS)
        require_range("chips", chips, 1, MAX_CHIPS)
        self.players, self.chips, self.dice = players, chips, dice
        self.wins, self.reroll = wins, reroll
        self.moves = 2
        self.move_names = ("keep", "reroll")
        self.options = {"act": range(2)} if reroll else {}
        self.total = 1.0

    @property
    def max_turns(self) -> int:
        """Return the number of turns after which a game ends as it stands.

        Without a limit, players who reroll every gain could drag a game out for ever.
        """
        return 1000 + 2 * self.players * self.chips

    @cached_property
    def throws(self) -> Ints:
        """Return the faces (dice, throws) of every possible throw."""
        dice = 6 if self.dice == "even-minus-odd" else 5
        return np.indices((6,) * dice).reshape(dice, -1) + 1

    @cached_property
    def values(self) -> Ints:
        """Return the value (throws,) of every possible throw."""
        return self.value(self.throws)

    def __getstate__(self) -> dict[str, Any]:
        """Pickle without the throws, which are quicker to list again than to send."""
        return {key: value for key, value in vars(self).items() if key not in ("throws", "values")}

    def value(self, faces: Ints) -> Ints:
        """Return the value of throws given as (dice, ...), white dice first."""
        if self.dice == "even-minus-odd":
            return np.asarray(np.where(faces % 2, -faces, faces).sum(axis=0))
        return np.asarray(faces[:3].sum(axis=0) - faces[3:].sum(axis=0))

    def shares(self, chips: Ints) -> Floats:
        """Return the points (players, ...) for a finished game. The winners share 1."""
        winners = chips == (chips.max(axis=0) if self.wins == "most" else chips.min(axis=0))
        return np.asarray(winners / winners.sum(axis=0))

    def play(self, state: None, dealer: Dealer) -> tuple[None, Outcome]:
        first = self._roll_for_first(dealer)
        dealer.announce(lambda names: f"The highest roll starts: {names[first[0]]}.")
        chips = np.zeros((self.players, dealer.matches), np.int64)
        rerolls = np.zeros_like(chips)
        centre = np.full(dealer.matches, self.players * self.chips)
        turns, throw = np.zeros_like(centre), np.zeros_like(centre)
        thrown: list[Throws] = []
        for turn in range(self.max_turns):
            live = np.flatnonzero(centre)
            if not live.size:
                break
            seat = (first[live] + turn) % self.players
            throw[live] = dealer.roll(len(self.values), live)
            if self.reroll:
                asked = np.zeros(chips.shape, bool)
                asked[seat, live] = True
                public = {"chips": chips, "centre": centre, "first": first}
                public |= {"roll": self.values[throw], "dice": self.throws[:, throw]}
                moves = dealer.ask("act", asked=asked, public=public).chosen
                rerolls += moves
                again = np.flatnonzero(moves.any(axis=0))
                if again.size:
                    dealer.announce(Throw(self, seat[0], throw[0]))
                    who, nothing = (first[again] + turn) % self.players, 0 * again
                    thrown.append(Throws(again, who, throw[again], nothing, nothing))
                throw[again] = dealer.roll(len(self.values), again)
            taken = np.clip(self.values[throw[live]], -chips[seat, live], centre[live])
            chips[seat, live] += taken
            centre[live] -= taken
            turns[live] += 1
            thrown.append(Throws(live, seat, throw[live], np.ones_like(live), taken))
            dealer.announce(Throw(self, seat[0], throw[0], taken[0], centre[0]))
        public = {"chips": chips, "first": first, "turns": turns}
        return None, Outcome(rerolls, self.shares(chips), public, throws=thrown)

    def _roll_for_first(self, dealer: Dealer) -> Ints:
        """Return the seat that starts each match: the highest roll, with ties rolled again."""
        rolling = np.ones((self.players, dealer.matches), bool)
        while (tied := np.flatnonzero(rolling.sum(axis=0) > 1)).size:
            throws = np.array([dealer.roll(len(self.values), tied) for _ in range(self.players)])
            sums = self.throws[:, throws].sum(axis=0) * rolling[:, tied]
            rolling[:, tied] = sums == sums.max(axis=0)
        return np.asarray(rolling.argmax(axis=0))

    def describe_fields(self) -> list[Field]:
        total, asks, values = self.players * self.chips, self.reroll, self.values
        after = partial(Field, in_view=False, show="never")
        before = [
            Field("centre", 0, total, in_round=False),
            Field("roll", int(values.min()), int(values.max()), in_round=False),
            Field("dice", 1, 6, shape=self.throws.shape[:1], in_round=False),
        ]
        return [
            Field("chips", 0, total, by_seat=True, in_view=asks),
            *(before if asks else []),
            Field("first", 0, self.players - 1, in_view=asks, show="never"),
            after("turns", 0, self.max_turns),
            after("moves", 0, self.max_turns, by_seat=True, title="Rerolls"),
            after("points", 0, 1, by_seat=True, kind="float"),
        ]

    def constants(self, seat: int) -> dict[str, Any]:
        return {"wins": self.wins}

    def describe(self) -> str:
        value = (
            "the even faces of six dice less the odd faces"
            if self.dice == "even-minus-odd"
            else "three white dice less two black"
        )
        return (
            f"Even Minus Odd. The centre starts with {self.players * self.chips} chips. "
            f"A roll is worth {value}.\nA positive roll takes chips from the centre and a negative "
            f"one pays them in. When the centre is empty, the {self.wins} chips score 1."
            + ("\nYou may keep a roll, or throw it again once." if self.reroll else "")
        )


@dataclass(frozen=True)
class Throw:
    """What the game announces of one throw. Called with the seats' names, it gives a line."""

    game: EvenMinusOdd
    seat: int
    throw: int
    taken: int | None = None
    """The chips taken from the centre (negative if paid in), or None if thrown again."""
    centre: int = 0

    def __call__(self, names: Sequence[str]) -> str:
        faces, value = [*map(str, self.game.throws[:, self.throw])], self.game.values[self.throw]
        if self.game.dice == "white-minus-black":
            faces.insert(3, "less")
        rolled = f"{names[self.seat]}: {' '.join(faces)} = {'+' if value > 0 else ''}{value}"
        if self.taken is None:
            return f"{rolled}, thrown again"
        verb = "takes" if value > 0 else "pays"
        return f"{rolled}, {verb} {abs(self.taken)}; {self.centre} in the centre"
