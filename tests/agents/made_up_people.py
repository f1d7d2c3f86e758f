"""Models of people in stones games: habits in exact hands and calls, with 15 to 40% slips.

They are made up, and not fitted to anyone. A hash of its name puts each habit in the half that
mentalist is tuned on, or in the half that is set aside.
"""

from collections.abc import Callable, Sequence
from hashlib import sha256

import numpy as np

from arena import BatchAgent, BatchView
from arena.arrays import Array, Bools, Ints

FEWEST_SLIPS, MOST_SLIPS = 0.15, 0.4
REMEMBERED = 4  # rounds


class Mind:
    """What a made-up person goes by. Rows are on the last axis, and the newest round is first."""

    def __init__(self, view: BatchView) -> None:
        draws = [np.random.default_rng(seed) for seed in view.seeds.tolist()]
        self.count, self.rows = view.game.moves, np.arange(view.rows)
        self.hands = np.arange(self.count)[:, None]
        self.slips = np.array([draw.uniform(FEWEST_SLIPS, MOST_SLIPS) for draw in draws])
        self.liked = np.array([draw.permutation(self.count) for draw in draws]).T
        self.whim = np.array([draw.integers(60) for draw in draws])
        past = [draw.integers(self.count, size=(2, REMEMBERED)) for draw in draws]
        self.own, self.other = np.stack(past, axis=-1)
        self.last_held = -1 - self.liked
        self.won, self.called = np.zeros(view.rows, bool), np.zeros(view.rows, bool)
        self.call = self.last_call = self.total = np.zeros(view.rows, np.int64)
        self.rising = np.ones(view.rows, bool)
        self.round, self.modulus = 0, view.game.modulus

    def note(self, last: BatchView) -> None:
        hand, other = last.own(last.moves), last.moves[self.rows, (last.seat + 1) % last.players]
        self.rising = np.where(hand == self.own[0], self.rising, hand > self.own[0])
        self.own, self.other = np.vstack([hand, self.own[:-1]]), np.vstack([other, self.other[:-1]])
        self.last_held[hand, self.rows] = last.round
        self.won, self.total = last.own(last.points) > 0, last.moves.sum(axis=1)
        self.last_call, self.called = last.own(last.calls), np.zeros(last.rows, bool)
        self.round = last.round + 1

    def only(self, hand: Ints) -> Bools:
        """Mark (hands, rows) one hand in each row, going round after the largest."""
        return np.asarray(self.hands == hand % self.count)

    def favourite(self, place: Ints) -> Bools:
        """Mark the hand at `place` in each row's order of liking."""
        return self.only(self.liked[place % self.count, self.rows])


def _there_and_back(m: Mind) -> Bools:
    up = (m.rising | (m.own[0] == 0)) & (m.own[0] < m.count - 1)
    return m.only(m.own[0] + np.where(up, 1, -1))


def _would_have_won(m: Mind) -> Bools:
    right = (m.hands + m.total - m.own[0]) % m.modulus == m.call
    return np.asarray(right & (abs(m.hands - m.own[0]) <= 1))


