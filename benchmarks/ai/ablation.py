"""Mentalist without each of its parts in turn, against the opponents that it was tuned on."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np

import arena
from agents import mentalist
from agents.mentalist import Mentalist, hands, mixer, opponents, selector
from agents.mentalist.likings import Likings
from agents.mentalist.longest_match import LongestMatch
from agents.mentalist.mana_prices import ManaPrices
from agents.mentalist.memory import Memory
from agents.mentalist.rotator import Rotator
from agents.mentalist.selector import Selector
from agents.mentalist.spell_habits import SpellHabits
from agents.mentalist.tallies import Tallies
from arena import BatchView
from arena.arrays import Array, Floats
from arena.engine.seeds import Match
from arena.hosting.installed import registry
from tests.agents.made_up_people import TUNING as HABITS
from tests.agents.selector_bots.bots import Selectors
from tests.agents.selector_bots.kinds import ROTATING_TUNING, TUNING

from .field import MAGIC, ROUNDS
from .hands import GAMES, percent_won
from .matches import SEED, Maker, mean_of, parser, play_matches
from .roshambo import BOTS, RULES, THROWS, Bots

Removal = AbstractContextManager[Any]


def altered(owner: type, method: str, change: Callable[[Any], Any]) -> Removal:
    """Passes what a method returns through `change`."""
    original = getattr(owner, method)
    return patch.object(owner, method, lambda *arguments: change(original(*arguments)))


def silenced(source: type) -> Removal:
    return altered(source, "recall", lambda sides: [np.zeros_like(side) for side in sides])


def without_casts(pairs: Array) -> Array:
    return pairs.sum(axis=1, keepdims=True) * np.eye(pairs.shape[1], 1)


READING: dict[str, Removal] = {
    "nothing": nullcontext(),
    "memory": silenced(Memory),
    "longest matches": silenced(LongestMatch),
    "tallies": silenced(Tallies),
    "selector": altered(Selector, "leans", np.zeros_like),
    "selector's wary plan": patch.object(selector, "FIRST_PLAN_LIKING", 1e6),
    "selector's poll": patch.object(selector, "POLL_SIZE", 0),
    "rotator": altered(Rotator, "lean", np.zeros_like),
    "likings": patch.object(Likings, "learn", lambda *arguments: None),
    "mixer's second-guessing": patch.object(mixer, "DEEPER_STEP", 0),
    "mixer's settling": patch.object(mixer, "SETTLED", 0),
}
HOLDING: dict[str, Removal] = {
    "nothing": nullcontext(),
    "hands": patch.object(opponents, "MOST_HANDS", 0),
    "hands' further tables": patch.object(hands, "MORE_TABLES", []),
    "hands' favourites": patch.object(hands, "SHARPNESS", 0),
    "hands' avoiding": patch.object(hands, "AVOIDING", 0),
    "hands' split by result": patch.object(hands, "BY_RESULT", 0),
}
CASTING: dict[str, Removal] = {
    "nothing": nullcontext(),
    "mana prices": altered(ManaPrices, "prices", np.zeros_like),
    "forecast of spells": altered(SpellHabits, "pairs", without_casts),
    "melee": patch.object(mentalist, "spell_effects", lambda game: None),
}


class Ablated(Mentalist):
    """Plays without one part of `READING`, so that all such can share a batch and its bots."""

    def __init__(self, part: str) -> None:
        super().__init__()
        self.removal = READING[part]

    def start(self, view: BatchView) -> None:
        with self.removal:
            super().start(view)

    def act(self, view: BatchView) -> Array:
        with self.removal:
            return super().act(view)

    def observe(self, last: BatchView) -> None:
        with self.removal:
            super().observe(last)


def expected_wins(parts: list[str], bots: Maker, count: int, matches: int, seed: int) -> Floats:
    """Return the net wins (parts, bots, matches) against `count` bots that take rows in turn."""
    agents: dict[str, Maker] = {part: partial(Ablated, part) for part in parts}
    listed = [Match((part, "bots"), n) for part in parts for n in range(count * matches)]
    scores = play_matches(RULES, agents | {"bots": bots}, THROWS, listed, seed)
    return THROWS * scores.score[0].reshape(len(parts), matches, count).swapaxes(1, 2)


def magic_standing(seed: int) -> dict[str, Any]:
    house = [name for name in registry("arena.agents") if name not in ("mentalist", "pattern")]
    agents = [{"use": "agents.mentalist:Mentalist", "name": "ablated"}, *house]
    config = {"seed": seed, "rounds": ROUNDS, "repetitions": 3, "game": MAGIC, "agents": agents}
    results = arena.run(config | {"challengers": ["ablated"]}, jobs=1, quiet=True)
    return next(standing for standing in results.standings if standing["agent"] == "ablated")


def main() -> None:
    arguments = parser(__doc__, matches=3)
    parts = READING | HOLDING | CASTING
    arguments.add_argument("--parts", nargs="+", choices=parts, default=parts)
    arguments.set_defaults(seed=SEED + 2)  # these results chose the parts, so they have their own
    options = arguments.parse_args()
    matches, seed = options.matches, options.seed
    print(f"{'without':26}" + "".join(f"{name:>16}" for name in GAMES))
    for part in filter(HOLDING.get, options.parts):
        with HOLDING[part]:
            won = [percent_won(Mentalist, g, HABITS, 10 * matches, seed) for g in GAMES.values()]
        print(f"{part:26}" + "".join(f"{mean_of(each, 1):>16}" for each in won), flush=True)
    if reading := [*filter(READING.get, options.parts)]:
        kinds = [*TUNING, *ROTATING_TUNING]
        public = expected_wins(reading, partial(Bots, BOTS), len(BOTS), matches, seed)
        generated = expected_wins(reading, partial(Selectors, kinds), len(kinds), matches, seed)
        print(f"\n{'without':26}{'OpenSpiel':>16}{'selectors':>16}{'rotating':>16}")
        for part, *wins in zip(reading, public, *np.split(generated, 2, axis=1), strict=True):
            print(f"{part:26}" + "".join(f"{mean_of(each, 1):>16}" for each in wins), flush=True)
    print("\nMagic for three, against the house agents")
    for part in filter(CASTING.get, options.parts):
        with CASTING[part]:
            print(
                f"{part:26}"
                + "{score:.3f} ({low:.3f} to {high:.3f})".format(**magic_standing(seed))
            )


if __name__ == "__main__":
    main()
