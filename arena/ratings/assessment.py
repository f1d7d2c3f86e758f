"""The scores of a stored tournament and their noise: what both ranks and further waves rest on."""

from math import comb
from typing import NamedTuple

import numpy as np

from arena.arrays import Ints
from arena.errors import InputError
from arena.ratings import noise, settling
from arena.ratings.bounds import score_bounds
from arena.ratings.intervals import Estimate, estimate
from arena.ratings.pods import levelled
from arena.ratings.tally import Tally, tally
from arena.store.read import Stored


class Assessment(NamedTuple):
    """A tournament's scores and noise.

    `counts` and `ranked` refer to entrants by place in `names`.
    """

    names: list[str]
    counts: Tally
    ranked: Ints
    scores: Estimate
    """The scores of the `ranked` entrants, in that order."""
    coverage: float
    """The share of all possible tables that was played."""


def assess(stored: Stored) -> Assessment:
    """Tally the stored matches, and estimate the scores of the entrants that are ranked."""
    names = [entrant.name for entrant in stored.playing]
    players, challengers = stored.game["players"], stored.config["challengers"]
    counts = tally(stored.scores(), len(names))
    if counts is None:
        reasons = [f"\n  {e.name}: {e.reason}" for e in stored.entrants if e.reason]
        cause = f"Every table seats an excluded entrant:{''.join(reasons)}"
        raise InputError(
            f"there is no match to rank. {'Finish the run.' if stored.tables else cause}"
        )
    if stored.meta.get("settling"):
        counts = settling.cautious(counts, noise.unit(players))
        counts = settling.with_unseen_results(counts, score_bounds(stored))
    ranked = np.flatnonzero(counts.tables * [name in (challengers or [name]) for name in names])
    others = len(set(names).difference(challengers or ()))
    seats = players - bool(challengers)
    others += seats - 1 if stored.config.get("self_play") else 0  # choices with repetition
    possible = (len(ranked) if challengers else 1) * comb(others, seats)
    coverage = len(counts.members) / possible
    pods = _pods(stored, names)
    everyone = estimate(levelled(counts, pods) if pods else counts, coverage)
    return Assessment(names, counts, ranked, everyone.of(ranked), coverage)


def _pods(stored: Stored, names: list[str]) -> list[list[int]]:
    """Return the members of each pod of the draw, as places in `names`."""
    places = {name: place for place, name in enumerate(names)}
    pods = stored.meta["draw"].get("pods") or ()
    return [[places[name] for name in pod if name in places] for pod in pods]
