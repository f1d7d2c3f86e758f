"""Reads habits in the exact number of stones, which remainders hide.

Whoever counts 0, 1, 2, ... shows it in two or three hands, and in many more remainders.
"""

from collections.abc import Mapping

import numpy as np

from arena import BatchView

from ..arrays import Array
from .opponents import Opponents
from .sums import DUST, add_up, dot, modulo, shares, spread
from .trust import Trust

CLOCKS = (2, 3, 4, 5)  # in rounds
# A hand is described by its steps from each of these. "next" and "previous" are seats.
ORIGINS = ("zero", "own", "minus own", "next", "previous", "total")
# Or by how its remainder misses these, or by how many other hands were held since it last was.
DESCRIPTIONS = (*ORIGINS, "call", "winner", "recency")
# A table is a description and a context. The first is the plain count of hands.
TABLES: list[tuple[str, str | int]] = [
    *((description, "zero") for description in DESCRIPTIONS),
    *(("zero", context) for context in ("own", "next", "previous", "call", "won")),
    ("own", "won"),
]
# A crowd is quicker to read without these, which it gets only if every remainder has several hands.
MORE_TABLES: list[tuple[str, str | int]] = [
    *(("zero", context) for context in ("before", *CLOCKS)),
    *(("own", context) for context in ("step", "direction", "call", 2)),
    *((description, "won") for description in ("next", "call", "recency")),
    ("call", 2),
    ("recency", "recency"),
]
KNOWN_AT_FIRST = {"zero", "call", *CLOCKS}

FADE, FADE_EVERY = 0.85, 5  # rounds. So a count stays below 34, and its odds fit in a float32
FIRST_COUNT = 0.7
SHARPNESS = 2.2  # a count makes a favourite e ** SHARPNESS times as likely
SLIP = 0.3
RECENT_ODDS = (0.25, 0.6)  # of holding the last hand, or the one before, beside an older one
# The models' chances at first, beside that of a table without a context.
IN_CONTEXT, AVOIDING, BY_REMAINDER = 0.25, 3.0, 5.0
DRIFT = 0.003  # back to those chances, a round
BY_RESULT = 0.25  # the chance, at first, that one model holds after wins and another after losses


