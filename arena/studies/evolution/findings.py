"""Runs either kind of evolution on a stored tournament that has every table."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from arena.arrays import Floats, Ints
from arena.console import Console
from arena.engine.seeds import derive
from arena.errors import InputError, require_range
from arena.ratings.assessment import assess
from arena.ratings.bounds import score_bounds
from arena.store.read import Stored
from arena.studies.evolution.moran import Fates, Moran
from arena.studies.evolution.payoffs import Payoffs
from arena.studies.evolution.reasons import TIE, Reasons, reasons_for
from arena.studies.evolution.replicator import replicate

MAX_GENERATIONS, MAX_POPULATION, MAX_SELECTION = 100_000, 1000, 100
SURVIVES = 0.01  # the least share that counts as surviving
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
    reasons: Reasons
    fates: Fates | None = None
    invasion: Floats | None = None
    shaky: float = 0.0
    """How far a share at the end moved, at most, when the scores were varied within their noise."""

    @property
    def order(self) -> list[int]:
        """The entrants' places, the most successful first. Of those that died out, the best."""
        success = self.fates.fixation[0] if self.fates else self.shares[-1].round(12)
        return [*map(int, np.lexsort([-self.reasons.against_survivors, -success]))]

    @property
    def survivors_score(self) -> float:
        return round(float(self.shares[-1] @ self.reasons.against_survivors), 9) + 0.0

    @property
    def verdicts(self) -> Ints:
        """(newcomer, resident): 1 if it surely invades, -1 if it is surely repelled, or else 0."""
        if self.invasion is None or not (size := self.breeding.population):
            return self.reasons.leads
        _, low, high = size * self.invasion  # as multiples of a neutral mutant's chance
        return np.asarray(1 * (low > 1 + TIE) - 1 * (high < 1 - TIE))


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
        reasons = reasons_for(payoffs, fates.shares[-1])
        return Evolution(breeding, names, fates.shares, reasons, fates, invasion)
    tables = np.concatenate(
        [[payoffs.mean], payoffs.plausible(CHECKS, np.random.default_rng(seed))]
    )
    shares, ends = replicate(payoffs, tables, breeding.selection, counted)
    shaky = float(np.abs(ends - shares[-1]).max())
    return Evolution(breeding, names, shares, reasons_for(payoffs, shares[-1]), shaky=shaky)
