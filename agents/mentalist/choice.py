"""Learns how an opponent picks among options by how well each has done."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .sums import add_up, dot

LOWEST_MERIT = -30.0  # below the best; smaller chances would become slow, subnormal numbers


class Score(NamedTuple):
    """A fading sum of one of the signals that each option gets after a round."""

    signal: str
    decay: float
    first_weight: float = 0.0
    least: float | None = None  # a signal below this ends a streak, and the score starts again

    @property
    def scale(self) -> float:
        """Return a factor by which all scores vary about as much, so that one step suits all."""
        return float((1 - self.decay**2) ** 0.5)


class Choice:
    """A softmax of merits. An option's merit is a liking for it, plus its weighted scores."""

    def __init__(self, rules: Sequence[Score], options: int, columns: int) -> None:
        self.rules = rules
        self.scores = np.zeros((len(rules), options, columns), np.float32)
        first = np.array([[rule.first_weight] for rule in rules], np.float32)
        self.weights = first.repeat(columns, axis=1)
        self._scales = np.array([[rule.scale] for rule in rules], np.float32)

    def mix(self, options: Array, likings: Array) -> Array:
        """Return each move's chance (moves, columns), mixing `options` (moves, n, columns)."""
        merits = dot("sc,soc->oc", self.weights * self._scales, self.scores)
        merits += likings
        self.picked = softmax(merits)
        """(options, columns): the chance that each option is picked."""
        return dot("moc,oc->mc", options, self.picked)

    def learn(self, signals: Mapping[str, Array], chance: Array, pull: Array, step: float) -> Array:
        """Raise the `chance` that the mix gave to the move made, and score the round.

        `signals` are (options, columns), and that named `played` is the same chance by option.
        Returns the slope of `pull` times `chance` in each option's merit.
        """
        slopes = signals["played"] - chance
        slopes *= self.picked
        slopes *= pull
        self.weights += step * self._scales * dot("soc,oc->sc", self.scores, slopes)
        add_round(self.rules, self.scores, signals)
        return np.asarray(slopes)


def softmax(merits: Array, axis: int = 0) -> Array:
    """Turn merits into chances along an axis, in place."""
    merits -= merits.max(axis, keepdims=True)
    np.exp(merits.clip(LOWEST_MERIT, 0, out=merits), out=merits)
    merits /= np.expand_dims(add_up(merits, axis), axis)
    return merits


def add_round(rules: Sequence[Score], scores: Array, signals: Mapping[str, Array]) -> None:
    """Add a round's `signals` to each rule's `scores` (rules, options, columns)."""
    for rule, score in zip(rules, scores, strict=True):
        score *= rule.decay
        score += signals[rule.signal]
        if rule.least is not None:
            score *= signals[rule.signal] >= rule.least
