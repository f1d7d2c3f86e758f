"""One pass over the stored matches, keeping only what the statistics need."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice

import numpy as np

from arena.arrays import Bools, Floats, Ints
from arena.ratings import noise
from arena.ratings.noise import Noise
from arena.store.read import BLOCK, TableScores


@dataclass(frozen=True)
class Tally:
    """The means and the noise at every table.

    An entrant that has several seats at a table has their mean in each, and counts there once.
    """

    entrants: int
    members: Ints  # (tables, players)
    repetitions: Ints  # (tables,)
    mean: Floats  # (tables, players)
    raw_mean: Floats  # (tables, players)
    forfeits: Ints  # (tables, players)
    noise: Noise  # of `mean`
    match_noise: Noise  # a second estimate, from single matches
    by_seat: Floats  # (entrants, seats), summed over tables
    curves: Floats  # (entrants, stretches), summed over tables
    neutralised: Bools | None  # (tables,)

    @property
    def tables(self) -> Floats:
        """Return how many tables seat each entrant: (entrants,)."""
        return self.total(np.ones(self.members.shape))

    @cached_property
    def counted(self) -> Bools:
        """Return a mask (tables, players) that is False for an entrant's further seats."""
        return _first_seats(self.members)

    def total(self, values: Floats) -> Floats:
        """Sum `values` (tables, players) for each entrant, giving (entrants,)."""
        once = values.reshape(self.members.shape) * self.counted
        return np.bincount(self.members.ravel(), once.ravel(), self.entrants).astype(float)

    def average(self, values: Floats) -> Floats:
        """Average `values` for each entrant, giving (entrants,). Every table counts the same."""
        return self.total(values) / np.maximum(self.tables, 1)

    def pair_total(self, values: Floats) -> Floats:
        """Sum `values` (tables, players, players) for each pair: (entrants, entrants)."""
        pairs = self.members[:, :, None] * self.entrants + self.members[:, None]
        values = values * (self.counted[:, :, None] & self.counted[:, None])
        return (
            np.bincount(pairs.ravel(), values.ravel(), self.entrants**2)
            .reshape(self.entrants, self.entrants)
            .astype(float)
        )


def tally(tables: Iterable[TableScores], entrants: int) -> Tally | None:
    """Reduce the tables' matches to means and noise. Return None if no match has been played."""
    parts = []
    flags: list[bool | None] = []
    by_seat: Floats = np.empty(0)
    curves = by_seat
    for block in _blocks(tables):
        members, score, raw_score, forfeit, rotation, curve = (
            np.array([getattr(table, name) for table in block])
            for name in ("members", "score", "raw_score", "forfeit", "rotation", "curves")
        )
        if not flags:
            by_seat, curves = (np.zeros((entrants, size)) for size in curve.shape[1:])
        counted, forfeits = _first_seats(members)[..., None], forfeit.sum(axis=(1, 2))
        if not counted.all():
            same = members[:, :, None] == members[:, None]
            shares = same / same.sum(axis=2, keepdims=True)
            score, raw_score = (np.einsum("trsm,tmn->trsn", a, shares) for a in (score, raw_score))
            curve, forfeits = shares @ curve, np.einsum("tm,tmn->tn", forfeits, same)
        seated = noise.seatings(rotation)
        weights = noise.weights(seated)[..., None, None]
        in_seat, raw_in_seat = ((values * weights).sum(axis=1) for values in (score, raw_score))
        np.add.at(by_seat, members, in_seat.swapaxes(1, 2) * counted)
        np.add.at(curves, members, curve * counted)
        parts.append(
            (
                *(members, np.full(len(block), score.shape[1])),
                *(in_seat.mean(axis=1), raw_in_seat.mean(axis=1), forfeits),
                *noise.between_units(score, rotation, seated),
                *noise.between_matches(score, rotation, seated),
            )
        )
        flags += [table.neutralised for table in block]
    if not parts:
        return None
    members, repetitions, mean, raw_mean, forfeits, *noises = map(
        np.concatenate, zip(*parts, strict=True)
    )
    return Tally(
        entrants,
        members,
        repetitions,
        mean,
        raw_mean,
        forfeits,
        Noise(*noises[:2]),
        Noise(*noises[2:]),
        by_seat,
        curves,
        None if None in flags else np.array(flags),
    )


def tally_of_units(members: Ints, units: Sequence[Floats], unit: int, entrants: int) -> Tally:
    """Build a tally from each table's scores (units, players). A unit is `unit` repetitions."""
    sizes = np.array([len(each) for each in units])
    starts, values = sizes.cumsum() - sizes, np.concatenate(units)
    mean = np.add.reduceat(values, starts) / sizes[:, None]
    spread, freedom = values - mean.repeat(sizes, axis=0), np.maximum(sizes - 1.0, 1)
    squares = np.add.reduceat(spread[:, :, None] * spread[:, None], starts)
    found, none = Noise(squares / (freedom * sizes)[:, None, None], freedom), np.empty(0)
    forfeits = np.zeros(members.shape, np.int64)
    return Tally(
        entrants, members, sizes * unit, mean, mean, forfeits, found, found, none, none, None
    )


def _first_seats(members: Ints) -> Bools:
    """Mark each entrant's first seat. Members are in order, so its seats are side by side."""
    return np.asarray(np.diff(members, axis=1, prepend=-1) != 0)


def _blocks(tables: Iterable[TableScores]) -> Iterator[list[TableScores]]:
    """Yield runs of tables with equally many scores, so that one numpy call serves a run."""
    for size, alike in groupby(tables, lambda table: table.score.size):
        while block := list(islice(alike, max(1, BLOCK // size))):
            yield block
