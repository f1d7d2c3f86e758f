"""Puts the statistics of a stored tournament together, best entrant first."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from arena.arrays import Floats, Ints
from arena.errors import InputError
from arena.ratings import nash_averaging, noise, ranks, settling
from arena.ratings.assessment import assess
from arena.ratings.bounds import score_bounds
from arena.ratings.intervals import Estimate
from arena.ratings.tally import Tally
from arena.store.code import python_files
from arena.store.read import Stored, StoredEntrant
from arena.uploads.given import code_of
from arena.uploads.submission import normalised_code

DIGITS = 12


class Standing(NamedTuple):
    """One line of the leaderboard."""

    rank: int
    agent: str
    score: float
    low: float
    high: float
    rank_low: int
    rank_high: int
    raw_score: float
    matches: int
    forfeits: int


class Profile(NamedTuple):
    """One ranked entrant's score broken down by opponent, by seat and over the rounds."""

    against: dict[str, float]  # its score when that other is at the table, worst first
    by_seat: list[float]
    curve: list[float]


class Undecided(NamedTuple):
    """Two neighbours on the leaderboard that cannot be told apart."""

    upper: str
    lower: str
    repetitions: int | None
    """How many repetitions would separate the two, or None if their gap may well be 0."""
    tied: bool
    same_code: bool


class Forfeits(NamedTuple):
    """The matches that one entrant forfeited, whether or not it is ranked."""

    agent: str
    matches: int
    against: dict[str, int]  # how many of them seated that rival, most first


class NashRating(NamedTuple):
    """One line of the ranking by Nash averaging."""

    rank: int
    agent: str
    rating: float
    weight: float


@dataclass(frozen=True)
class Ratings:
    """All that the reports say of a tournament."""

    standings: list[Standing]
    profiles: dict[str, Profile]
    undecided: list[Undecided]
    forfeits: list[Forfeits]
    nash_averaging: list[NashRating] | None
    identical: list[list[str]]
    fair_share: float
    neutralised: float | None
    tables: int
    matches: int
    sampled: bool
    complete: bool
    settled: bool | None
    """Whether the order was settled, or None if the config did not ask for settling."""
    scale: dict[str, float]
    """The scores of the agents that the grades are measured by."""


def rate(stored: Stored) -> Ratings:
    """Compute the standings, and all other statistics, of a stored tournament."""
    names, counts, ranked, scores, coverage = assess(stored)
    players, repetitions = stored.game["players"], stored.config["repetitions"]
    challengers, waves = stored.config["challengers"], stored.meta.get("settling")
    on_scale = np.array([names[index] in stored.course.scale for index in ranked])
    scale = {
        names[i]: _tidy(s) for i, s in zip(ranked[on_scale], scores.score[on_scale], strict=True)
    }
    if on_scale.all():
        raise InputError("there is no match to rank. Every challenger is excluded.")
    ranked, scores = ranked[~on_scale], scores.of(np.flatnonzero(~on_scale))
    best_first = ranks.ranks(scores.score).argsort(kind="stable")
    ranked, scores = ranked[best_first], scores.of(best_first)
    order = [names[index] for index in ranked]
    ahead = ranks.ahead(scores, settling.risk_at(waves["number"])) if waves else ranks.ahead(scores)
    bounds = score_bounds(stored)
    margin = settling.margins(scores, counts, ranked, bounds) if waves else scores.margin
    ends = np.clip(scores.score + np.outer([-1, 1], margin), *bounds)
    if stored.conditions.end_chance:  # the luck of the lengths may carry a score past a bound
        ends = np.array([np.minimum(ends[0], scores.score), np.maximum(ends[1], scores.score)])
    cross = head_to_head(counts)
    total, original = _constant_sum(stored, counts), _originals(stored)
    nash = None
    if players == 2 and total is not None and coverage == 1 and not challengers:
        duels = _with_forfeits_won(cross, stored, total) if counts.forfeits.any() else cross
        nash = _nash_ratings(names, duels[np.ix_(original, original)])
    return Ratings(
        standings=_standings(order, ranked, scores.score, ends, ranks.rank_ranges(ahead), counts),
        profiles={names[index]: _profile(index, names, counts, cross) for index in ranked.tolist()},
        undecided=[
            _undecided(order, scores, pair, original[ranked], repetitions, players)
            for pair in pairwise(range(len(order)))
            if not ahead[pair]
        ],
        forfeits=_forfeits(names, ranked, counts),
        nash_averaging=nash,
        identical=_identical(stored),
        fair_share=_tidy(counts.mean.mean() if total is None else total / players),
        neutralised=None if counts.neutralised is None else _tidy(counts.neutralised.mean()),
        tables=len(counts.members),
        matches=int(counts.repetitions.sum()) * players,
        sampled=coverage < 1,
        complete=int(counts.repetitions.sum()) == sum(stored.repetitions.values())
        and (not waves or "settled" in waves),
        settled=waves.get("settled", False) if waves else None,
        scale=scale,
    )


def head_to_head(counts: Tally) -> Floats:
    """Return at [i, j] i's score when j is at the table, or NaN where they never met."""
    meetings = counts.pair_total(np.ones(1))
    totals = counts.pair_total(counts.mean[:, :, None])
    twice = np.roll(~counts.counted, -1, axis=1)  # an entrant's first seat, where it has a second
    np.fill_diagonal(meetings, counts.total(twice.astype(float)))
    np.fill_diagonal(totals, counts.total(twice * counts.mean))
    return np.asarray(totals / np.where(meetings, meetings, np.nan))


