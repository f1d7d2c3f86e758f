"""Whether one version of an agent is better than another, on the same field with the same luck."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from arena.arrays import Floats
from arena.config.schedule_options import ScheduleOptions
from arena.engine.game_fields import span_of_points
from arena.errors import InputError
from arena.hosting.entrant import Entrant
from arena.matches.faults import FaultReport
from arena.matches.setup import MatchSetup
from arena.ratings import noise, settling
from arena.ratings.paired import Difference, paired
from arena.store.records import ChunkResult, Table
from arena.text import count
from arena.tournament import chunks, schedule
from arena.tournament.admission import try_out
from arena.tournament.dispatch import play_chunks
from arena.tournament.progress import Remarks
from arena.tournament.workers import Workers

FIRST_LOOK = 4  # repetitions
FEWEST_UNITS = 64  # at the first look, over all tables: fewer may all agree by chance
SEED_NAME = "\n"  # no entrant can have this name


class Candidate(NamedTuple):
    """One version against the baseline, at the look that decided it."""

    agent: str
    overall: Difference
    by_opponent: dict[str, Difference]
    verdict: str


@dataclass
class Comparison:
    """What a comparison found."""

    baseline: str
    within: float
    seed: int
    candidates: list[Candidate] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)
    """Of the baseline and the candidates, over all that each played."""
    matches: int = 0
    tables: int = 0
    remarks: list[str] = field(default_factory=list)


def default_within(setup: MatchSetup) -> float:
    """A hundredth of the span of a round's points; less where many seats share them."""
    game = setup.game.open()
    return float(f"{(span_of_points(game) or 1) / max(100, 25 * game.players):.2g}")


def compare_versions(
    setup: MatchSetup,
    versions: Sequence[Entrant],
    opponents: Sequence[Entrant],
    options: ScheduleOptions,
    within: float,
    workers: Workers,
    remarks: Remarks,
) -> Comparison:
    """Each of `versions` against the first. No two entrants may have the same name."""
    setup = replace(setup.prepared_for([*versions, *opponents]), in_step=True)
    setup, entrants, excluded = try_out([*versions, *opponents], setup, workers, remarks)
    names = [version.name for version in versions]
    entrants |= {n: replace(entrants[n], seed_name=SEED_NAME) for n in names if n in entrants}
    while True:
        for name in excluded.keys() & names:
            raise InputError(f"{name} cannot play: {excluded[name]}")
        attempt = _Attempt(setup, entrants, names, options, workers, remarks)
        if found := attempt.compare(within):
            found.remarks += [f"Left out of the field: {n}: {why}" for n, why in excluded.items()]
            return found
        excluded |= {name: each.reason for name, each in attempt.faults.exclusions.items()}
        entrants = {name: each for name, each in entrants.items() if name not in excluded}


class _Attempt:
    """One go with one field. It is given up if an entrant is excluded."""

    def __init__(
        self,
        setup: MatchSetup,
        entrants: Mapping[str, Entrant],
        versions: list[str],
        options: ScheduleOptions,
        workers: Workers,
        remarks: Remarks,
    ) -> None:
        self._setup, self._entrants, self._versions = setup, entrants, versions
        self._workers, self._remarks, self._game = workers, remarks, setup.game.open()
        self._field, players = sorted(entrants.keys() - set(versions)), self._game.players
        if len(self._field) < (1 if options.self_play else players - 1):
            raise InputError(
                f"{options.source}: a comparison needs {count(players - 1, 'opponent')} from "
                f"here, and has {len(self._field)}. Add [[agents]] entries, or copies."
            )
        most, twice = options.max_tables, options.self_play
        plan = schedule.plan(self._field, [SEED_NAME], players, most, setup.seed, self_play=twice)
        self._groups = [tuple(name for name in t if name != SEED_NAME) for t in plan.tables]
        self._coverage, self._unit = len(plan.tables) / plan.possible, noise.unit(players)
        self._most = options.max_repetitions // self._unit * self._unit
        self._scores: dict[Table, dict[int, float]] = {}  # of the version, which sits first
        self._forfeits = Counter[str]()
        self.faults = FaultReport()

    def compare(self, within: float) -> Comparison | None:
        """It looks after 4, 8, 16, ... repetitions. The 5% is shared by looks and candidates."""
        baseline, *undecided = self._versions
        needed = math.ceil(FEWEST_UNITS / len(self._groups)) * self._unit
        played, repetitions = 0, max(FIRST_LOOK, 2 ** (needed - 1).bit_length())
        found, look = dict[str, Candidate](), 0
        while undecided and played < self._most:
            look, repetitions = look + 1, min(repetitions, self._most)
            if not self._play([baseline, *undecided], range(played, repetitions), look):
                return None
            risk = settling.risk_at(look) / (len(self._versions) - 1)
            found |= {name: self._judge(name, risk, within) for name in undecided}
            undecided = [name for name in undecided if found[name].verdict == "unsettled"]
            played, repetitions = repetitions, 2 * repetitions
        return Comparison(
            baseline,
            within,
            self._setup.seed,
            [*found.values()],
            {name: round(float(self._units(name).mean()), 12) for name in self._versions},
            sum(map(len, self._scores.values())) * self._game.players,
            len(self._groups),
            self._remarks_on_play(),
        )

    def _play(self, versions: list[str], repetitions: range, look: int) -> bool:
        """Returns whether it stands."""
        setup, entrants = self._setup, self._entrants
        due = {(name, *group): repetitions for name in versions for group in self._groups}
        matches = len(due) * len(repetitions) * self._game.players
        self._remarks.tell(f"Look {look}: {count(matches, 'match')} to play.")
        cut = chunks.cut(due, entrants, self._game, setup.rounds)
        results = play_chunks(cut, matches, setup, lambda: entrants, self._workers, self._remarks)
        with closing(results):
            # In a fixed order, so that the same log is shown whichever worker was first.
            for played, faults in sorted(results, key=lambda result: result[0].sittings[0]):
                self._keep(played)
                self.faults.add(faults)
        return not self.faults.exclusions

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
        """(tables, units): its scores."""
        tables = [self._scores[version, *group] for group in self._groups]
        scores = np.array([[table[number] for number in range(len(table))] for table in tables])
        return np.asarray(scores.reshape(len(tables), -1, self._unit).mean(axis=2))

    def _judge(self, name: str, risk: float, within: float) -> Candidate:
        place = {opponent: number for number, opponent in enumerate(self._field)}
        opponents = np.array([[place[each] for each in group] for group in self._groups])
        differences = self._units(name) - self._units(self._versions[0])
        overall, each = paired(opponents, [*differences], self._coverage, risk)
        worst_first = sorted(each.items(), key=lambda item: item[1])
        by_opponent = {self._field[number]: difference for number, difference in worst_first}
        return Candidate(name, overall, by_opponent, overall.verdict(within))

    def _remarks_on_play(self) -> list[str]:
        lines = []
        for name, log in self.faults.logs.items():
            first = log.partition("\n")[0].removeprefix("Forfeit ")
            how_many = count(self._forfeits[name], "match") if name in self._versions else "matches"
            lines.append(f"{name} forfeited {how_many}, one {first}")
        if self._coverage < 1:
            lines.append("The tables are a sample, and the intervals allow for that.")
        return lines
