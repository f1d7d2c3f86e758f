"""Recorders reduce the rounds of matches to what is kept, as they are played."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from arena.arrays import Array, Bools, Floats, Ints
from arena.engine.batch import Batch, Listener
from arena.engine.details import DETAILED_ROUNDS, NEVER, Details
from arena.games.game import Outcome

CURVE_POINTS = 20


class Recorder(Listener):
    """Watches a list of matches, which may be played in several batches.

    A match that is played again replaces what was recorded of it.
    """

    def begin(self, batch: Batch, places: Ints) -> None:
        """Prepare for a batch. `places` are its matches' indices in the whole list."""

    def add(self, round: int, outcome: Outcome) -> None:
        """Record a finished round. The arrays are the game's own, so copy what is kept."""

    def end(self, batch: Batch) -> None:
        """Finish recording a batch that has ended."""


def record(
    batch: Batch, recorders: Sequence[Recorder], places: Ints, most_rounds: int | None = None
) -> None:
    """Play a batch, until its end or until every match in it has lost an entrant."""
    batch.listeners = recorders
    for recorder in recorders:
        recorder.begin(batch, places)
    for round, outcome in enumerate(islice(batch.play(), most_rounds)):
        for recorder in recorders:
            recorder.add(round, outcome)
        if batch.all_void:
            break
    for recorder in recorders:
        recorder.end(batch)


