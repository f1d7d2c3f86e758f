"""The recipes of 64 selector bots. Mentalist is tuned on half of them, and never on the rest.

The set-aside half is more than new draws: each of its kinds has a family of predictors that no
tuning kind has, and every second one has such a scoring rule too. Half of each half
also rotate their top-level choice.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any

from .predictors import (
    Counts,
    EarliestMatch,
    Lag,
    LatestMatch,
    MatchVote,
    Predictor,
    StepCounts,
    Window,
)
from .scoring import Fading, Punishing, Recent, Rule, Streak, WinRate

STREAMS = ("own", "faced", "both")


@dataclass(frozen=True)
class Kind:
    """With several `rules`, the bot follows the one whose advice has done best by `judge`."""

    predictors: list[Callable[[], Predictor]]
    rules: list[Callable[[], Rule]]
    judge: Callable[[], Rule]
    choice: str  # among the candidates: "best", "vote" or "softmax"
    mirrors: bool  # also runs each rule from the other side, and counters what that advises
    cautious: bool  # plays at random while no advice has a score above 0
    noise: float  # the chance of a random play
    rotates: bool  # `judge` also scores each rule's advice shifted by any amount


def _by_stream(predictor: type, *options: Any) -> list[Any]:
    return [partial(predictor, stream, *options) for stream in STREAMS]


FAMILIES: list[Callable[[Random], list[Any]]] = [
    lambda draw: _by_stream(LatestMatch, draw.choice([6, 10, 20, 50])),
    lambda draw: _by_stream(LatestMatch, draw.choice([1, 2, 3, 4])),
    lambda draw: _by_stream(Counts, draw.choice([1, 2]), draw.choice([0.8, 0.9, 1.0])),
    lambda draw: [
        partial(Counts, "own", 0, decay) for decay in draw.sample([0.7, 0.9, 0.98, 1], 2)
    ],
    lambda draw: [partial(Lag, rounds) for rounds in range(1, draw.randint(2, 4))],
]
FAMILY_WEIGHTS = [3, 1, 2, 1, 1]
NEW_FAMILIES: list[Callable[[Random], list[Any]]] = [
    lambda draw: _by_stream(EarliestMatch, draw.choice([5, 12])),
    lambda draw: _by_stream(MatchVote, draw.choice([4, 8])),
    lambda draw: [partial(Window, rounds) for rounds in draw.sample([5, 10, 20, 50, 100], 2)],
    lambda draw: [partial(StepCounts, s, 1, draw.choice([0.9, 1.0])) for s in ("gap", "steps")],
    lambda draw: _by_stream(Counts, 1, draw.choice([0.9, 1.0]), 1),
    lambda draw: [partial(LatestMatch, s, draw.choice([4, 12])) for s in ("gap", "steps")],
]
RULES: list[Callable[[Random], Any]] = [
    lambda draw: partial(Fading, draw.choice([0.7, 0.8, 0.85, 0.9])),
    lambda draw: partial(Fading, draw.choice([0.93, 0.96, 0.99, 1.0])),
    lambda draw: partial(Fading, draw.choice([0.75, 0.88, 0.95]), draw.choice([-0.3, -1.0])),
    lambda draw: partial(Streak, draw.random() < 0.5),
]
NEW_RULES: list[Callable[[Random], Any]] = [
    lambda draw: partial(Recent, draw.choice([5, 10, 20]), draw.choice([0, 1, 2])),
    lambda draw: partial(Punishing, draw.choice([0.3, 0.5, 0.8])),
    lambda draw: partial(WinRate, draw.choice([0.85, 0.95])),
]


def _kind(number: int, set_aside: bool, rotates: bool = False) -> Kind:
    draw = Random(2 * number + set_aside + 1000 * rotates)
    families = draw.choices(FAMILIES, FAMILY_WEIGHTS, k=draw.randint(1, 3) + (not set_aside))
    rules = draw.choices(RULES, k=draw.choice([1, 1, 2, 3]))
    if set_aside:
        families.append(NEW_FAMILIES[number % len(NEW_FAMILIES)])
        if number % 2:
            rules[0] = NEW_RULES[number // 2 % len(NEW_RULES)]
    draw.shuffle(families)  # ties go to the first candidate
    return Kind(
        predictors=[predictor for family in families for predictor in family(draw)],
        rules=[rule(draw) for rule in rules],
        judge=partial(Fading, draw.choice([0.9, 0.94, 0.97, 0.99])),
        choice=draw.choice(["best", "best", "vote", "softmax"]),
        mirrors=draw.random() < 0.4,
        cautious=draw.random() < 0.4,
        noise=draw.choice([0, 0, 0.1, 0.25]),
        rotates=rotates,
    )


TUNING = {f"tuning-{number}": _kind(number, False) for number in range(16)}
SET_ASIDE = {f"set-aside-{number}": _kind(number, True) for number in range(16)}
ROTATING_TUNING = {f"rotating-{number}": _kind(number, False, True) for number in range(16)}
ROTATING_SET_ASIDE = {f"rotating-aside-{number}": _kind(number, True, True) for number in range(16)}
KINDS = TUNING | SET_ASIDE | ROTATING_TUNING | ROTATING_SET_ASIDE