class Hands:
    """A Bayesian mixture of small models of which hand an opponent holds.

    A table counts one description of the hand in one context, and makes two models: that hands
    follow its frequencies, and that they follow its favourite but for slips. One more model avoids
    recent hands, as people do who try to be random. Two take the remainder from the other
    forecasts, and so those decide until a habit in hands stands out.

    People often do one thing after a win and another after a loss. So the models are weighed over
    all rounds, and also over those after each result.
    """

    def __init__(self, opponents: Opponents, hands: int) -> None:
        self.opponents, self.hands = opponents, np.arange(hands, dtype=np.int16)[:, None]
        self.columns = np.arange(opponents.columns)
        tables = TABLES + MORE_TABLES * (opponents.count == 1 or hands >= 2 * opponents.moves)
        if opponents.count == 1:  # then the previous seat is also the next
            tables = [table for table in tables if "previous" not in table]
        self._described = [DESCRIPTIONS.index(description) for description, _ in tables]
        self._contexts = [context for _, context in tables]
        self._known_at_first = np.array([[KNOWN_AT_FIRST.issuperset(table)] for table in tables])
        # A remainder stands for several hands, which share its count.
        by_remainder = np.array([[description in ("call", "winner")] for description, _ in tables])
        alike = np.bincount(self.hands[:, 0] % opponents.moves)[self.hands[:, 0] % opponents.moves]
        self._one_count = np.where(by_remainder, 1 / alike, 1).astype(np.float32)

        sizes: dict[str | int, int] = {"zero": 1, "call": opponents.roles, "won": 2, "direction": 3}
        sizes |= dict.fromkeys(["own", "before", "next", "previous", "step", "recency"], hands)
        sizes |= {clock: clock for clock in CLOCKS}
        cells = [sizes[context] for context in self._contexts]
        self._counts = np.zeros((sum(cells), hands, opponents.columns), np.float32)
        self._starts = np.cumsum([0, *cells[:-1]])[:, None] * self._counts[0].size + self.columns
        self._now = dict.fromkeys([*sizes, *ORIGINS, "faced"], np.zeros_like(self.columns))
        self._recency = self.hands.repeat(opponents.columns, axis=1)  # 0 for the last hand held
        self._recent_odds = shares(np.array([*RECENT_ODDS, *[1] * hands][:hands], np.float32))

        by_table = [1 if context == "zero" else IN_CONTEXT for context in self._contexts]
        prior = [*by_table, *by_table, AVOIDING, BY_REMAINDER, BY_REMAINDER]
        self._prior = shares(np.array(prior, np.float32))[:, None]
        # Each is (models, columns): the chance that an opponent follows each model.
        self._always: Array = self._prior.repeat(opponents.columns, axis=1)
        self._after_win, self._after_loss = self._always.copy(), self._always.copy()
        self._by_result = Trust(BY_RESULT, BY_RESULT, DRIFT, opponents.columns)
        self._by_model = np.zeros((len(prior), hands, opponents.columns), np.float32)

    def forecast(self, calls: Array, remainders: Array) -> Array:
        """Return each hand's chance (hands, columns), given the other forecasts' `remainders`."""
        self._now["call"] = calls
        cells = np.array([self._now[context] for context in self._contexts])
        self._places = (self._descriptions() * np.intp(len(self.columns)))[self._described]
        self._places += (self._starts + cells * self._counts[0].size)[:, None]
        counts, hands = self._counts.take(self._places), len(self.hands)

        even = spread(remainders, np.ones((hands, 1), np.float32))
        # All models are written in place, since copying them together would take as long again.
        frequencies, favourites = self._by_model[:-3].reshape(2, *counts.shape)
        np.add(counts, FIRST_COUNT * hands * even, out=frequencies)
        frequencies /= add_up(frequencies, axis=1)[:, None]
        np.exp(SHARPNESS * counts, out=favourites)
        favourites *= even
        favourites *= (1 - SLIP) / add_up(favourites, axis=1)[:, None]
        favourites += SLIP / hands
        as_usual = spread(remainders, counts[0] + FIRST_COUNT / 2)
        self._by_model[-3:] = self._recent_odds.take(self._recency), even, as_usual
        self._after = np.where(self._now["won"] == 1, self._after_win, self._after_loss)
        return dot("mhc,mc->hc", self._by_model, self._by_result.blend(self._after, self._always))

    def _descriptions(self) -> Array:
        """Return all `DESCRIPTIONS` of every hand, as numbers (descriptions, hands, columns)."""
        hands, now = self.hands, self._now
        steps = hands - np.array([now[origin] for origin in ORIGINS], np.int16)[:, None]
        misses = hands - np.array([now["call"], now["call"] - now["faced"]], np.int16)[:, None]
        wrapped = modulo(steps, len(hands)), modulo(misses, self.opponents.moves)
        return np.concatenate([*wrapped, self._recency[None]])

    def learn(self, last: BatchView, noted: Mapping[str, Array], telling: Array) -> None:
        """Weigh the models by the hand that was held, and count it in the cells last read."""
        held = noted["hand"] * len(self.columns) + self.columns
        chances, places = (
            each.reshape(len(each), -1).take(held, axis=1)
            for each in (self._by_model, self._places)
        )
        self._weigh_models(chances, telling)
        counted = telling if last.round else telling & self._known_at_first
        self._counts.ravel()[places] += self._one_count.take(noted["hand"], axis=1) * counted
        if (last.round + 1) % FADE_EVERY == 0:
            self._counts *= FADE
            self._counts += DUST
        self._move_on(last, noted, telling)

    def _weigh_models(self, chances: Array, telling: Array) -> None:
        """Apply Bayes' rule, given the chance (models, columns) that each gave to the hand held."""
        self._by_result.learn(chances, telling)
        always, after = (
            (1 - DRIFT) * shares(beliefs * chances) + DRIFT * self._prior
            for beliefs in (self._always, self._after)
        )
        won = self._now["won"] == 1
        np.copyto(self._always, always, where=telling)
        np.copyto(self._after_win, after, where=telling & won)
        np.copyto(self._after_loss, after, where=telling & ~won)

    def _move_on(self, last: BatchView, noted: Mapping[str, Array], telling: Array) -> None:
        """Set the contexts of the next round. Whoever sat this one out keeps their own."""
        opponents, now = self.opponents, self._now
        hand = np.where(telling, noted["hand"], now["own"])
        recency, step = self._recency[hand, self.columns], hand - now["own"]
        self._recency = (self._recency + (self._recency < recency)) * (self.hands != hand)
        now |= {"own": hand, "minus own": -hand, "before": now["own"], "recency": recency}
        now |= {"step": modulo(step, len(self.hands)), "direction": np.sign(step) + 1}
        now |= {"next": opponents.pick(last.moves, 1), "previous": opponents.pick(last.moves, -1)}
        now |= {"total": noted["total"], "faced": noted["faced"], "won": noted["result"] // 2}
        now |= {clock: now["zero"] + (last.round + 1) % clock for clock in CLOCKS}