def stretch_ends(rounds: int) -> list[int]:
    """Return the rounds after which each point of a curve is taken."""
    points = min(rounds, CURVE_POINTS)
    return [rounds * (point + 1) // points for point in range(points)]


def credited(outcome: Outcome) -> Floats:
    """Return what a round adds to `score`: its expected points, if the game can tell them."""
    return outcome.points if outcome.expected is None else outcome.expected


class Scores(Recorder):
    """Each seat's mean points a round. No round is kept, so memory stays flat."""

    def __init__(self, players: int, matches: int, rounds: int) -> None:
        self._ends = stretch_ends(rounds)
        self.score: Floats = np.zeros((players, matches))
        """The mean points, with the luck of each round's last draw taken out."""
        self.raw_score: Floats = np.zeros((players, matches))
        self.forfeited: Bools = np.zeros((players, matches), bool)
        self.curve: Floats = np.zeros((len(self._ends), players, matches))
        """`score` over successive stretches of rounds."""
        self.neutralised: Bools | None = np.ones(matches, bool)
        """By match, whether every round was neutralised; None if the game cannot tell."""

    def begin(self, batch: Batch, places: Ints) -> None:
        self._places, self._stretch = places, 0
        self._raw = np.zeros(batch.forfeited.shape)
        self._sums = np.zeros((len(self._ends), *self._raw.shape))
        self._opening, self._unscored = batch.conditions.opening, np.zeros(self._sums.shape)
        self._always = np.ones(batch.matches, bool)
        self._lengths = batch.lengths if batch.conditions.end_chance else None

    def add(self, round: int, outcome: Outcome) -> None:
        self._stretch += round == self._ends[self._stretch]
        if round < self._opening:  # the opening shows only in the curve
            self._unscored[self._stretch] += credited(outcome)
            return
        points, expected, neutralised = outcome.points, credited(outcome), outcome.neutralised
        if self._lengths is not None:
            alive = round < self._lengths
            points, expected = points * alive, expected * alive
            neutralised = None if neutralised is None else neutralised | ~alive
        self._raw += points
        self._sums[self._stretch] += expected
        if neutralised is None:
            self.neutralised = None
        else:
            self._always &= neutralised

    def end(self, batch: Batch) -> None:
        def mean(points: Floats, rounds: int | Array) -> Floats:
            return np.where(batch.forfeited, batch.game.lowest, points / rounds)

        if batch.round + 1 == batch.lengths.max():  # and was not cut short
            batch.game.require_not_below_lowest((self._raw / (batch.lengths - self._opening)).min())
        places, lengths = self._places, np.diff([0, *self._ends])[:, None, None]
        total, scored = self._sums.cumsum(axis=0)[-1], batch.rounds - self._opening
        if self._lengths is None:
            self.score[:, places] = mean(total, scored)
            self.raw_score[:, places] = mean(self._raw, scored)
        else:
            self.score[:, places], self.raw_score[:, places] = _over_expected_length(
                batch, total, self._raw
            )
            # In the curve, a match that has ended goes on at its own mean.
            missed = np.clip(np.array(self._ends)[:, None, None] - self._lengths, 0, lengths)
            self._unscored += missed * total / (self._lengths - self._opening)
        self.forfeited[:, places] = batch.forfeited
        self.curve[..., places] = mean(self._sums + self._unscored, lengths)
        if self.neutralised is not None:
            self.neutralised[places] = self._always


def _over_expected_length(batch: Batch, credit: Floats, points: Floats) -> tuple[Floats, Floats]:
    """Return the score and the raw score of matches that end by chance.

    The score does not count the usual points of the rounds by which a match was longer or shorter
    than expected. That is 0 on average, and the same for every seat.
    """
    game, opening = batch.game, batch.conditions.opening
    played, expected = (
        batch.lengths - opening,
        batch.conditions.survival(batch.rounds)[opening:].sum(),
    )
    usual = 0.0 if game._table is None else game._table.mean()
    usual = usual if game.total is None else game.total / game.players
    credit, points = (np.where(batch.forfeited, game.lowest * played, a) for a in (credit, points))
    return (credit - usual * (played - expected)) / expected, points / expected


class Replays(Recorder):
    """Every round of the `wanted` matches, as one record a round.

    It also keeps their details, of the first `detailed` rounds.
    """

    def __init__(self, wanted: Sequence[int], detailed: int = DETAILED_ROUNDS) -> None:
        self._wanted, self._detailed = wanted, detailed
        self.rounds: dict[int, Array] = {}
        self.details: dict[int, Details] = {}

    def begin(self, batch: Batch, places: Ints) -> None:
        self._kept = np.flatnonzero(np.isin(places, self._wanted))
        self._places, self._length = places[self._kept].tolist(), int(batch.lengths.max())
        self._columns: dict[str, Array] = {}  # each (rounds, ..., kept matches)
        self._held: list[Array] = []  # each (players, kept matches)
        self._throws: list[Array] = []  # each with rows for the round and for `Throws`
        self._is_kept = np.isin(np.arange(batch.matches), self._kept)

    def add(self, round: int, outcome: Outcome) -> None:
        if not self._places:
            return
        fields = {**outcome.public, "moves": outcome.moves, "points": outcome.points}
        for name, array in fields.items():
            if not round:
                compact = {"b": "?", "f": "<f4"}.get(array.dtype.kind, "<i4")
                shape = (self._length, *array.shape[:-1], len(self._kept))
                self._columns[name] = np.zeros(shape, compact)
            self._columns[name][round] = array.take(self._kept, axis=-1)
        if outcome.held is not None and round < self._detailed:
            self._held.append(outcome.held.take(self._kept, axis=-1).astype("<i4"))
        if outcome.throws and round < self._detailed:
            throws = [*map(np.concatenate, zip(*outcome.throws, strict=True))]
            kept = np.flatnonzero(self._is_kept[throws[0]])
            rows = [np.full(len(kept), round), *(row[kept] for row in throws)]
            self._throws.append(np.array(rows, "<i4"))

    def end(self, batch: Batch) -> None:
        layout = [(name, a.dtype, a.shape[1:-1]) for name, a in self._columns.items()]
        records = np.empty((len(self._places), self._length), layout)
        for name, column in self._columns.items():
            records[name] = np.moveaxis(column, -1, 0)
        lengths = batch.lengths[self._kept].tolist()
        each = zip(self._places, records, self._details(batch), lengths, strict=True)
        for place, rounds, details, length in each:
            self.rounds[place], self.details[place] = rounds[:length], details.first(length)

    def _details(self, batch: Batch) -> Iterator[Details]:
        """Yield the details of each kept match."""
        nothing = [None] * len(self._kept)
        held = np.moveaxis(np.array(self._held), -1, 0) if self._held else nothing
        throws = self._throws_by_match() if self._throws else nothing
        forfeits = (batch.forfeit_rounds != NEVER).any(axis=0).tolist()
        for match, *rest in zip(self._kept.tolist(), held, throws, strict=True):
            yield Details(batch.forfeit_rounds[:, match] if forfeits[match] else None, *rest)

    def _throws_by_match(self) -> list[Array]:
        throws = np.concatenate(self._throws, axis=1)
        throws = throws[:, throws[1].argsort(kind="stable")]
        starts = np.searchsorted(throws[1], self._kept[1:])
        return np.split(np.delete(throws, 1, axis=0), starts, axis=1)
