"""An author's self-test: a submission plays as it would in a tournament, but briefly."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from arena.engine.recorders import Replays, Scores
from arena.entrants.entrant import Entrant
from arena.matches.batch_size import most_matches, most_rows
from arena.matches.play import play_matches
from arena.matches.setup import MatchSetup
from arena.matches.sitting import Sitting
from arena.sandbox.remote import Usage
from arena.sandbox.sandbox import Sandbox


@dataclass
class CheckResult:
    """What a check found. It has a `log` if the agent failed."""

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


def check_entrant(
    entrant: Entrant, opponents: Sequence[Entrant], setup: MatchSetup, sandbox: Sandbox
) -> CheckResult:
    """First a match in every seat, and then a batch of the real size."""
    game, name, players = setup.game.open(), entrant.name, setup.game.open().players
    present = {each.name: each for each in (*opponents, replace(entrant, inspected=True))}
    rows = min(most_rows(entrant, setup.rounds), most_matches(game))
    # Under --trust the author reads every line that the agent prints, so one sitting is enough.
    sittings = max(1, rows // players) if entrant.isolated else 1
    others = [opponents[number % len(opponents)].name for number in range(sittings)]
    matches = [
        match
        for number, other in enumerate(others)
        for match in Sitting((name, *[other] * (players - 1)), number).matches(range(players))
    ]
    played = []
    for size in sorted({players, len(matches)}):
        scores, replays = Scores(players, size, setup.rounds), Replays(range(players))
        faults = play_matches(setup, present, matches[:size], [scores, replays], sandbox)
        if name in faults.logs:
            return CheckResult(faults.logs[name], isolation_warning=faults.isolation_warning)
        played.append([rounds.tobytes() for rounds in replays.rounds.values()])
    own = scores.score[[match.seating.index(name) for match in matches], np.arange(len(matches))]
    against = np.repeat(others, players)
    return CheckResult(
        usage=faults.usage.get(name),
        repeatable=played[0] == played[-1],
        scores={other: float(own[against == other].mean()) for other in dict.fromkeys(others)},
        rows=len(matches),
        rounds=setup.rounds,
        isolation_warning=faults.isolation_warning,
    )
