"""Forecasts the rest of the table."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from arena import BatchView

from ..arrays import Array
from .hands import Hands
from .longest_match import LongestMatch
from .memory import Memory
from .mixer import Mixer
from .opponents import Opponents
from .people import People
from .rotator import Rotator
from .selector import DIRECT_PLAN, QUICK_PLAN, WARY_PLAN, Selector, candidates_of
from .sums import fold, matvec, shares, spread
from .tallies import Tallies
from .trust import Trust

LEVELS = 3
MOST_MATCHED = 16  # plays a side; a pair of plays must fit in a byte
MOST_SELECTED = 8  # plays a side; the selector's work grows with their square
SHORT_COPIES = (1, 2, 4)  # in rounds
# In the mixer, at first.
SELECTOR_WEIGHT, ROTATOR_WEIGHT, HABIT_WEIGHT, FACED_WEIGHT = 0.4, 0.3, 0.025, 0.018
# Hands can be regular where their remainders are not, so they must also earn trust on remainders.
TRUST_IN_HANDS = 0.95, 0.5, 0.01  # at first, at last, and its drift


class Source(Protocol):
    """Makes some forecasts of each opponent's move, and as many of the play that it will face."""

    @property
    def forecasts(self) -> int: ...

    @property
    def followed(self) -> Sequence[Sequence[int]]:
        """Return the families of forecasts whose favourites are among the selector's guesses."""

    def recall(self, roles: Array) -> list[Array]: ...

    def learn(self, noted: Mapping[str, Array], telling: Array) -> None: ...


