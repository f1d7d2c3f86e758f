"""An author's self-test: a submission plays as it would in a tournament, but briefly."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from arena.engine.recorders import Scores
from arena.entrants.entrant import Entrant, Separation
from arena.matches.batch_size import most_matches, most_rows
from arena.matches.play import play_matches
from arena.matches.setup import MatchSetup
from arena.matches.sitting import Sitting
from arena.sandbox.host import Usage
from arena.sandbox.sandbox import Sandbox

SCORED_MATCHES = 48  # about so many, and the same for every agent, however slow
FULL_BATCH_S = 10.0  # a batch of the real size is cut short rather than take longer


@dataclass
class CheckResult:
    """What a check found. It has a `log` if the agent failed."""

    log: str = ""
    usage: Usage | None = None
    separation: Separation = field(default_factory=Separation)
    scores: dict[str, float] = field(default_factory=dict)
    matches: int = 0
    """How many it played to their end."""
    rounds: int = 0
    isolation_warning: str = ""

    @property
    def passed(self) -> bool:
        return not self.log


def check_entrant(
    entrant: Entrant, opponents: Sequence[Entrant], setup: MatchSetup, sandbox: Sandbox
) -> CheckResult:
    """First a match in every seat, then those that are scored, then a batch of the real size."""
    game, name, players = setup.game.open(), entrant.name, setup.game.open().players
    most = max(1, min(most_rows(entrant, setup.rounds), most_matches(game)) // players)
    scored = min(most, len(opponents) * math.ceil(SCORED_MATCHES / len(opponents) / players))
    others = [opponents[number % len(opponents)].name for number in range(most)]
    matches = [
        match
        for number, other in enumerate(others)
        for match in Sitting((name, *[other] * (players - 1)), number).matches(range(players))
    ]
    result = CheckResult(rounds=setup.rounds)
    # Under --trust the author reads every line that the agent prints, so one sitting is enough.
    for sittings in sorted({1, scored, most}) if entrant.isolated else [1]:
        size = sittings * players
        rounds = _affordable_rounds(result, size, setup) if sittings > scored else setup.rounds
        tested = replace(entrant, separation=result.separation, inspected=entrant.isolated)
        present = {each.name: each for each in (*opponents, tested)}
        scores = Scores(players, size, setup.rounds)
        faults = play_matches(setup, present, matches[:size], [scores], sandbox, rounds)
        if name in faults.logs:
            return CheckResult(faults.logs[name], isolation_warning=faults.isolation_warning)
        result.separation = faults.separations.get(name, result.separation)
        result.usage, result.isolation_warning = faults.usage.get(name), faults.isolation_warning
        if rounds == setup.rounds:
            result.matches = size
            own = [scores.score[m.seating.index(name), i] for i, m in enumerate(matches[:size])]
            against = np.repeat(others[:sittings], players)[: scored * players]
            result.scores = {
                other: float(np.mean(own[: len(against)], where=against == other))
                for other in dict.fromkeys(others[:sittings])
            }
    return result


def _affordable_rounds(so_far: CheckResult, matches: int, setup: MatchSetup) -> int:
    """For how long a full batch is played. Where memory may run out, that is to the end."""
    assert so_far.usage
    move_ms, memory_mb, loaded_mb, _ = so_far.usage
    if (
        loaded_mb + (memory_mb - loaded_mb) * matches / so_far.matches
        > 0.8 * setup.limits.memory_mb
    ):
        return setup.rounds
    rounds = 1000 * FULL_BATCH_S / matches / max(move_ms, 1e-6)
    return max(1, min(setup.rounds, int(rounds)))
