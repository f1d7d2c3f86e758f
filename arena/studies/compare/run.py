"""Compares versions of an agent on the same field and with the same luck."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

from arena.arrays import Floats
from arena.config.load import config_or_default, listed
from arena.config.schedule_options import ScheduleOptions
from arena.config.settings import ConfigSource
from arena.console import Console
from arena.engine.game_fields import span_of_points
from arena.errors import InputError
from arena.hosting.entrant import Entrant, sparring_key
from arena.hosting.pickled_agent import copied
from arena.matches.faults import FaultReport
from arena.matches.setup import MatchSetup
from arena.ratings import noise, settling
from arena.ratings.paired import paired
from arena.store.records import ChunkResult, Table
from arena.studies.compare.result import CompareResult
from arena.studies.compare.versions import comparison_lineup
from arena.text import count
from arena.tournament import chunks, schedule
from arena.tournament.admission import try_out
from arena.tournament.dispatch import play_chunks
from arena.tournament.workers import Workers

FIRST_LOOK = 4  # repetitions
FEWEST_UNITS = 64  # at the first look, over all tables: fewer may all agree by chance
VERSION = sparring_key("")  # holds the compared versions' seat while tables are chosen


def compare(
    *agents: Any,
    config: ConfigSource | None = None,
    param: Mapping[str, Iterable[Any]] | None = None,
    within: float | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    trust: bool = False,
    unconfined: bool = False,
    quiet: bool = False,
) -> CompareResult:
    """Compare each of `agents` with the first, on the config's field and with the same luck.

    `param` gives values to try, as in {"order": [1, 2, 3]}. It plays until each is better, worse,
    or equal `within` that gap.
    """
    if within is not None and not 0 < within < math.inf:
        raise InputError(f"within must be a number above 0, such as 0.01, not {within}.")
    checked = config_or_default(config, unconfined, seed=seed)
    uses = [*map(copied, listed(*agents))]
    versions, field, options = comparison_lineup(checked, uses, param or {}, trust)
    setup = checked.seeded([*versions, *field])
    within = within or default_within(setup)
    with Workers(jobs) as workers:
        return compare_versions(setup, versions, field, options, within, workers, Console(quiet))


def default_within(setup: MatchSetup) -> float:
    """Return the default gap that counts as equal: 1% of the span, or less with many seats."""
    game = setup.game.open()
    return float(f"{(span_of_points(game) or 1) / max(100, 25 * game.players):.2g}")


def compare_versions(
    setup: MatchSetup,
    versions: Sequence[Entrant],
    opponents: Sequence[Entrant],
    options: ScheduleOptions,
    within: float,
    workers: Workers,
    console: Console,
) -> CompareResult:
    """Compare each of `versions` with the first. No two entrants may have the same name."""
    setup = replace(setup.prepared_for([*versions, *opponents]), in_step=True)
    setup, entrants, excluded = try_out([*versions, *opponents], setup, workers, console)
    names = [version.name for version in versions]
    for name in excluded.keys() & names:
        raise InputError(f"{name} cannot play: {excluded[name]}")
    entrants |= {name: replace(entrants[name], shares_luck=True) for name in names}
    comparison = _Comparison(setup, entrants, names, options, workers, console)
    found = comparison.compare(within)
    excluded |= {name: each.reason for name, each in comparison.faults.exclusions.items()}
    found.remarks += [f"Left out of the field: {name}: {why}" for name, why in excluded.items()]
    return found


class _Comparison:
    """Plays the versions at the same tables, until each is told apart from the baseline."""

    def __init__(
        self,
        setup: MatchSetup,
        entrants: Mapping[str, Entrant],
        versions: list[str],
        options: ScheduleOptions,
        workers: Workers,
        console: Console,
    ) -> None:
        self._setup, self._entrants, self._versions = setup, entrants, versions
        self._workers, self._console, self._game = workers, console, setup.game.open()
        self._field, players = sorted(entrants.keys() - set(versions)), self._game.players
        if len(self._field) < (1 if options.self_play else players - 1):
            raise InputError(
                f"{options.source}: a comparison needs {count(players - 1, 'opponent')} from "
                f"here, and has {len(self._field)}. Add [[agents]] entries, or copies."
            )
        most, twice = options.max_tables, options.self_play
        plan = schedule.plan(self._field, [VERSION], players, most, setup.seed, self_play=twice)
        self._groups = [tuple(name for name in t if name != VERSION) for t in plan.tables]
        self._coverage, self._unit = len(plan.tables) / plan.possible, noise.unit(players)
        self._most = options.max_repetitions // self._unit * self._unit
        self._scores: dict[Table, dict[int, float]] = {}  # of the version, which sits first
        self._forfeits = Counter[str]()
        self.faults = FaultReport()

    def compare(self, within: float) -> CompareResult:
        """Play until each version has a verdict, or until the cap on repetitions.

        It looks at the scores after 4, 8, 16, ... repetitions. The 5% risk of error is shared among
        the looks and the candidates.
        """
        baseline, *undecided = self._versions
        needed = math.ceil(FEWEST_UNITS / len(self._groups)) * self._unit
        played, repetitions = 0, max(FIRST_LOOK, 2 ** (needed - 1).bit_length())
        found, look = dict[str, dict[str, Any]](), 0
        while undecided and played < self._most:
            look, repetitions = look + 1, min(repetitions, self._most)
            self._play([baseline, *undecided], range(played, repetitions), look)
            risk = settling.risk_at(look) / (len(self._versions) - 1)
            found |= {name: self._judge(name, risk, within) for name in undecided}
            undecided = [name for name in undecided if found[name]["verdict"] == "unsettled"]
            played, repetitions = repetitions, 2 * repetitions
        return CompareResult(
            baseline=baseline,
            baseline_score=round(float(self._units(baseline).mean()), 12),
            matches=sum(map(len, self._scores.values())) * self._game.players,
            within=within,
            seed=self._setup.seed,
            candidates=[*found.values()],
            remarks=self._remarks_on_play(),
            tables=len(self._groups),
        )

    def _play(self, versions: list[str], repetitions: range, look: int) -> None:
        setup, entrants = self._setup, self._entrants
        due = {(name, *group): repetitions for name in versions for group in self._groups}
        matches = len(due) * len(repetitions) * self._game.players
        self._console.tell(f"Look {look}: {count(matches, 'match')} to play.")
        cut = chunks.cut(due, entrants, self._game, setup.rounds)
        results = play_chunks(cut, matches, setup, lambda: entrants, self._workers, self._console)
        with closing(results):
            # In a fixed order, so that the same log is shown whichever worker was first.
            for played, faults in sorted(results, key=lambda result: result[0].sittings[0]):
                self._keep(played)
                self.faults.add(faults)
        self._drop_excluded()

    def _drop_excluded(self) -> None:
        """Leave out the tables of an opponent who was excluded, as a tournament does."""
        excluded = self.faults.exclusions
        self._groups = [group for group in self._groups if excluded.keys().isdisjoint(group)]
        self._scores = {t: s for t, s in self._scores.items() if excluded.keys().isdisjoint(t)}
        for name in excluded:
            if name in self._versions or not self._groups:
                raise InputError(f"{name} cannot play: {excluded[name].reason}")

    def _keep(self, played: ChunkResult) -> None:
        players = self._game.players
        turns = np.arange(players)
        own = played.order[:, (turns[:, None] + turns) % players] == 0
        scores = played.score[own].reshape(-1, players).mean(axis=1).tolist()
        forfeits = played.forfeited[own].reshape(-1, players).sum(axis=1).tolist()
        for (table, repetition), score, lost in zip(played.sittings, scores, forfeits, strict=True):
            self._scores.setdefault(table, {})[repetition] = score
            self._forfeits[table[0]] += lost

    def _units(self, version: str) -> Floats:
        """Return a version's mean score in each unit of repetitions, as (tables, units)."""
        tables = [self._scores[version, *group] for group in self._groups]
        scores = np.array([[table[number] for number in range(len(table))] for table in tables])
        return np.asarray(scores.reshape(len(tables), -1, self._unit).mean(axis=2))

    def _judge(self, name: str, risk: float, within: float) -> dict[str, Any]:
        """Return a version's difference from the baseline, overall and by opponent, and its
        verdict.
        """
        place = {opponent: number for number, opponent in enumerate(self._field)}
        opponents = np.array([[place[each] for each in group] for group in self._groups])
        differences = self._units(name) - self._units(self._versions[0])
        overall, each = paired(opponents, [*differences], self._coverage, risk)
        worst_first = sorted(each.items(), key=lambda item: item[1])
        return {
            "agent": name,
            **overall._asdict(),
            "verdict": overall.verdict(within),
            "by_opponent": {self._field[number]: gap._asdict() for number, gap in worst_first},
        }

    def _remarks_on_play(self) -> list[str]:
        lines = []
        for name, log in self.faults.logs.items():
            if name in self.faults.exclusions:
                continue
            first = log.partition("\n")[0].removeprefix("Forfeit ")
            how_many = count(self._forfeits[name], "match") if name in self._versions else "matches"
            lines.append(f"{name} forfeited {how_many}, one {first}")
        if self._coverage < 1:
            lines.append("The tables are a sample, and the intervals allow for that.")
        return lines