class Reader:
    """Forecasts the others' play.

    A forecast depends on the finished rounds and the present calls, not on being asked. One
    opponent gets a closer look than each of several, which keeps a crowd quick to read.
    """

    def __init__(self, view: BatchView, people: Sequence[float]) -> None:
        """Build the parts that suit the game. `people` are the weights of the model of people."""
        self.opponents = opponents = Opponents(view)
        plays, pair = max(opponents.moves, opponents.faces), opponents.apart and view.players == 2
        # With two moves, a further level is only a change of sign, which a weight can learn.
        self.levels = LEVELS if pair and opponents.moves > 2 else 1
        self.sources: list[Source] = []
        if plays <= MOST_MATCHED:
            self.sources.append(LongestMatch(opponents, view.rounds, SHORT_COPIES if pair else ()))
        self.sources.append(Memory(opponents))
        if plays <= MOST_SELECTED and pair:
            self.sources.append(Tallies(opponents))

        forecasts, self._followed, families = 0, [], []
        for source in self.sources:
            self._followed += [forecasts + index for family in source.followed for index in family]
            families += [len(family) for family in source.followed]
            forecasts += source.forecasts
        weights = [HABIT_WEIGHT] * forecasts + [FACED_WEIGHT] * forecasts
        self.selector = self._selector(families, pair) if plays <= MOST_SELECTED else None
        if self.selector:
            weights[:0] = [SELECTOR_WEIGHT] + [HABIT_WEIGHT] * (self.selector.forecasts - 1)
        self.rotator = None
        if self.selector and pair:
            self.rotator = Rotator(opponents.moves, families, opponents.columns)
            weights[:0] = [ROTATOR_WEIGHT]
        self.mixer = Mixer(self.levels, weights, opponents.columns)
        two_moves = opponents.apart and opponents.moves == opponents.faces == 2
        # The model of people is of games for two. In a crowd, it costs more than it gains.
        as_person = two_moves and pair
        self.people = People(people, opponents.columns) if as_person else None
        self.hands = Hands(opponents, view.game.moves) if opponents.by_hand else None
        self.trust_in_hands = Trust(*TRUST_IN_HANDS, opponents.columns)
        self._roles: Array | None = None  # the roles for which `_forecast` was made

    def _selector(self, families: Sequence[int], pair: bool) -> Selector:
        plans = [DIRECT_PLAN if pair else QUICK_PLAN]
        if self.levels > 1:
            plans.append(WARY_PLAN)
        return Selector(self.opponents.moves, families, plans, self.opponents.columns, pair)

    def forecast(self, view: BatchView) -> Array:
        """Return the chance (rests, rows) of each play of the rest in this round."""
        opponents, roles = self.opponents, view.game.roles(view)
        if self._roles is None or not np.array_equal(roles, self._roles):
            self.chances = chances = self._chances(view.own(roles), opponents.pick(roles))
            """(moves, columns): the chances of each opponent's move, as last forecast."""
            empty_hand = np.eye(len(chances), 1)
            self._forecast = opponents.rest(np.where(opponents.playing(view), chances, empty_hand))
            self._roles = roles
        return self._forecast

    def _chances(self, own_role: Array, roles: Array) -> Array:
        replies = self.opponents.replies.take(roles, axis=-1)
        self._counters = []
        if self.levels > 1:
            self._counters = [self.opponents.own_replies.take(own_role, axis=-1), replies]
        recalled = [source.recall(roles) for source in self.sources]
        habits, faced = (np.concatenate(side, axis=1) for side in zip(*recalled, strict=True))
        if self.selector:
            guessed = [habits[:, self._followed], matvec(replies, faced[:, self._followed])]
            candidates = candidates_of(np.concatenate(guessed, axis=1))
            rotated = [self.rotator.lean(candidates)[:, None]] if self.rotator else []
            habits = np.concatenate([*rotated, self.selector.leans(candidates), habits], axis=1)
        logits = self.mixer.logits(habits, faced, replies, self._counters)
        self._mixed = shares(np.exp(logits - logits.max(axis=0)))
        chances = self.people.blend(self._mixed, replies) if self.people else self._mixed
        if self.hands:
            self._by_hand = self.hands.forecast(roles, chances)
            return self.trust_in_hands.blend(fold(self._by_hand, len(chances)), chances)
        return chances

    def forecast_of(self, view: BatchView, seat: Array) -> Array | None:
        """Return the chances (plays, rows) of one seat's play, or None if not read apart.

        The plays are hands where those are read, and otherwise moves.
        """
        if not self.opponents.apart:
            return None
        self.forecast(view)
        place = (seat - view.seat) % view.players - 1
        chances = spread(self.chances, self._by_hand) if self.hands else self.chances
        return np.asarray(chances[:, place * view.rows + np.arange(view.rows)])

    def learn(
        self, last: BatchView, telling: Array | None = None, held: Array | None = None
    ) -> None:
        """Learn from a finished round.

        `telling` (columns,) marks the moves that were the opponents' own choice. `held` (columns,)
        is what they chose, where spells have changed how it was counted.
        """
        self.forecast(last)
        assert self._roles is not None
        opponents, roles = self.opponents, self.opponents.pick(self._roles)
        if telling is None:
            telling = opponents.playing(last) & opponents.untouched(last)
        noted = opponents.note(last, roles, held)
        played = (np.arange(opponents.moves)[:, None] == noted["move"]).astype(np.float32)
        error = (played - self._mixed) * telling
        self.mixer.learn(last.round, error)
        earned = opponents.results(noted["faced"], roles)
        if self.hands:
            self.hands.learn(last, noted, telling)
            self.trust_in_hands.learn(played, telling)
        if self.people:
            self.people.learn(noted, earned, telling)
        if self.selector:
            signals = {"played": played, "earned": earned}
            if self._counters:
                signals["won"] = np.sign(earned - 0.5)
                reply = matvec(self._counters[0], played).argmax(axis=0)
                signals["countered"] = opponents.results(reply, roles)
            self.selector.learn(last.round, signals, telling)
            if self.rotator:
                self.rotator.learn(last.round, signals, telling)
        for source in self.sources:
            source.learn(noted, telling)
        self._roles = None
