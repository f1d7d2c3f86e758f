"""Magic for three or more, where no solver helps. A pair is a hand and a cast."""

from typing import Any, NamedTuple

import numpy as np

from arena import BatchView

from ..arrays import Array
from .mana_prices import ManaPrices
from .reader import Reader
from .spell_effects import SpellEffects
from .spell_habits import SpellHabits
from .sums import shares

# Imagined rounds. Each opponent's pairs are spread evenly over them, and the next opponent's are
# taken in steps of STRIDE, so that they meet as if by chance but with less noise: a lattice rule.
SAMPLES, STRIDE = 61, 17
SOFTNESS = 0.02  # a hand that is worse by this chance is held e times less often
WORTH_CASTING = 0.01  # keeps it from casting for nothing while mana is free


class Plan(NamedTuple):
    """One round's reasoning."""

    round: int
    theirs: Array  # (hands, casts, columns): the chance of each pair of each opponent
    chances: Array  # (hands, casts, rows): the chance of a right call with each pair of ours
    worth: Array  # the same, less the price of the mana


class Melee:
    """Forecasts every opponent's pair, and picks the pair that gains most for its mana."""

    def __init__(self, view: BatchView, effects: SpellEffects, reader: Reader) -> None:
        game: Any = view.game
        self.effects, self.reader, self.opponents = effects, reader, reader.opponents
        self.habits = SpellHabits(game, reader.opponents, effects.target)
        self.mana = ManaPrices(game, view.rows)
        self.modulus, self.cost = game.modulus, game.magic.cost
        self.remainders = (effects.counted % game.modulus).astype(np.int8).swapaxes(0, 1).copy()
        """(stacks, hands, kinds): the remainder that a hand counts as after the spells."""
        self.rows = np.arange(view.rows)
        self.seats = (view.seat + np.arange(view.players)[:, None]) % view.players  # ours first
        self._plan: Plan | None = None

    def choose(self, view: BatchView) -> Array:
        worth = self.plan(view).worth.max(axis=1)
        return np.asarray(np.exp((worth - worth.max(axis=0)) / SOFTNESS))

    def cast(self, view: BatchView) -> Array:
        return np.asarray(self.plan(view).worth[view.move, :, self.rows].argmax(axis=1))

    def plan(self, view: BatchView) -> Plan:
        """Work out what each of our pairs is worth, or return the plan made for this round."""
        if self._plan and self._plan.round == view.round:
            return self._plan
        self.reader.forecast(view)
        theirs = self.habits.pairs(view, self.reader.chances)
        chances = self._chances(view, *self._imagine(theirs))
        usable = view.playing.T[self.effects.target] & view.own(view.playing)
        usable[0] = True
        chances *= usable
        prices = self.mana.prices(view)
        prices[1:] += WORTH_CASTING
        legal = usable & (self.cost[:, None] <= view.own(view.mana))
        self._plan = Plan(view.round, theirs, chances, np.where(legal, chances - prices, -np.inf))
        return self._plan

    def learn(self, last: BatchView) -> None:
        plan, opponents = self.plan(last), self.opponents
        self.mana.learn(last, plan.chances.max(axis=0))
        cast, playing = opponents.pick(last.casts), opponents.playing(last)
        possible = self._possible_hands(last)
        hands = shares(possible * (plan.theirs[:, cast, np.arange(opponents.columns)] + 1e-9))
        self.habits.learn(hands, cast, playing)
        held = hands.argmax(axis=0)
        otherwise = (np.arange(len(hands))[:, None] - held) % self.modulus != 0
        self.reader.learn(last, playing & ~(possible & otherwise).any(axis=0), held)

    def _imagine(self, pairs: Array) -> tuple[Array, Array]:
        """Return the hands and casts of the imagined rounds, each (opponents, samples, rows)."""
        _, casts, columns = pairs.shape
        so_far = pairs.reshape(-1, columns).cumsum(axis=0)
        ends = np.rint(so_far / so_far[-1] * SAMPLES).astype(np.int64)
        times = np.diff(ends, axis=0, prepend=0).T.ravel()
        drawn = np.repeat(np.tile(np.arange(len(ends)), columns), times)
        by_opponent = drawn.reshape(self.opponents.count, -1, SAMPLES).swapaxes(1, 2)
        orders = [np.arange(SAMPLES) * STRIDE**n % SAMPLES for n in range(len(by_opponent))]
        return np.divmod(
            [own[order] for own, order in zip(by_opponent, orders, strict=True)], casts
        )

    def _chances(self, view: BatchView, hands: Array, casts: Array) -> Array:
        """Return the share (hands, casts, rows) of imagined rounds in which our pair is right."""
        effects, modulus = self.effects, self.modulus
        own_stack, *stacks = (effects.stack(casts, seat) for seat in self.seats)
        ours = self.remainders[own_stack]  # (samples, rows, hands, kinds)
        theirs = self.remainders[np.array(stacks), hands]  # (opponents, samples, rows, kinds)
        # What our hand must count for a right call, if we cast on no other.
        missing = (view.own(view.calls) - theirs[..., 0].sum(axis=0)) % modulus
        right = [_times_equal(ours, missing[..., None, None])]
        for hand in theirs:
            needed = ((missing + hand[..., 0])[..., None] - ours[..., 0]) % modulus
            right.append(_times_equal(hand[:, :, None], needed[..., None]))
        place = (effects.target[:, None] - view.seat) % view.players
        times = np.array(right)[place, self.rows, :, effects.kind[:, None]]
        return np.asarray(times.transpose(2, 0, 1) / SAMPLES)

    def _possible_hands(self, last: BatchView) -> Array:
        """Mark (hands, columns) the hands that the spells would turn into an opponent's count."""
        effects, opponents = self.effects, self.opponents
        casts, seats = (
            np.tile(last.casts[self.rows, self.seats], opponents.count),
            self.seats[1:].ravel(),
        )
        counted = effects.counted[
            :, effects.stack(casts[1:], seats), effects.aimed(casts[0], seats)
        ]
        possible = counted == opponents.pick(last.moves)
        return np.asarray(possible | ~possible.any(axis=0))


def _times_equal(remainders: Array, wanted: Array) -> Array:
    """Count the samples in which the remainder is the one wanted.

    Whole numbers add up alike in any order, and bytes add up quickly.
    """
    return np.asarray((remainders == wanted.astype(np.int8)).sum(axis=0, dtype=np.uint8))
