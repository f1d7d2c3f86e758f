"""Runs either kind of evolution on a stored tournament that has every table."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from arena.arrays import Floats
from arena.console import Console
from arena.engine.seeds import derive
from arena.errors import InputError, require_range
from arena.ratings.assessment import assess
from arena.ratings.bounds import score_bounds
from arena.store.read import Stored
from arena.studies.evolution.moran import Fates, Moran
from arena.studies.evolution.payoffs import Payoffs
from arena.studies.evolution.replicator import replicate

MAX_GENERATIONS, MAX_POPULATION, MAX_SELECTION = 100_000, 1000, 100
CHECKS = 8  # plausible payoffs on which replicator dynamics are tried again


@dataclass(frozen=True)
class Breeding:
    """The settings of an evolution. Without a `population`, the population is infinite."""

    generations: int
    population: int | None
    selection: float

    def check(self, entrants: int, players: int) -> None:
        require_range("generations", self.generations, 1, MAX_GENERATIONS)
        if not 0 < self.selection <= MAX_SELECTION:
            raise InputError(f"selection must be above 0 and at most 100, not {self.selection}.")
        if entrants < 2:
            raise InputError("evolution needs two entrants or more. Add [[agents]] entries.")
        if self.population is not None:
            require_range("population", self.population, max(entrants, players), MAX_POPULATION)


@dataclass(frozen=True)
class Evolution:
    """The outcome of an evolution. Its arrays list the entrants in the order of `names`."""

    breeding: Breeding
    names: list[str]
    shares: Floats
    """(generations + 1, entrants): each entrant's share of the population over time."""
    fates: Fates | None = None
    invasion: Floats | None = None
    shaky: float = 0.0
    """How far a share at the end moved, at most, when the scores were varied within their noise."""


def evolve_store(stored: Stored, breeding: Breeding, console: Console) -> Evolution:
    names, tally, *_ = assess(stored)
    breeding.check(len(names), stored.game["players"])
    lowest, highest = score_bounds(stored)
    span = highest - lowest if np.isfinite(highest - lowest) else float(np.ptp(tally.mean))
    payoffs, seed = Payoffs.of(tally, span or 1.0), derive("evolve", stored.meta["seed"])
    counted = console.counted(range(breeding.generations), breeding.generations, "generation")
    if breeding.population:
        moran = Moran(payoffs, breeding.population, breeding.selection, seed)
        fates = moran.fates(counted)
        pairs = [*combinations(range(len(names)), 2)]
        invasion = moran.invasion(console.counted(pairs, len(pairs), "pair"))
        return Evolution(breeding, names, fates.shares, fates, invasion)
    tables = np.concatenate(
        [[payoffs.mean], payoffs.plausible(CHECKS, np.random.default_rng(seed))]
    )
    shares, ends = replicate(payoffs, tables, breeding.selection, counted)
    return Evolution(breeding, names, shares, shaky=float(np.abs(ends - shares[-1]).max()))
