"""How the learning house agents choose a spell."""

from typing import Any

import numpy as np

from arena import BatchView, ordered_sum

from .arrays import Array

WORTH_CASTING = 0.02  # the least gain in the chance of a right call


class Spellcaster:
    """Casts the spell that adds most to its chance for each point of mana.

    It expects every hand to be drawn as that seat's earlier hands were, and nobody else to cast.
    """

    def __init__(self, view: BatchView) -> None:
        game: Any = view.game
        casts = game.options["cast"]
        self.modulus, self.cost = game.modulus, game.magic.cost
        self.target = np.array([cast.target if cast else -1 for cast in casts])
        self.counts = np.full((view.players, game.moves, view.rows), 1 / game.moves)
        # effect[cast, held]: how the target's hand is counted when this is the only cast.
        self.effect = np.empty((len(casts), game.moves), np.int64)
        chosen = np.zeros((view.players, len(casts)), np.int64)
        chosen[0] = every = np.arange(len(casts))
        for held in range(game.moves):
            hands = game.magic.resolve(np.full(chosen.shape, held), chosen)
            self.effect[:, held] = hands[self.target, every] % self.modulus

    def observe(self, last: BatchView) -> None:
        seats = np.arange(last.players)[:, None, None]
        untouched = ~(self.target[last.casts.T] == seats).any(axis=1) & last.playing.T
        held = np.arange(self.counts.shape[1])[:, None]
        self.counts += (last.moves.T[:, None] == held) & untouched[:, None]

    def cast(self, view: BatchView) -> Array:
        chances = self.chances(view)
        gain = np.where(view.legal.T, chances - chances[0], 0)
        worth = np.where(gain > WORTH_CASTING, gain / np.maximum(self.cost, 0.5)[:, None], 0)
        return np.asarray(worth.argmax(axis=0))

    def chances(self, view: BatchView) -> Array:
        """(casts, rows): the chance that the call is right after each cast."""
        held, rows = np.arange(self.counts.shape[1])[:, None], np.arange(view.rows)
        hands = self.counts / ordered_sum(self.counts.swapaxes(0, 1))[:, None]
        hands = np.where(view.playing.T[:, None], hands, held == 0)
        hands[view.seat, :, rows] = (held == view.move).T
        # before[seat] is the remainder of the earlier seats' total, after[seat] of the later ones'.
        nothing = np.eye(self.modulus, 1) + np.zeros(view.rows)
        before, after = [nothing], [nothing]
        for seat in range(view.players - 1):
            before.append(_add(before[-1], hands[seat]))
            after.insert(0, _add(after[0], hands[-1 - seat]))
        wanted = (view.own(view.calls) - np.arange(self.modulus)[:, None]) % self.modulus
        chances = np.empty((len(self.target), view.rows))
        for seat in range(view.players):
            right = _add(before[seat], after[seat])[wanted, rows]  # by this hand's remainder
            aimed = self.target % view.players == seat
            chances[aimed] = ordered_sum(right[self.effect[aimed].T] * hands[seat][:, None])
        return chances


def _add(remainders: Array, hand: Array) -> Array:
    """The chances of each remainder once `hand` is added."""
    return ordered_sum(
        np.array([np.roll(remainders, held, axis=0) * p for held, p in enumerate(hand)])
    )
