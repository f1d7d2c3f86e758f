"""An equilibrium of a small game in which many moves may tie.

In an equilibrium each move has no chance, or else no shortfall from the best move. The
Fischer-Burmeister function turns that either-or into an equation, which Levenberg-Marquardt steps
solve quickly from a good guess. With *slack*, chance and shortfall both stay positive, and their
product is small, so that a search ranges wider. The logit path is slow, but needs no guess.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from arena.arrays import Floats, Ints
from arena.solvers import logit
from arena.solvers.lemke import two_player_equilibrium

MAX_STEPS = 60
SLACKS = (0.02, 0.003, 0.05)
NUDGE = 1e-5
FIRST_POLISHED = 4.0  # the logarithm of a precision on the logit path


class SmallGame:
    """A game in which each seat's moves fall into groups, each with a fixed share of its chances.

    A seat that is free has one group. Under noise, it has another for each hand that noise can
    force on it. All seats' moves are listed end to end. A *point* is their chances, followed by
    what each group's best move earns.
    """

    def __init__(self, payoffs: Floats, group: Ints, shares: Floats) -> None:
        """`payoffs` is (seats, moves of the first, ...), and `group` is by move."""
        self._group, self._shares = group, shares
        sizes = payoffs.shape[1:]
        ends = np.cumsum(sizes).tolist()
        self._spans = [slice(end - size, end) for end, size in zip(ends, sizes, strict=True)]
        self._member = (group == np.arange(len(shares))[:, None]).astype(float)
        self._by_two = []
        for one, other in combinations(range(len(sizes)), 2):
            both = np.moveaxis(payoffs[[one, other]], (one + 1, other + 1), (1, 2))
            rest = [self._spans[seat] for seat in range(len(sizes)) if seat not in (one, other)]
            table = both.reshape(2 * sizes[one] * sizes[other], -1)
            self._by_two.append((self._spans[one], self._spans[other], rest, table))
        self.steps = 0
        """The number of steps taken so far, as a measure of work that no clock affects."""

    def search(self, guess: Floats, goal: float, luck: np.random.Generator) -> Floats:
        """Look for an equilibrium near the weights `guess`, and then near random ones.

        Return chances from which no seat gains over `goal`, or else the best that are met.
        """

        def guesses() -> Iterator[tuple[Floats, float]]:
            yield guess, 0.0
            for _ in range(3 if len(self._spans) == 2 else 0):
                slopes = self._earnings(guess)[1]
                yield two_player_equilibrium(slopes, self._member, self._shares, luck), 0.0
            yield guess + 1e-3, SLACKS[0]
            for slack in SLACKS[1:]:
                yield luck.exponential(size=len(guess)), slack

        return self._first_solved(guesses(), goal)

    def follow(self, goal: float, luck: np.random.Generator) -> Floats:
        """Look for an equilibrium along the logit path. Each seat must have one group."""
        sizes = self._member.sum(axis=1)
        legal = np.arange(sizes.max()) < sizes[:, None]
        places = np.flatnonzero(legal)
        nudge = NUDGE * luck.random(legal.shape)  # the path may fork where moves tie

        def earnings(mixes: Floats) -> tuple[Floats, Floats]:
            self.steps += 1
            earned, slopes = np.zeros(legal.shape), np.zeros((legal.size, legal.size))
            earned[legal], slopes[np.ix_(places, places)] = self._earnings(mixes[legal])
            return earned + nudge, slopes.reshape(legal.shape * 2)

        def guesses() -> Iterator[tuple[Floats, float]]:
            due = FIRST_POLISHED
            yield legal[legal] * 1.0, SLACKS[0]
            for mixes, log_precision in logit.path(earnings, legal):
                if log_precision >= due:
                    yield mixes[legal], 0.0
                    due = log_precision + 1

        return self._first_solved(guesses(), goal)

    def gain(self, chances: Floats) -> float:
        """Return what all seats together would gain, each by its own best reply to `chances`."""
        earned = self._earnings(chances)[0]
        return float(chances @ (self._best(earned)[self._group] - earned))

    def _first_solved(self, guesses: Iterator[tuple[Floats, float]], goal: float) -> Floats:
        """Descend from each guess with its slack. Return the first solution, or else the best."""
        best, least = np.empty(0), np.inf
        for weights, slack in guesses:
            guess = self._scaled(weights)
            point = np.r_[guess, self._best(self._earnings(guess)[0]) + slack]
            chances = self._descend(point, slack)[: len(guess)]
            chances = self._scaled(np.where(chances > 1e-11, chances, 0))
            if (gain := self.gain(chances)) < least:
                best, least = chances, gain
            if gain <= goal:
                break
        return best

    def _descend(self, point: Floats, slack: float) -> Floats:
        """Take Levenberg-Marquardt steps from `point`, shrinking the slack, until they stall."""
        error, slopes = self._equations(point, slack)
        damping, sizes = 1.0, list[float]()
        for _ in range(MAX_STEPS):
            if slack and error @ error < len(point) * slack**2:
                slack, sizes = slack / 4 if slack > 1e-4 else 0.0, []
                error, slopes = self._equations(point, slack)
            sizes.append(size := float(error @ error))
            if size < 1e-24 or (len(sizes) > 7 and size > 0.7 * sizes[-8]):
                break
            normal = slopes.T @ slopes
            normal.flat[:: len(normal) + 1] += damping * size + 1e-14
            tried = point - np.linalg.solve(normal, slopes.T @ error)
            new_error, new_slopes = self._equations(tried, slack)
            if new_error @ new_error < size:
                point, error, slopes, damping = tried, new_error, new_slopes, damping / 3
            else:
                damping *= 8
        return point

    def _equations(self, point: Floats, slack: float) -> tuple[Floats, Floats]:
        """Return how far `point` is from a solution, and the derivatives of that error."""
        self.steps += 1
        count = len(self._group)
        chances, best = point[:count], point[count:]
        earned, by_chances = self._earnings(chances)
        shortfall = best[self._group] - earned
        length = np.sqrt(chances**2 + shortfall**2 + (2 * slack**2 + 1e-40))
        by_shortfall = 1 - shortfall / length
        slopes = np.zeros((len(point), len(point)))
        slopes[:count, :count] = -by_shortfall[:, None] * by_chances
        slopes.flat[: count * (len(point) + 1) : len(point) + 1] = 1 - chances / length
        slopes[:count, count:] = (by_shortfall * self._member).T
        slopes[count:, :count] = self._member
        errors = (chances + shortfall - length, self._member @ chances - self._shares)
        return np.concatenate(errors), slopes

    def _earnings(self, chances: Floats) -> tuple[Floats, Floats]:
        """Return what each move earns against `chances`, and the derivatives of that."""
        slopes = np.zeros((len(chances), len(chances)))
        for one, other, rest, table in self._by_two:
            joint = chances[rest[0]] if rest else np.ones(1)
            for span in rest[1:]:
                joint = (joint[:, None] * chances[span]).ravel()
            both = (table @ joint).reshape(2, one.stop - one.start, -1)
            slopes[one, other], slopes[other, one] = both[0], both[1].T
        return slopes @ chances / (len(self._spans) - 1), slopes

    def _scaled(self, weights: Floats) -> Floats:
        """Scale each group's weights to its share. A group with no weight is spread evenly."""
        weights = weights + (self._member @ weights == 0)[self._group]
        return np.asarray(weights * (self._shares / (self._member @ weights))[self._group])

    def _best(self, earned: Floats) -> Floats:
        """Return what each group's best move earns."""
        return np.asarray(np.where(self._member, earned, -np.inf).max(axis=1))
