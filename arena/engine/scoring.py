"""Adds up the rounds of a batch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from arena.arrays import Array, Bools, Floats
from arena.engine.batch import Batch
from arena.games.game import Outcome

CURVE_POINTS = 20


@dataclass(frozen=True)
class Scores:
    score: Floats  # (players, matches): mean points a round, with the last draw's luck taken out
    raw_score: Floats  # (players, matches)
    forfeited: Bools  # (players, matches)
    curve: Floats  # (stretches, players, matches): `score` over successive stretches of rounds
    neutralised: Bools | None  # (matches,): in every round; None if the game cannot tell
    replays: Array  # (recorded, rounds) records


def stretch_ends(rounds: int) -> list[int]:
    """The rounds after which each point of a curve is taken."""
    points = min(rounds, CURVE_POINTS)
    return [rounds * (point + 1) // points for point in range(points)]


def credited(outcome: Outcome) -> Floats:
    """What a round adds to `score`: its expected points, where the game can tell them."""
    return outcome.points if outcome.expected is None else outcome.expected


def score(
    batch: Batch, recorded: Sequence[int] = (), progress: Callable[[int], None] | None = None
) -> Scores:
    """Play the batch. Rounds are kept only for the `recorded` matches, so memory stays flat."""
    ends = stretch_ends(batch.rounds)
    raw = np.zeros(batch.forfeited.shape)
    sums = np.zeros((len(ends), *raw.shape))
    neutralised: Bools | None = np.ones(batch.matches, bool)
    kept = np.array(recorded, dtype=np.int64)
    replays: Array = np.empty((0, 0))
    stretch = 0
    for round, outcome in enumerate(batch.play()):
        stretch += round == ends[stretch]
        raw += outcome.points
        sums[stretch] += credited(outcome)
        if neutralised is not None:
            neutralised = None if outcome.neutralised is None else neutralised & outcome.neutralised
        if kept.size:
            fields = _replay_fields(outcome)
            if not round:
                layout = [(name, _compact(a), a.shape[:-1]) for name, a in fields.items()]
                replays = np.empty((kept.size, batch.rounds), layout)
            for name, array in fields.items():
                replays[name][:, round] = np.moveaxis(array.take(kept, axis=-1), -1, 0)
        if progress:
            progress(round + 1)

    def mean(points: Floats, rounds: int | Array) -> Floats:
        return np.where(batch.forfeited, batch.game.lowest, points / rounds)

    lengths = np.diff([0, *ends])[:, None, None]
    return Scores(
        score=mean(sums.cumsum(axis=0)[-1], batch.rounds),
        raw_score=mean(raw, batch.rounds),
        forfeited=batch.forfeited,
        curve=mean(sums, lengths),
        neutralised=neutralised,
        replays=replays,
    )


def _replay_fields(outcome: Outcome) -> dict[str, Array]:
    return {**outcome.public, "moves": outcome.moves, "points": outcome.points}


def _compact(array: Array) -> str:
    return {"b": "?", "f": "<f4"}.get(array.dtype.kind, "<i4")
