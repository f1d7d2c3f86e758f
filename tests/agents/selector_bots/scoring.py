"""Ways to score candidates. A result is 1 for a win, -1 for a loss and 0 for a draw."""

from collections import deque
from typing import Protocol

import numpy as np

from arena.arrays import Floats


class Rule(Protocol):
    def score(self, results: Floats) -> Floats:
        """The scores after one more round's results. It is asked once after each round."""


class Fading:
    """A sum of results that fades by `decay` a round, in which a draw is worth `draw`."""

    def __init__(self, decay: float, draw: float = 0.0) -> None:
        self.decay, self.draw, self.scores = decay, draw, np.zeros(1)

    def score(self, results: Floats) -> Floats:
        self.scores = self.decay * self.scores + results + self.draw * (results == 0)
        return self.scores


class Streak:
    """The wins since the last loss. With `strict`, a draw also ends the streak."""

    def __init__(self, strict: bool) -> None:
        self.least, self.scores = int(strict), np.zeros(1)

    def score(self, results: Floats) -> Floats:
        self.scores = (self.scores + results) * (results >= self.least)
        return self.scores


class Recent:
    """The last `rounds` results. The weights rise towards the newest, as a `power` of time."""

    def __init__(self, rounds: int, power: int) -> None:
        self.weights = (np.arange(rounds, 0, -1) / rounds) ** power
        self.results: deque[Floats] = deque(maxlen=rounds)

    def score(self, results: Floats) -> Floats:
        self.results.appendleft(results)
        return np.asarray(
            sum(w * each for w, each in zip(self.weights, self.results, strict=False))
        )


class Punishing:
    """A win adds 1, and a loss takes 1 from a score that it first multiplies by `kept`."""

    def __init__(self, kept: float) -> None:
        self.kept, self.scores = kept, np.zeros(1)

    def score(self, results: Floats) -> Floats:
        self.scores = np.where(results < 0, self.kept, 1) * self.scores + results
        return self.scores


class WinRate:
    """The share of wins less a half, in counts that fade. A draw is half of each, a loss double."""

    def __init__(self, decay: float) -> None:
        self.decay, self.wins, self.losses = decay, np.zeros(1), np.zeros(1)

    def score(self, results: Floats) -> Floats:
        self.wins = self.decay * self.wins + (results > 0) + (results == 0) / 2
        self.losses = self.decay * self.losses + 2 * (results < 0) + (results == 0) / 2
        return np.asarray(10 * ((self.wins + 1) / (self.wins + self.losses + 2) - 0.5))
