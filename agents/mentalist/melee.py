"""Magic for three or more. A pair is a hand and a cast."""

from typing import Any, NamedTuple

import numpy as np

from arena import BatchView

from ..arrays import Array
from .bank import Bank
from .mana_prices import ManaPrices
from .reader import Reader
from .spell_effects import SpellEffects
from .spell_habits import SpellHabits
from .sums import add_up, shares

# Imagined rounds. Each opponent's pairs are spread evenly over them, and the next opponent's are
# taken in steps of STRIDE, so that they meet as if by chance but with less noise: a lattice rule.
SAMPLES, STRIDE = 61, 17
SOFTNESS = 0.02  # a hand that is worse by this chance is held e times less often
SWING = 1.0  # of a reply's gain
WORTH_CASTING = 0.01  # keeps it from casting for nothing while mana is free


class Plan(NamedTuple):
    """One round's reasoning."""

    round: int
    theirs: Array  # (hands, casts, columns): the chance of each pair of each opponent
    chances: Array  # (hands, casts, rows): the chance of a right call with each pair of ours
    mix: Array  # (hands, casts, rows): our pair


class Melee:
    """Forecasts every opponent's pair, and leans to the pair that gains most for its mana.

    With the solver's `guarantee` it starts from the safest play, and leans as far as the bank
    allows. Without one, no play is known to be safe, so it goes all the way.
    """

    def __init__(
        self, view: BatchView, effects: SpellEffects, reader: Reader, guarantee: Any
    ) -> None:
        game: Any = view.game
        self.guarantee, self.bank = guarantee, Bank(view.rows)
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
        return add_up(self.plan(view).mix.swapaxes(0, 1))

    def cast(self, view: BatchView) -> Array:
        weights = self.plan(view).mix[view.move, :, self.rows]
        weights[:, 0] += ~weights.any(axis=1)  # a hand that it would not have held
        return weights

    def plan(self, view: BatchView) -> Plan:
        """Work out this round's mix over pairs, or return the plan already made for it."""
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
        worth = np.where(legal, chances - prices, -np.inf)
        by_hand = worth.max(axis=1)
        hands = shares(np.exp((by_hand - by_hand.max(axis=0)) / SOFTNESS))
        mix = hands[:, None] * (np.arange(len(self.cost))[:, None] == worth.argmax(axis=1)[:, None])
        if self.guarantee:
            mix = self._afforded(view, mix, np.where(legal, worth, 0))
        self._plan = Plan(view.round, theirs, chances, mix)
        return self._plan

    def _afforded(self, view: BatchView, reply: Array, worth: Array) -> Array:
        """Return the safest mix, moved toward the `reply` as far as the bank allows."""
        safe, worst = self.guarantee.safest(view), self.guarantee.worst(view)
        leaning = reply.reshape(safe.shape)
        edge = add_up((leaning - safe) * worth.reshape(safe.shape))
        stake = self.bank.stake(edge, np.full(view.rows, SWING), -add_up(leaning * worst))
        return np.asarray((1 - stake) * safe.reshape(reply.shape) + stake * reply)

    def learn(self, last: BatchView) -> None:
        plan, opponents = self.plan(last), self.opponents
        self.mana.learn(last, plan.chances.max(axis=0))
        cast, playing = opponents.pick(last.casts), opponents.playing(last)
        possible = self._possible_hands(last)
        if self.guarantee:  # a spell can hide the hand that was held, and then the worst counts
            by_enemy = possible.reshape(len(possible), -1, last.rows).swapaxes(0, 1)
            self.bank.settle(self.guarantee.earned(last, plan.mix.reshape(-1, last.rows), by_enemy))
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
