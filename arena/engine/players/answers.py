"""Reads what a plain agent returned, without trusting the answer's own comparisons."""

import math
from collections.abc import Mapping
from enum import IntEnum
from numbers import Real
from typing import Any

import numpy as np

from arena.games.spells import Cast


class IllegalAnswer(Exception):
    """Raised for an answer that is not legal. The argument, if any, says more of why."""


def read_choice(answer: object, legal: Mapping[Any, int]) -> int:
    """Return the option number of one move, call or cast, or raise IllegalAnswer."""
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
    """Return a weight for every option from a {choice: weight} dict, or raise IllegalAnswer."""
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
    """Return the plain number behind `value`. 1.0 and True then look up as 1 does."""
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
