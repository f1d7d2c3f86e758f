"""An author's self-test: a submission plays as it would in a tournament, but briefly."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from arena.arrays import Floats, Ints
from arena.engine.scoring import credited
from arena.engine.seeds import Match
from arena.entrants.entrant import Entrant
from arena.matches.play import Conduct, seated
from arena.sandbox.remote import SandboxSpec, Usage
from arena.sandbox.watchdog import AVERAGED_ROUNDS
from arena.tournament import chunks
from arena.tournament.schedule import Sitting

BIG_BATCH_S = 3.0


@dataclass
class Checkup:
    log: str = ""
    usage: Usage | None = None
    repeatable: bool = True
    scores: dict[str, float] = field(default_factory=dict)
    rows: int = 0
    rounds: int = 0
    isolation_warning: str = ""

    @property
    def passed(self) -> bool:
        return not self.log


class _Trial(NamedTuple):
    conduct: Conduct
    scores: Floats  # (matches,): the entrant's
    moves: list[Ints]  # by round: those of the first sitting


def check(
    entrant: Entrant, opponents: Sequence[Entrant], cell: SandboxSpec, rounds: int
) -> Checkup:
    """First a match in every seat, then a batch of the real size for as long as time allows."""
    cell, game, name = cell._replace(inspect=True), cell.parcel.open(), entrant.name
    present = {each.name: each for each in (*opponents, entrant)}
    rows = min(chunks.most_rows(entrant, rounds), chunks.most_matches(game))
    # Under --trust the author reads every line that the agent prints, so one sitting is enough.
    sittings = max(1, rows // game.players) if entrant.isolated else 1
    others = [opponents[number % len(opponents)].name for number in range(sittings)]
    matches = [
        match
        for number, other in enumerate(others)
        for match in Sitting((name, *[other] * (game.players - 1)), number).matches(
            range(game.players)
        )
    ]
    small = _trial(name, present, cell, rounds, matches[: game.players], np.inf)
    if name in small.conduct.logs:
        return Checkup(
            log=small.conduct.logs[name], isolation_warning=small.conduct.isolation_warning
        )
    big = _trial(name, present, cell, rounds, matches, BIG_BATCH_S) if entrant.isolated else small
    result = Checkup(
        rows=len(matches), rounds=len(big.moves), isolation_warning=big.conduct.isolation_warning
    )
    result.log, result.usage = big.conduct.logs.get(name, ""), big.conduct.usage.get(name)
    if result.usage and len(big.moves) < len(small.moves):  # later rounds may be the slow ones
        slowest = max(result.usage.move_ms, small.conduct.usage[name].move_ms)
        result.usage = result.usage._replace(move_ms=slowest)
    if result.usage and result.usage.move_ms > cell.limits.move_ms and not result.log:
        result.log = f"Excluded: too slow: over {cell.limits.move_ms:g} ms a move (move_ms)"
    if result.passed:
        result.repeatable = all(map(np.array_equal, small.moves, big.moves))
        against = np.repeat(others, game.players)
        result.scores = {o: float(big.scores[against == o].mean()) for o in dict.fromkeys(others)}
    return result


def _trial(
    name: str,
    present: Mapping[str, Entrant],
    cell: SandboxSpec,
    rounds: int,
    matches: Sequence[Match],
    seconds: float,
) -> _Trial:
    own = [match.seating.index(name) for match in matches], np.arange(len(matches))
    points, moves = np.zeros(len(matches)), []
    with seated(present, cell, rounds, 0, matches) as (batch, conduct):
        deadline = time.monotonic() + seconds
        for outcome in islice(batch.play(), AVERAGED_ROUNDS):
            points += credited(outcome)[own]
            moves.append(outcome.moves[:, : batch.game.players].copy())
            if batch.seated[name].exclusion or time.monotonic() > deadline:
                break
    return _Trial(conduct, points / len(moves), moves)