def _with_forfeits_won(cross: Floats, stored: Stored, total: float) -> Floats:
    """Return the cross table with the points that a forfeit loses given to the opponent.

    Nash averaging halves the difference of two scores, which is right only if they sum to `total`.
    """
    duels = cross.copy()
    for table in stored.scores():
        if table.forfeit.any():
            # The opponent is the other member, in the other seat.
            rival_score, rival_forfeit = table.score[:, ::-1, ::-1], table.forfeit[:, ::-1, ::-1]
            score = np.where(rival_forfeit & ~table.forfeit, total - rival_score, table.score)
            duels[table.members, table.members[::-1]] = score.mean(axis=(0, 1))
    return duels


def _constant_sum(stored: Stored, counts: Tally) -> float | None:
    """Return the game's `total`, or None if its matches belie it, as its own `play` may."""
    total: float | None = stored.game["total"]
    # By chance, matches are longer or shorter than their raw scores allow for.
    means = (counts.mean if stored.conditions.end_chance else counts.raw_mean)[
        ~counts.forfeits.any(axis=1)
    ]
    slack = 1e-6 * np.abs(means).max(initial=1)
    return None if total is None or (np.abs(means.sum(axis=1) - total) > slack).any() else total


def _originals(stored: Stored) -> Ints:
    """Return, for each entrant, the place of the first with the same code and params."""
    first: dict[tuple[str, str], int] = {}
    codes = [
        (e.normalised_hash or e.source_hash, json.dumps(e.params, sort_keys=True))
        for e in stored.playing
    ]
    return np.array([first.setdefault(code, place) for place, code in enumerate(codes)])


def _undecided(
    order: list[str], scores: Estimate, pair: tuple[int, int], code: Ints, played: int, players: int
) -> Undecided:
    upper, lower = pair
    needed = ranks.repetitions_to_settle(scores, pair, played, noise.unit(players))
    tied = bool(abs(scores.score[upper] - scores.score[lower]) <= ranks.TIE)
    same_code = bool(code[upper] == code[lower])
    return Undecided(order[upper], order[lower], None if same_code else needed, tied, same_code)


def _forfeits(names: list[str], ranked: Ints, counts: Tally) -> list[Forfeits]:
    """List the entrants that forfeited, the ranked first.

    For an unranked entrant, only ranked rivals are counted.
    """
    found, totals = [], counts.total(counts.forfeits.astype(float)).astype(int)
    if not totals.any():
        return []
    pairs = counts.pair_total(counts.forfeits[:, :, None].astype(float)).astype(int)
    np.fill_diagonal(pairs, 0)
    everyone = np.arange(len(names))
    for group, rivals in ((ranked, everyone), (np.setdiff1d(everyone, ranked), ranked)):
        for index in group[totals[group] > 0]:
            met = rivals[pairs[index, rivals] > 0]
            against = Counter({names[rival]: int(pairs[index, rival]) for rival in met})
            found.append(Forfeits(names[index], int(totals[index]), dict(against.most_common())))
    return found


def _standings(
    order: list[str],
    ranked: Ints,
    scores: Floats,
    ends: Floats,
    ranges: tuple[Ints, Ints],
    counts: Tally,
) -> list[Standing]:
    players = counts.members.shape[1]
    columns = zip(
        ranks.ranks(scores).tolist(),
        order,
        *(map(_tidy, column) for column in (scores, *ends)),
        *(bound.tolist() for bound in ranges),
        map(_tidy, counts.average(counts.raw_mean)[ranked]),
        map(int, counts.total(np.repeat(counts.repetitions, players))[ranked] * players),
        map(int, counts.total(counts.forfeits.astype(float))[ranked]),
        strict=True,
    )
    return [Standing(*row) for row in columns]


def _profile(index: int, names: list[str], counts: Tally, cross: Floats) -> Profile:
    met = np.flatnonzero(~np.isnan(cross[index]))
    against = sorted((_tidy(cross[index, other]), names[other]) for other in met)
    tables = (counts.members == index).any(axis=1).sum()
    return Profile(
        against={name: score for score, name in against},
        by_seat=[_tidy(total / tables) for total in counts.by_seat[index]],
        curve=[_tidy(total / tables) for total in counts.curves[index]],
    )


def _nash_ratings(names: list[str], cross: Floats) -> list[NashRating] | None:
    if len(names) > nash_averaging.MAX_ENTRANTS:
        return None
    ratings, weights = (values.round(6) + 0.0 for values in nash_averaging.nash_average(cross))
    rows = zip(
        ranks.ranks(ratings).tolist(), names, ratings.tolist(), weights.tolist(), strict=True
    )
    return sorted(NashRating(*row) for row in rows)


def _identical(stored: Stored) -> list[list[str]]:
    """Group submissions with the same code, except given code and one file entered twice."""
    groups = defaultdict(list)
    for entrant in stored.entrants:
        if entrant.normalised_hash:
            groups[entrant.normalised_hash].append(entrant)
    return [
        [entrant.name for entrant in group]
        for group in groups.values()
        if len({entrant.use for entrant in group}) > 1 and not _is_given(stored, group[0])
    ]


def _is_given(stored: Stored, entrant: StoredEntrant) -> bool:
    """Say whether all of an entrant's Python files are the teacher's own."""
    if not (stored.course.given and entrant.code):
        return False
    given = {
        normalised_code(text.encode(errors="replace")) for text in stored.course.given.values()
    }
    try:
        texts = code_of(dict(python_files(stored.database, entrant.code))).values()
    except InputError:
        return False
    return all(normalised_code(text.encode(errors="replace")) in given for text in texts)


def _tidy(value: float) -> float:
    """Round away the last bits of rounding error, and turn a negative zero into 0."""
    return round(float(value), DIGITS) + 0.0
