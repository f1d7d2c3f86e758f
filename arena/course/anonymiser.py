"""Selects what a student or the public may see of a result. Their pages get nothing else.

Whatever is not listed here stays private. House agents keep their names, and every other entrant
is known by its alias, and sorted by that.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from arena.course.aliases import aliases_for
from arena.course.fault_log import each_fault_once, without_match_ids
from arena.course.house_words import how_it_plays
from arena.engine.details import Details
from arena.errors import InputError
from arena.ratings.standings import Ratings, Standing
from arena.report.match_result import MatchResult
from arena.report.match_text import rules_in_full
from arena.report.stored_matches import (
    extremes,
    kept_rounds,
    matches_at,
    matches_seating,
)
from arena.store.read import Stored, StoredEntrant
from arena.studies.replay import see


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
    teachers: list[str]
    """The aliases of the teacher's own agents, which are no student's entry."""


class Own(NamedTuple):
    """What one entrant's author may see, besides the `Board`."""

    alias: str
    reason: str | None
    caveat: str
    log: str
    standing: Standing | None
    against: dict[str, float]
    matches: list[tuple[str, MatchResult]]
    """Pairs of why a match was chosen, and the match with only what every seat saw."""


class Anonymiser:
    """A stored result, seen under aliases. Making one may add new aliases to the store."""

    def __init__(
        self, stored: Stored, ratings: Ratings, aliases: Mapping[str, str] | None = None
    ) -> None:
        """Give every entrant but the house agents an alias, keeping the `aliases` given out."""
        self._stored, self._ratings = stored, ratings
        self.house = {entrant.name for entrant in stored.entrants if entrant.house}
        others = [entrant.name for entrant in stored.entrants if not entrant.house]
        known = aliases_for(stored.database, others, aliases)
        self.aliases = {name: known[name] for name in others}

    def name(self, name: str) -> str:
        return name if name in self.house else self.aliases[name]

    def against(self, name: str) -> dict[str, float]:
        scores = self._ratings.profiles[name].against
        return dict(sorted((self.name(other), score) for other, score in scores.items()))

    def board(self) -> Board:
        stored, ratings = self._stored, self._ratings
        entries = {entry.name for entry in stored.course.entries}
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
            sorted(self.aliases[name] for name in self.aliases if entries and name not in entries),
        )

    def descriptions(self) -> dict[str, str]:
        """Return how each house agent plays, where that may be told."""
        return {each.name: how_it_plays(each) for each in self._stored.entrants if each.house}

    def own(self, entrant: StoredEntrant, tables: int = 0) -> Own:
        """Return what the entrant's author may see.

        That includes its best and worst match, its first forfeit, and a sample match from up to
        `tables` tables.
        """
        name = entrant.name
        standing = next((each for each in self._ratings.standings if each.agent == name), None)
        log = each_fault_once(without_match_ids(entrant.log))
        matches = [*self._matches(entrant, tables)] if standing else []
        against = self.against(name) if standing else {}
        return Own(self.name(name), entrant.reason, entrant.caveat, log, standing, against, matches)

    @cached_property
    def _extremes(self) -> dict[str, dict[str, MatchResult]]:
        return extremes(matches_seating(self._stored, ()))

    def _matches(self, entrant: StoredEntrant, tables: int) -> Iterator[tuple[str, MatchResult]]:
        stored, reader = self._stored, entrant.name
        wanted = [*self._extremes.get(reader, {}).items()]
        if tables:
            place = stored.playing.index(entrant)
            own = [members for members in stored.tables if place in members]
            # In the order of aliases, since the store's own order is that of the real names.
            own.sort(key=lambda members: sorted(self.name(stored.playing[m].name) for m in members))
            for members in own[:: -(-len(own) // tables) or 1]:
                wanted += [("sample", each) for each in islice(matches_at(stored, members, 0), 1)]
        for kind, found in wanted:
            if played := kept_rounds(stored, found) or self._played_again(found):
                yield kind, self._public_part(played, reader)

    def _public_part(self, played: MatchResult, reader: str) -> MatchResult:
        """Leave out the id, the mixes, the prints and the logs, and give the others' aliases.

        Of the hands before the spells, only the reader's own stay.
        """
        details, is_own = played.details, [name == reader for name in played.agents]
        held = None if details.held is None else np.where(is_own, details.held, -1)
        return MatchResult(
            [name if name == reader else self.name(name) for name in played.agents],
            played.scores,
            played.raw_scores,
            played.forfeits,
            records=played.records,
            fields=played.fields,
            details=Details(details.forfeit_rounds, held, details.throws),
            game=played.game,
            opening=played.opening,
        )

    def _played_again(self, found: MatchResult) -> MatchResult | None:
        with suppress(InputError):  # if it cannot be replayed, the page says so
            if (again := see(self._stored, found, trust=False, unconfined=False)).agrees:
                return replace(again, scores=found.scores)
        return None
