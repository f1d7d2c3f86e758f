"""All that a student or the public may see of a result. Their pages get these, and no store.

Whatever is not listed here stays private. House agents keep their names, and every other entrant
is known by its alias, and sorted by that.
"""

import re
from typing import NamedTuple

from arena.ratings.standings import Ratings, Standing
from arena.report.match_text import rules_in_full
from arena.store.course import aliases_for
from arena.store.read import Stored
from arena.store.stored_matches import Replay


class Board(NamedTuple):
    """What everyone may see."""

    title: str
    rules: str
    rounds: int
    matches: int
    fair_share: float
    complete: bool
    standings: list[Standing]
    against: dict[str, dict[str, float]]
    house: list[str]
    excluded: list[str]


class Disguise:
    """One store's aliases. Making it may add some to the store."""

    def __init__(self, stored: Stored, ratings: Ratings) -> None:
        self._stored, self._ratings = stored, ratings
        self.house = {entrant.name for entrant in stored.entrants if entrant.house}
        others = [entrant.name for entrant in stored.entrants if not entrant.house]
        known = aliases_for(stored.database, others)
        self.aliases = {name: known[name] for name in others}

    def name(self, name: str) -> str:
        return name if name in self.house else self.aliases[name]

    def against(self, name: str) -> dict[str, float]:
        scores = self._ratings.profiles[name].against
        return dict(sorted((self.name(other), score) for other, score in scores.items()))

    def board(self) -> Board:
        stored, ratings = self._stored, self._ratings
        strays = {entry.name for entry in stored.course.entries if not entry.enrolled}
        standings = [each._replace(agent=self.name(each.agent)) for each in ratings.standings]
        return Board(
            stored.course.title,
            rules_in_full(stored.game["rules"], stored.opening),
            stored.config["rounds"],
            ratings.matches,
            ratings.fair_share,
            ratings.complete,
            sorted(standings, key=lambda each: (each.rank, each.agent)),
            dict(sorted((self.name(name), self.against(name)) for name in ratings.profiles)),
            sorted(self.house),
            sorted(self.name(e.name) for e in stored.entrants if e.reason and e.name not in strays),
        )

    def replay(self, replay: Replay, reader: str) -> Replay:
        """Its rounds hold only what every seat saw."""
        seating = [name if name == reader else self.name(name) for name in replay.seating]
        return replay._replace(seating=seating)


def own_log(log: str) -> str:
    """Without a match's id, which would confirm a guess at who sat there."""
    return re.sub(r"(?m)^To see this match, .*\n?", "", log)
