"""Turns a score into a grade, by the scores of the agents on the scale."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from arena.errors import InputError


class Mark(NamedTuple):
    """One point of a scale."""

    agent: str
    score: float
    grade: float


class Scale:
    """A map from scores to grades, linear between its marks.

    It starts with grade 0 at the lowest score that the game allows.
    """

    def __init__(
        self, grades: Mapping[str, float], scores: Mapping[str, float], lowest: float
    ) -> None:
        for name in grades.keys() - scores.keys():
            raise InputError(f"{name} has no score, so there are no grades. Choose another.")
        marks = [Mark(name, scores[name], grades[name]) for name in sorted(grades, key=grades.get)]  # type: ignore[arg-type]
        for lower, upper in pairwise(marks):
            if upper.score <= lower.score:
                raise InputError(
                    f"the scale is out of order: {upper.agent} has the higher grade, but scores "
                    f"{upper.score:.4f} to the {lower.score:.4f} of {lower.agent}. "
                    "Change [grades] or the panel, and run the config again."
                )
        self.marks = marks
        self._points = [Mark("", lowest, 0)] * (marks[0].score > lowest) + marks

    def grade(self, score: float) -> float:
        _, scores, grades = zip(*self._points, strict=True)
        return round(float(np.interp(score, scores, grades)), 2)

    def around(self, score: float) -> tuple[Mark, Mark | None]:
        """Return the marks below and above `score`. A mark with no agent is the lowest score."""
        below = sum(mark.score <= score for mark in self._points[1:])
        return self._points[below], next(iter(self._points[below + 1 :]), None)
