"""Mentalist without each of its parts in turn, against the opponents that it was tuned on."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

import arena
from agents import mentalist
from agents.mentalist import Mentalist, mixer, selector
from agents.mentalist.longest_match import LongestMatch
from agents.mentalist.mana_prices import ManaPrices
from agents.mentalist.memory import Memory
from agents.mentalist.selector import Selector
from agents.mentalist.spell_habits import SpellHabits
from agents.mentalist.tallies import Tallies
from arena.arrays import Array
from arena.hosting.installed import registry
from tests.agents.selector_bots.bots import Selectors
from tests.agents.selector_bots.kinds import TUNING

from .contest_bots import contest_bots
from .field import MAGIC, ROUNDS
from .matches import SEED, mean_of, parser
from .rivals import TUNING_FILES, expected_wins
from .roshambo import BOTS, net_wins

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
    "selector's learning": patch.multiple(selector, WEIGHT_STEP=0, LIKING_STEP=0),
    "selector's wary plan": patch.object(selector, "FIRST_PLAN_LIKING", 1e6),
    "selector's poll": patch.object(selector, "POLL_SIZE", 0),
    "mixer's second-guessing": patch.object(mixer, "DEEPER_STEP", 0),
    "mixer's settling": patch.object(mixer, "SETTLED", 0),
}
CASTING: dict[str, Removal] = {
    "nothing": nullcontext(),
    "mana prices": altered(ManaPrices, "prices", np.zeros_like),
    "forecast of spells": altered(SpellHabits, "pairs", without_casts),
    "melee": patch.object(mentalist, "spell_effects", lambda game: None),
}


def magic_standing(seed: int) -> dict[str, Any]:
    house = [name for name in registry("arena.agents") if name not in ("mentalist", "pattern")]
    agents = [{"use": "agents.mentalist:Mentalist", "name": "ablated"}, *house]
    config = {"seed": seed, "rounds": ROUNDS, "repetitions": 3, "game": MAGIC, "agents": agents}
    results = arena.run(config | {"challengers": ["ablated"]}, jobs=1, quiet=True)
    return next(standing for standing in results.standings if standing["agent"] == "ablated")


def main() -> None:
    arguments = parser(__doc__, matches=10)
    arguments.add_argument("folder", type=Path, help="of the contest bots")
    arguments.add_argument(
        "--parts", nargs="+", choices=READING | CASTING, default=READING | CASTING
    )
    arguments.set_defaults(seed=SEED + 2)  # these results chose the parts, so they have their own
    options = arguments.parse_args()
    matches, seed, files = options.matches, options.seed, [options.folder / f for f in TUNING_FILES]
    print(f"{'without':26}{'OpenSpiel':>16}{'selectors':>16}{'contest bots':>16}")
    for part in filter(READING.get, options.parts):
        with READING[part]:
            wins = [
                net_wins(Mentalist, BOTS, range(matches), seed),
                expected_wins(Mentalist, partial(Selectors, TUNING), len(TUNING), matches, seed),
                expected_wins(Mentalist, contest_bots(files, seed), len(files), matches, seed),
            ]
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
