"""What a training environment gives and takes, from a plain agent's view."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from arena.arrays import Array
from arena.engine.observation import Layout, Part
from arena.engine.players.plain_views import Asking
from arena.errors import InputError, require_range
from arena.view import View

WINDOW, MAX_WINDOW = 4, 1000
REMEMBERED = 4096  # distinct rounds and questions. Most come again, and are slow to work out


def encode(view: View, window: int = WINDOW) -> Array:
    """Return the observation that an environment with that `window` gives at this decision."""
    require_range("window", window, 0, MAX_WINDOW)
    asking = _asking(view)
    layout: Layout = asking.layout
    shown = tuple(getattr(view, part.name, _ABSENT) for part in layout.asked)
    out = np.zeros(layout.width(window), np.float32)
    out[: layout.question_width] = _question(asking, view.seat, shown)
    out[layout.clock] = view.round / view.rounds
    rounds = out[layout.question_width :].reshape(window, layout.round_width)
    for age in range(min(window, len(view.history))):
        rounds[age] = _round(asking, view.seat, view.history[-1 - age])
    return out


def action_mask(view: View) -> Array:
    """Return 1 for each action that is legal at this decision, and 0 for the others."""
    asking = _asking(view)
    mask = np.zeros(asking.layout.actions, np.int8)
    mask[[asking.numbers[choice] for choice in view.legal]] = 1
    return mask


def decode(view: View, action: int) -> Any:
    """Turn an action into the agent's answer. An illegal action gives the first legal answer."""
    options = _asking(view).options
    choice = options[action] if 0 <= action < len(options) else _ABSENT
    return choice if choice in view.legal else view.legal[0]


_ABSENT = object()


def _asking(view: View) -> Asking:
    if not isinstance(asking := getattr(type(view), "_asking", None), Asking):
        raise InputError(
            "arena.rl needs the view that a plain agent's call, act or cast is given, "
            "or one from arena.view_after."
        )
    return asking


@lru_cache(REMEMBERED)
def _question(asking: Asking, seat: int, shown: tuple[Any, ...]) -> Array:
    fields = _arrays(asking, asking.layout.asked, shown)
    return asking.layout.question(asking.method, np.array([seat]), fields)


@lru_cache(REMEMBERED)
def _round(asking: Asking, seat: int, past: Any) -> Array:
    shown = [getattr(past, part.name, _ABSENT) for part in asking.layout.past]
    return asking.layout.round(np.array([seat]), _arrays(asking, asking.layout.past, shown))


def _arrays(asking: Asking, parts: Sequence[Part], shown: Sequence[Any]) -> dict[str, Array]:
    """Return one row of each field, with option numbers for the labels that plain agents see."""
    return {
        part.name: np.array([_numbered(value, asking.label_numbers.get(part.name), part)])
        for part, value in zip(parts, shown, strict=True)
        if value is not _ABSENT
    }


def _numbered(value: Any, numbers: Mapping[Any, int] | None, part: Part) -> Any:
    if numbers is None:
        return value
    if value not in numbers:
        return [_numbered(item, numbers, part) for item in value]
    last = numbers[value] == len(numbers) - 1
    return -1 if last and part.low < 0 else numbers[value]  # as for a call not yet made
