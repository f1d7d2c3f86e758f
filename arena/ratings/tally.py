"""One pass over the stored matches, keeping only what the statistics need."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from arena.arrays import Bools, Floats, Ints
from arena.store.read import TableScores


@dataclass(frozen=True)
class Tally:
    """The means and the noise at every table."""

    entrants: int
    members: Ints  # (tables, players)
    repetitions: Ints  # (tables,)
    units: Ints  # (tables,): how many independent parts `noise` rests on
    mean: Floats  # (tables, players)
    raw_mean: Floats  # (tables, players)
    noise: Floats  # (tables, players, players): the covariance of `mean`
    by_seat: Floats  # (entrants, seats), summed over tables
    curves: Floats  # (entrants, stretches), summed over tables
    forfeits: Ints  # (entrants,)
    neutralised: Bools | None  # (tables,)

    @property
    def tables(self) -> Floats:
        """(entrants,): how many tables seat each."""
        return self.total(np.ones(self.members.shape))

    def total(self, values: Floats) -> Floats:
        """(entrants,): each entrant's sum of `values` (tables, players)."""
        return np.bincount(self.members.ravel(), values.ravel(), self.entrants).astype(float)

    def average(self, values: Floats) -> Floats:
        """(entrants,): each entrant's mean of `values`, every table counting the same."""
        return self.total(values) / np.maximum(self.tables, 1)

    def pair_total(self, values: Floats) -> Floats:
        """(entrants, entrants): each pair's sum of `values` (tables, players, players)."""
        pairs = self.members[:, :, None] * self.entrants + self.members[:, None]
        values = np.broadcast_to(values, pairs.shape)
        return (
            np.bincount(pairs.ravel(), values.ravel(), self.entrants**2)
            .reshape(self.entrants, self.entrants)
            .astype(float)
        )


def tally(tables: Iterable[TableScores], entrants: int) -> Tally | None:
    """None if no match has been played."""
    rows: list[tuple[object, ...]] = []
    flags = []
    by_seat: Floats = np.empty(0)
    curves, forfeits = by_seat, np.zeros(entrants, np.int64)
    for table in tables:
        if not rows:
            by_seat, curves = (np.zeros((entrants, size)) for size in table.curves.shape)
        by_seat[table.members] += table.score.mean(axis=0).T
        curves[table.members] += table.curves
        forfeits[table.members] += table.forfeit.sum(axis=(0, 1))
        means = (table.score.mean(axis=(0, 1)), table.raw_score.mean(axis=(0, 1)))
        units = _units(table)
        rows.append((table.members, len(table.score), len(units), *means, _noise(units)))
        flags.append(table.neutralised)
    if not rows:
        return None
    members, repetitions, parts, mean, raw_mean, noise = map(np.array, zip(*rows, strict=True))
    neutralised = None if None in flags else np.array(flags)
    return Tally(
        entrants,
        members,
        repetitions,
        parts,
        mean,
        raw_mean,
        noise,
        by_seat,
        curves,
        forfeits,
        neutralised,
    )


def _units(table: TableScores) -> Floats:
    """(units, members): the smallest parts of a table's play in which seating cancels out.

    That is a repetition, or with three players a repetition and its mirror image.
    Where there are too few of those, smaller parts serve, and seat advantages count as noise.
    """
    repetitions, players, _ = table.score.shape
    if repetitions == 1:
        return np.take_along_axis(table.score[0], table.rotation[0].argsort(axis=0), axis=0)
    size = 2 if players == 3 and repetitions > 2 and repetitions % 2 == 0 else 1
    return np.asarray(table.score.reshape(-1, size * players, players).mean(axis=1))


def _noise(units: Floats) -> Floats:
    spread = units - units.mean(axis=0)
    products: Floats = np.einsum("ui,uj->ij", spread, spread)
    return products / (len(units) * (len(units) - 1))
