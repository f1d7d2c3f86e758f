"""Chooses the matches of report.html, so that each score against an opponent has an example."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from arena.arrays import Ints
from arena.engine.details import DETAILED_ROUNDS
from arena.ratings.standings import Ratings
from arena.report import viewer
from arena.report.match_result import MatchResult
from arena.report.scenes import Data
from arena.report.stored_matches import kept_matches, kept_rounds
from arena.store.read import Stored

BUDGET = 2_400_000  # bytes of rounds, beyond which matches are cut short
FIRST_CLAIM = 0.6  # of the budget, for the worst opponents and the forfeits
FEWEST_ROUNDS = 10
MEASURED_ROUNDS = 4000
LISTED = 3  # best opponents, and worst


class Rivals(NamedTuple):
    """The opponents with which an entrant does best, and those with which it does worst."""

    best: list[str]
    worst: list[str]


def rivals(against: Mapping[str, float]) -> Rivals:
    """Pick from scores that come worst first. If all look the same, there are no best ones."""
    shown = {other: round(score, 4) for other, score in against.items()}
    low, high = min(shown.values()), max(shown.values())
    worst = [other for other in shown if shown[other] < high][: min(LISTED, (len(shown) + 1) // 2)]
    best = [other for other in reversed(shown) if shown[other] > low and other not in worst]
    return Rivals(best[:LISTED], worst or [*shown][:1])


class Examples:
    """The report's reel, and the place in it of each match that the page links to."""

    def __init__(
        self, stored: Stored, ratings: Ratings, rows: Collection[str], columns: Collection[str]
    ) -> None:
        """Choose for each entrant's rivals, and for each square of the map's rows and columns."""
        self._kept, self._fair = [*kept_matches(stored)], ratings.fair_share
        self._places = {entrant.name: place for place, entrant in enumerate(stored.playing)}
        shape = (len(self._kept), stored.game["players"])
        seated = [self._places[name] for each in self._kept for name in each.agents]
        self._seating = np.array(seated, int).reshape(shape)
        self._scores = np.reshape([each.scores or () for each in self._kept], shape)
        self._raw_scores = np.reshape([each.raw_scores or () for each in self._kept], shape)
        self._forfeits = np.array([each.forfeits for each in self._kept], bool).reshape(shape)
        self._seats_taken = np.zeros((len(self._places), shape[0]), np.uint8)
        np.add.at(self._seats_taken, (self._seating.T, np.arange(shape[0])), 1)
        self._chosen: dict[int, int] = {}  # places in the reel, by place among the kept
        self.against: dict[str, dict[str, int]] = {name: {} for name in ratings.profiles}
        """By entrant and opponent, a match that shows how the entrant does with that one."""
        self.own = {name: dict(self._extremes(name)) for name in ratings.profiles}
        """By entrant, its "worst" and "best" match among those kept, and a "forfeit"."""
        listed = {name: rivals(profile.against) for name, profile in ratings.profiles.items()}
        for name, profile in ratings.profiles.items():
            self._choose(name, {other: profile.against[other] for other in listed[name].worst})
        foremost = {place for each in self.against.values() for place in each.values()}
        foremost |= {each["forfeit"] for each in self.own.values() if "forfeit" in each}
        for name, profile in ratings.profiles.items():
            others = {*listed[name].best, *(columns if name in rows else ())} - {
                *self.against[name]
            }
            self._choose(name, {o: score for o, score in profile.against.items() if o in others})
        self.reel = _within_budget(stored, [self._kept[index] for index in self._chosen], foremost)

    def _take(self, index: int) -> int:
        return self._chosen.setdefault(int(index), len(self._chosen))

    def _seats_of(self, name: str) -> tuple[Ints, Ints]:
        """Return the kept matches and the seats in them that the entrant had."""
        matches = np.flatnonzero(self._seats_taken[self._places[name]])
        among, seats = np.nonzero(self._seating[matches] == self._places[name])
        return matches[among], seats

    def _extremes(self, name: str) -> Iterator[tuple[str, int]]:
        matches, _ = seats = self._seats_of(name)
        if matches.size:
            yield "worst", self._take(matches[self._scores[seats].argmin()])
            yield "best", self._take(matches[self._scores[seats].argmax()])
        if self._forfeits[seats].any():
            yield "forfeit", self._take(matches[self._forfeits[seats].argmax()])

    def _choose(self, name: str, against: Mapping[str, float]) -> None:
        """Choose for each opponent the match in which the entrant's score is most typical.

        First come those that show the loss or the gain, in at least half its size and also in the
        points. Among them, one that is already in the reel saves room.
        """
        matches, _ = seats = self._seats_of(name)
        if not (against and matches.size):
            return
        others = np.array([self._places[other] for other in against])[:, None]
        met = self._seats_taken[others, matches] > (others == self._places[name])
        usual = np.array([*against.values()])[:, None] - self._fair
        gap, raw_gap = self._scores[seats] - self._fair, self._raw_scores[seats] - self._fair
        shows = (usual * gap >= usual**2 / 2) & (usual * raw_gap >= 0)
        known = np.array([index in self._chosen for index in matches.tolist()])
        order = np.lexsort([abs(gap - usual), ~(shows & known), ~shows, usual * gap < 0, ~met])
        for other, best, found in zip(against, order[:, 0], met.any(axis=1), strict=True):
            if found:
                self.against[name][other] = self._take(matches[best])


def _within_budget(
    stored: Stored, matches: Sequence[MatchResult], foremost: Collection[int]
) -> Data | None:
    """Make the reel, with as many rounds of each match as fit. `foremost` are cut last."""

    def with_rounds(some: Sequence[MatchResult]) -> Iterator[MatchResult]:
        return filter(None, (kept_rounds(stored, each) for each in some))

    longest = min(DETAILED_ROUNDS, stored.config["rounds"])
    step = max(1, len(matches) * longest // MEASURED_ROUNDS)
    if not (trial := viewer.reel(with_rounds(matches[::step]))):
        return None
    affordable, others = BUDGET / _bytes_a_round(trial), len(matches) - len(foremost)
    claimed = max(FIRST_CLAIM * affordable, affordable - others * longest)
    long = min(longest, max(FEWEST_ROUNDS, int(claimed / max(1, len(foremost)))))
    left = affordable - long * len(foremost)
    short = min(long, max(FEWEST_ROUNDS, int(left / max(1, others))))
    lengths = [long if place in foremost else short for place in range(len(matches))]
    return viewer.reel(with_rounds(matches), (), lengths)


def _bytes_a_round(reel: Data) -> float:
    size = len(json.dumps([reel["columns"], reel["throws"]]))
    size += sum(len(each["codes"]) for each in reel["matches"])
    return float(size / sum(each["rounds"] for each in reel["matches"]))