# Each gives weights (hands, rows).
HABITS: dict[str, Callable[[Mind], Array]] = {
    "a favourite": lambda m: m.only(m.liked[0]),
    "two favourites": lambda m: 2 * m.only(m.liked[0]) + m.only(m.liked[1]),
    "a new favourite now and then": lambda m: m.favourite(m.round // (12 + m.whim % 8)),
    "counts up": lambda m: m.only(m.own[0] + 1),
    "counts down": lambda m: m.only(m.own[0] - 1),
    "counts in twos or threes": lambda m: m.only(m.own[0] + 2 + m.whim % 2),
    "counts there and back": _there_and_back,
    "takes small steps": lambda m: abs(m.hands - m.own[0]) == 1,
    "jumps far": lambda m: (m.hands - m.own[0]) ** 4,
    "mirrors its last hand": lambda m: m.only(m.count - 1 - m.own[0]),
    "never repeats": lambda m: ~m.only(m.own[0]),
    "avoids its last three hands": lambda m: m.last_held < m.round - 3,
    "holds the most overdue": lambda m: m.last_held == m.last_held.min(axis=0),
    "avoids both ends and repeats": lambda m: (m.hands % (m.count - 1) > 0) & ~m.only(m.own[0]),
    "holds each number twice": lambda m: m.only(m.own[0]) ^ (m.own[0] == m.own[1]),
    "goes round a few numbers": lambda m: m.favourite(m.round % (3 + m.whim % 2)),
    "has a successor for each number": lambda m: m.favourite(m.own[0]),
    "copies the other": lambda m: m.only(m.other[0]),
    "tops the other by one": lambda m: m.only(m.other[0] + 1),
    "avoids both last hands": lambda m: ~m.only(m.own[0]) & ~m.only(m.other[0]),
    "holds the last total": lambda m: m.only(m.total),
    "holds its call's remainder": lambda m: m.hands % m.modulus == m.call,
    "has a number for each call": lambda m: m.favourite(m.call),
    "has a number for when it calls": lambda m: m.only(m.liked[0]) | ~m.called,
    "stays on a win, else adds one": lambda m: m.only(m.own[0] + ~m.won),
    "stays on a win, else copies": lambda m: m.only(np.where(m.won, m.own[0], m.other[0])),
    "goes back after a loss": lambda m: np.where(m.won, ~m.only(m.own[0]), m.only(m.own[1])),
    "has a lucky number after a loss": lambda m: m.only(m.liked[0]) | m.won,
    "holds more after a loss": lambda m: np.where(m.won, m.count - 1 - m.hands, m.hands) ** 3,
    "holds the nearest that would have won": _would_have_won,
}
_BY_HASH = sorted(HABITS, key=lambda name: sha256(name.encode()).digest())
TUNING, SET_ASIDE = _BY_HASH[::2], _BY_HASH[1::2]
# These are tuned on too. They stand apart, so that the halves stay as they were drawn.
BY_RESULT: dict[str, Callable[[Mind], Array]] = {
    "copies after a win, else a favourite": lambda m: m.only(
        np.where(m.won, m.other[0], m.liked[0])
    ),
    "a favourite after a win, else one less": lambda m: m.only(
        np.where(m.won, m.liked[0], m.own[0] - 1)
    ),
}
TUNING += BY_RESULT
HABITS |= BY_RESULT


class MadeUpPeople(BatchAgent):
    """A person for each row, taking `habits` in turn.

    Each also has a habit in calling: one side, each side in turn, or the same side after a win.
    """

    def __init__(self, habits: Sequence[str]) -> None:
        self.habits = [HABITS[name] for name in habits]

    def start(self, view: BatchView) -> None:
        self.mind = Mind(view)

    def observe(self, last: BatchView) -> None:
        self.mind.note(last)

    def call(self, view: BatchView) -> Array:
        mind = self.mind
        mind.called = view.active.copy()
        ways = [mind.liked[0], mind.last_call + 1, mind.last_call + ~mind.won]
        side = np.choose(mind.whim // 20, ways) % view.legal.shape[1]
        return self._with_slips(np.arange(view.legal.shape[1])[:, None] == side, view)

    def act(self, view: BatchView) -> Array:
        mind, count = self.mind, len(self.habits)
        mind.call = view.own(view.calls)
        weights = np.zeros((mind.count, view.rows))
        for number, habit in enumerate(self.habits):
            weights[:, number::count] = habit(mind)[:, number::count]
        return self._with_slips(weights, view)

    def _with_slips(self, weights: Array, view: BatchView) -> Array:
        legal, slips = view.legal.T, self.mind.slips
        weights = weights * legal + 1e-9 * legal + 1e-18
        mix = (1 - slips) * weights / weights.sum(axis=0) + slips / np.maximum(legal.sum(axis=0), 1)
        return np.asarray((mix * legal).T)
