"""Turns the results so far into the next wave of matches. A plain round robin has only one."""

import math

from arena.config.schedule_options import ScheduleOptions
from arena.ratings import noise, settling
from arena.ratings.assessment import Assessment
from arena.store.records import Table, Wave
from arena.tournament import schedule

# Shorter pilots miss rare results, and then the intervals are too narrow.
PILOT_FOR_TWO, PILOT_FOR_MORE = 16, 8
MAX_TABLES = 1_000_000


class Scheduler:
    """Chooses each wave from the scores alone, so that every run works out the same waves."""

    def __init__(
        self,
        plan: schedule.Schedule,
        options: ScheduleOptions,
        players: int,
        rounds: int,
        seed: int,
    ) -> None:
        self._plan, self._options, self._seed = plan, options, seed
        self._unit = unit = noise.unit(players)
        self._most = options.max_repetitions // unit * unit
        self._fewest = min(self._most, math.ceil(max(2, options.repetitions) / unit) * unit)
        pilot = PILOT_FOR_TWO if players == 2 else PILOT_FOR_MORE
        self._pilot = min(self._most, max(self._fewest, pilot))
        self._most_sittings = min(
            options.max_tables * self._most,
            min(schedule.MAX_MATCHES, schedule.MAX_ROUNDS // rounds) // players,
        )
        self.in_doubt = 0
        """How many pairs of entrants the last look left unsettled."""

    def first(self) -> Wave:
        plan = self._plan
        if not self._options.settle:
            return Wave(dict.fromkeys(plan.tables, self._options.repetitions), plan.draw)
        return Wave(self._evenly(plan.tables), plan.draw, {"number": 1})

    def after(self, wave: Wave, found: Assessment) -> Wave | None:
        """Return the next wave, or None once all is settled or no more may be played."""
        assert wave.settling and self._options.settle
        look, counts = wave.settling["number"], found.counts
        doubts = settling.doubts(found.scores, self._options.settle, look)
        self.in_doubt = len(doubts.first)
        if not self.in_doubt:
            return None
        if found.coverage < 1:
            repetitions = self._more_tables([*wave.repetitions])
        else:
            ranked = found.ranked
            doubts = doubts._replace(first=ranked[doubts.first], second=ranked[doubts.second])
            allotted = settling.allot(counts, doubts, self._unit, self._pilot, self._most)
            tables = [tuple(found.names[i] for i in table) for table in counts.members.tolist()]
            repetitions = dict(zip(tables, allotted.tolist(), strict=True))
        if repetitions == wave.repetitions or sum(repetitions.values()) > self._most_sittings:
            return None
        return Wave(repetitions, wave.draw, {"number": look + 1})

    def _more_tables(self, tables: list[Table]) -> dict[Table, int]:
        """Grow the sample, since most of its doubt is about the tables that were left out.

        All entrants get new tables: adding them only for those in doubt would tilt the field.
        """
        size = math.ceil(settling.GROWTH * len(tables))
        size = min(size, MAX_TABLES, self._most_sittings // self._fewest)
        return self._evenly(schedule.grow(self._plan, tables, size, self._seed))

    def _evenly(self, tables: list[Table]) -> dict[Table, int]:
        sampled = len(tables) < self._plan.possible
        return dict.fromkeys(tables, self._fewest if sampled else self._pilot)
