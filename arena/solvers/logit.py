"""An equilibrium of any game of simultaneous moves: the end of the logit path from uniform play.

On the path each seat plays softmax(precision * what its moves earn), and the precision grows
without bound (McKelvey and Palfrey 1995). The path can turn back on itself, so it is followed by
its length, with a predictor and a corrector (Turocy 2005).
"""

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from arena.arrays import Bools, Floats

Earnings = Callable[[Floats], tuple[Floats, Floats]]
"""From mixes (players, moves): each move's earnings (players, moves), and their derivatives by
every seat's mix (players, moves, players, moves). Earnings span about 1."""

GOAL = 1e-9
MAX_LOG_PRECISION = 23.0


def exploitability(mixes: Floats, earned: Floats, legal: Bools | bool = True) -> float:
    """Return the most that any one seat gains by its exact best reply."""
    best = np.where(legal, earned, -np.inf).max(axis=1)
    return max(0.0, float((best - (mixes * earned).sum(axis=1)).max()))


def follow(earnings: Earnings, legal: Bools) -> Floats:
    """Follow the path until it reaches an equilibrium, and return the least exploitable mixes."""
    best, least = np.empty(0), np.inf
    for mixes, _ in path(earnings, legal):
        if (gain := exploitability(mixes, earnings(mixes)[0], legal)) < least:
            best, least = mixes, gain
        if least < GOAL:
            break
    return best


def path(earnings: Earnings, legal: Bools) -> Iterator[tuple[Floats, float]]:
    """Yield the mixes and log(1 + precision) along the path, for a bounded number of steps."""
    equations = _Path(earnings, legal)
    mixes: Floats = legal / legal.sum(axis=1, keepdims=True)
    yield mixes, 0.0
    point = np.r_[mixes.ravel(), 0.0]
    direction = np.r_[np.zeros(legal.size), 1.0]
    length = 0.1
    for _ in range(min(3000, int(4e10 / legal.size**3))):
        if length < 1e-10 or not 0 <= point[-1] < MAX_LOG_PRECISION:
            return
        step = equations.advance(point, direction, length)
        if step is None:
            length /= 2
            continue
        point, direction = step
        length = min(1.5 * length, 0.5)
        mixes = point[:-1].reshape(legal.shape)
        mixes = np.where(mixes > 1e-10, mixes, 0)
        yield mixes / mixes.sum(axis=1, keepdims=True), float(point[-1])


class _Path:
    """The equations of the logit path, and a step along it."""

    def __init__(self, earnings: Earnings, legal: Bools) -> None:
        self._earnings, self._legal = earnings, legal

    def advance(
        self, point: Floats, direction: Floats, length: float
    ) -> tuple[Floats, Floats] | None:
        """Return the point `length` further on and the direction there, or None if too far."""
        guess = point + length * direction
        allowed = 0.25 * length + 1e-7
        with suppress(np.linalg.LinAlgError):
            for _ in range(8):
                error, slopes = self._equations(guess)
                system = np.vstack([slopes, direction])
                sides = np.c_[np.r_[error, 0], np.r_[np.zeros(len(error)), 1]]
                correction, tangent = np.linalg.solve(system, sides).T
                size = np.linalg.norm(correction)
                if not size < allowed:
                    break
                guess = guess - correction
                if size < 1e-7 and np.abs(error).max() < 1e-5:
                    tangent = tangent / np.linalg.norm(tangent)
                    smooth = tangent @ direction > 0.95 or length < 1e-6
                    return (guess, tangent) if smooth else None
        return None

    def _equations(self, point: Floats) -> tuple[Floats, Floats]:
        """Return how far `point` is off the path, and the derivatives of that error."""
        legal = self._legal
        mixes, precision = point[:-1].reshape(legal.shape), np.expm1(point[-1])
        earned, slopes = self._earnings(mixes)
        logits = np.where(legal, precision * earned, -np.inf)
        reply = np.exp(logits - logits.max(axis=1, keepdims=True))
        reply /= reply.sum(axis=1, keepdims=True)
        by_mixes = precision * slopes.reshape(*legal.shape, -1)
        of_logits = np.concatenate([by_mixes, (precision + 1) * earned[..., None]], axis=2)
        weighted = reply[..., None] * of_logits
        of_reply = weighted - reply[..., None] * weighted.sum(axis=1, keepdims=True)
        size = legal.size
        return (mixes - reply).ravel(), np.eye(size, size + 1) - of_reply.reshape(size, -1)
