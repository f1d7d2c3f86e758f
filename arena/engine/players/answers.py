"""Reads what a plain agent returned, believing none of its own comparisons."""

import math
from collections.abc import Callable, Mapping
from enum import IntEnum
from itertools import chain
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from arena.arrays import Array, Bools, Floats
from arena.games.spells import Cast

_WHOLE = {int, bool, np.int64, np.int32, np.bool_}
_REAL = {*_WHOLE, float, np.float64, np.float32}


class IllegalAnswer(Exception):
    """The argument, if any, says what is wrong beyond the answer not being legal."""


class Legal(NamedTuple):
    """What the rows of a question may answer, where choices are plain numbers."""

    mask: Bools  # (rows, options)
    for_all: bytes  # the numbers that every row may answer

    @classmethod
    def of(cls, mask: Bools) -> "Legal":
        return cls(mask, bytes(np.flatnonzero(mask[:, :256].all(axis=0)).tolist()))

    def allows(self, numbers: bytes, rows: Callable[[], Array]) -> bool:
        """`rows` gives the row of each number."""
        if not numbers.translate(None, self.for_all):
            return True
        known = np.frombuffer(numbers, np.uint8)
        return bool(known.max() < self.mask.shape[1] and self.mask[rows(), known].all())


def read_in_bulk(answers: list[Any], legal: Legal | None) -> Array | None:
    """The usual cases: all answers are small legal numbers, or all are mixes of those.

    Returns choices (rows,) or weights (rows, options). None means that they must be read singly.
    """
    if legal is None:
        return None
    kinds = {*map(type, answers)}
    try:
        if kinds <= _WHOLE:
            numbers = bytes(map(int, answers)) if np.bool_ in kinds else bytes(answers)
            allowed = legal.allows(numbers, lambda: np.arange(len(answers)))
            return np.frombuffer(numbers, np.uint8) if allowed else None
        if dict in kinds and kinds - _WHOLE == {dict}:
            mixes = (
                answers if len(kinds) == 1 else [a if type(a) is dict else {a: 1} for a in answers]
            )
            return _read_mixes(mixes, legal)
    except (ValueError, TypeError, OverflowError):
        pass
    return None


def _read_mixes(mixes: list[dict[Any, Any]], legal: Legal) -> Floats | None:
    keys = [*chain.from_iterable(mixes)]
    values = [*chain.from_iterable(map(dict.values, mixes))]
    if not ({*map(type, keys)} <= _WHOLE and {*map(type, values)} <= _REAL):
        return None
    numbers, given = bytes(keys), np.fromiter(values, float, len(values))
    rows = np.arange(len(mixes)).repeat(np.frombuffer(bytes(map(len, mixes)), np.uint8))
    if not (legal.allows(numbers, lambda: rows) and 0 <= given.min() <= given.max() < math.inf):
        return None
    weights = np.zeros(legal.mask.shape)
    weights[rows, np.frombuffer(numbers, np.uint8)] = given
    return weights if np.bincount(rows, given, len(mixes)).all() else None


def read_choice(answer: object, legal: Mapping[Any, int]) -> int:
    """The option number of one move, call or cast."""
    plain: object
    if answer is None:
        plain = None
    elif isinstance(answer, Cast) and type(answer.spell) in (str, np.str_):
        plain = (answer.spell, _number(answer.target), _number(answer.amount))
    else:
        plain = _number(answer)
    if plain not in legal:
        raise IllegalAnswer
    return legal[plain]


def read_mix(answer: Mapping[Any, Any], legal: Mapping[Any, int], options: int) -> list[float]:
    """A weight for every option."""
    weights = [0.0] * options
    for choice, weight in answer.items():
        if type(weight) is not float:
            if not isinstance(weight, Real | np.bool_):
                raise IllegalAnswer("a mix's weights must be numbers")
            try:
                weight = float(weight)
            except OverflowError:
                weight = math.inf
        if not 0 <= weight < math.inf:
            raise IllegalAnswer("a mix's weights must be finite and not negative")
        if weight:
            known = type(choice) is int and choice in legal
            weights[legal[choice] if known else read_choice(choice, legal)] += weight
    if not any(weights):
        raise IllegalAnswer("a mix needs a weight above 0")
    return weights


def _number(value: object) -> int | float:
    """The plain number behind `value`. 1.0 and True then look up as 1 does."""
    if type(value) in (int, bool, float):
        return value  # type: ignore[return-value]
    if isinstance(value, IntEnum):
        return int.__index__(value)
    if isinstance(value, np.generic | np.ndarray) and type(value).__module__ == "numpy":
        array = np.asarray(value)
        if array.ndim == 0 and array.dtype.kind in "biuf":
            return float(array)
    if isinstance(value, list | tuple | np.ndarray):
        raise IllegalAnswer("a mix is a dict {choice: weight}, and a spell a Cast")
    if isinstance(value, int):
        raise IllegalAnswer(f"{type(value).__name__} is a subclass of int, not a plain number")
    raise IllegalAnswer
