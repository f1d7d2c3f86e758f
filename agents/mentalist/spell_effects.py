"""A table of what the spells do to a hand, so that many imagined rounds are quick to count."""

from typing import Any

import numpy as np

from arena import Game

from ..arrays import Array

MOST_ENTRIES = 250_000
MOST_PAIRS = 600  # of a hand and a cast
TRIALS = 500  # rounds on which the table must agree with the rules


class SpellEffects:
    """A table of how a hand is counted under any spells.

    A cast is a kind and a target. Kind 0 is no spell, and the others are a spell and an amount. A
    stack is the kinds that the other seats aim at one hand, as the digits of a number.
    """

    def __init__(self, game: Any) -> None:
        casts = game.options["cast"]
        kinds = [(cast.spell, cast.amount) if cast else None for cast in casts]
        numbers = {kind: number for number, kind in enumerate(dict.fromkeys(kinds))}
        self.kinds = len(numbers)
        self.kind = np.array([numbers[kind] for kind in kinds])
        self.target = np.array([cast.target if cast else 0 for cast in casts])

        shape = (game.moves, *[self.kinds] * game.players)
        held, *aimed = np.indices(shape).reshape(len(shape), -1)
        on_seat_0 = np.flatnonzero(self.target == 0)[np.array(aimed)]
        counted = game.magic.resolve(np.tile(held, (game.players, 1)), on_seat_0)[0]
        self.counted = counted.reshape(game.moves, -1, self.kinds)
        """(hands, stacks, kinds): the count of a hand, with our own kind aimed at it too."""

    def stack(self, casts: Array, seat: Array) -> Array:
        """Return the stack on `seat` from the other seats' `casts`, listed down the first axis."""
        stack = np.zeros(casts.shape[1:], np.int64)
        for cast in casts:
            stack = stack * self.kinds + self.aimed(cast, seat)
        return stack

    def aimed(self, cast: Array, seat: Array) -> Array:
        """Return the kind that a cast aims at `seat`, or 0 if it aims elsewhere."""
        return np.asarray(self.kind[cast] * (self.target[cast] == seat))

    def agrees_with(self, game: Any) -> bool:
        """Return whether the table agrees with the rules in random trials.

        A user's spell may reach beyond the hand that it is aimed at, which no entry can show.
        """
        draw = np.random.default_rng(0)
        hands = draw.integers(game.moves, size=(game.players, TRIALS))
        casts = draw.integers(len(self.kind), size=hands.shape)
        by_table = [
            self.counted[hand, self.stack(casts[1:], seat), self.aimed(casts[0], seat)]
            for seat, hand in zip(np.arange(game.players), hands, strict=True)
        ]
        return np.array_equal(by_table, game.magic.resolve(hands, casts))


def spell_effects(game: Game) -> SpellEffects | None:
    """Return the table for a game with magic, or None if it would be too large or wrong."""
    casts = len(game.options["cast"])
    kinds = 1 + (casts - 1) // game.players
    if game.moves * casts > MOST_PAIRS or game.moves * kinds**game.players > MOST_ENTRIES:
        return None
    effects = SpellEffects(game)
    return effects if effects.agrees_with(game) else None
