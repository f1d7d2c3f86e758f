"""The score of matches that end by chance.

It is defined as expected points over expected length. A match's own points over that length
would do, but a long match would then score high and a short one low, whatever was played. A
match's own mean has no such luck, but is biased towards the first rounds. So this takes the mean,
and adds a correction that makes it unbiased.

Split each round's points into the mean so far and the rest. The rest is summed over the rounds
that are played. The mean is a sum of its steps, and each step counts for all the rounds that were
still to be expected when it was made.
"""

import numpy as np

from arena.arrays import Bools, Floats


class EndingScore:
    """Give it the scored rounds in order."""

    def __init__(self, shape: tuple[int, ...], end_chance: float, rounds: int) -> None:
        """`rounds` is the most that can be scored."""
        self._left = np.full(rounds, 1 - end_chance)
        self._left[0] = 1
        self._left = self._left.cumprod().cumsum()[::-1]  # to be expected, from each round on
        self._rounds = 0
        self.expected_length = float(self._left[0])
        self.mean, self.score = np.zeros(shape), np.zeros(shape)

    def add(self, points: Floats, alive: Bools) -> None:
        step = (points - self.mean) * alive / (self._rounds + 1)
        self.mean += step
        rest = (points - self.mean) * alive
        self.score += (rest + step * self._left[self._rounds]) / self.expected_length
        self._rounds += 1
