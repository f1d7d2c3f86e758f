"""Plays an agent as a tournament would, but briefly."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from arena.arrays import Bools, Ints
from arena.engine.batch import Batch
from arena.engine.recorders import Recorder, Scores
from arena.games.game import Choices, Outcome
from arena.hosting.entrant import Entrant, Submission
from arena.matches.batches import most_matches, most_rows
from arena.matches.play import play_matches
from arena.matches.setup import MatchSetup
from arena.matches.sitting import Sitting
from arena.sandbox.sandbox import Sandbox
from arena.studies.check.result import CheckResult
from arena.uploads.cells import read_cells
from arena.uploads.preview import MAX_PARSED_KB, preview

OPPONENTS = ("random", "cycle", "markov", "nash")
SCORED_MATCHES = 48  # roughly; the same for every agent, however slow
FULL_BATCH_S = 10.0  # a batch of the real size is cut short rather than take longer
DRAWS = re.compile(r"\s*return\b[^#]*\.(choices?|randint|randrange)\(")


def check_entrant(
    entrant: Entrant, opponents: Sequence[Entrant], setup: MatchSetup, sandbox: Sandbox
) -> CheckResult:
    """Test an entrant: a match in every seat, then the scored matches, then a full-size batch."""
    game, name, players = setup.game.open(), entrant.name, setup.game.open().players
    most = max(1, min(most_rows(entrant, setup.rounds), most_matches(game)) // players)
    scored = min(most, len(opponents) * math.ceil(SCORED_MATCHES / len(opponents) / players))
    others = [opponents[number % len(opponents)].key for number in range(most)]
    matches = [
        match
        for number, other in enumerate(others)
        for match in Sitting((name, *[other] * (players - 1)), number).matches(range(players))
    ]
    left_out = preview(entrant.code).left_out if isinstance(entrant.code, Submission) else []
    unplayed = CheckResult(setup.limits, name, left_out=left_out)
    result = replace(
        unplayed, rounds=setup.rounds, ends_by_chance=bool(setup.conditions.end_chance)
    )
    # Under --trust the author reads every line that the agent prints, so one sitting is enough.
    for sittings in sorted({1, scored, most}) if entrant.isolated else [1]:
        size = sittings * players
        rounds = _affordable_rounds(result, size, setup) if sittings > scored else setup.rounds
        present = {each.key: each for each in (*opponents, entrant)}
        scores, mixes = Scores(players, size, setup.rounds), _Mixes(name)
        faults = play_matches(setup, present, matches[:size], [scores, mixes], sandbox, rounds)
        if name in faults.logs:
            return replace(unplayed, log=faults.logs[name])
        result.separation = faults.separations.get(name, result.separation)
        result.usage = faults.usage.get(name)
        result.end_fault = result.end_fault or faults.end_faults.get(name, "")
        if rounds == setup.rounds:
            result.matches = size
            result.could_mix = _drawing_line(entrant) if mixes.would_help else ""
            own = [scores.score[m.seating.index(name), i] for i, m in enumerate(matches[:size])]
            against = np.repeat(others[:sittings], players)[: scored * players]
            result.scores = {
                other.name: float(np.mean(own[: len(against)], where=against == other.key))
                for other in opponents[:sittings]
            }
    return result


class _Mixes(Recorder):
    """Notes whether an entrant never gave a mix, in a game whose score can use one."""

    would_help = True

    def __init__(self, name: str) -> None:
        self._name = name

    def begin(self, batch: Batch, places: Ints) -> None:
        self._slots = batch.seated[self._name].rows.slot

    def answered(self, method: str, choices: Choices, asked: Bools | None) -> None:
        if self.would_help and method == "act":
            self.would_help = bool(choices.mixes.max(axis=0).flat[self._slots].min() == 1)

    def add(self, round: int, outcome: Outcome) -> None:
        self.would_help &= outcome.expected is not None


def _drawing_line(entrant: Entrant) -> str:
    """Return the file and line of the agent's last `return` that draws a move, or "".

    An earlier one is often only for the first round.
    """
    if not isinstance(code := entrant.code, Submission):
        return ""
    if len(data := code.files[code.main]) > MAX_PARSED_KB * 2**10:
        return ""
    places = [
        cell.place(number)
        for cell in read_cells(code.main, data)
        for number, line in enumerate(cell.python.split("\n"), 1)
        if DRAWS.match(line[:200])
    ]
    return f"{Path(code.main).name} {places[-1]}" if places else ""


def _affordable_rounds(so_far: CheckResult, matches: int, setup: MatchSetup) -> int:
    """Return how many rounds of a full batch to test: all of them if memory might run out."""
    assert so_far.usage
    move_ms, memory_mb, loaded_mb, *_ = so_far.usage
    if (
        loaded_mb + (memory_mb - loaded_mb) * matches / so_far.matches
        > 0.8 * setup.limits.memory_mb
    ):
        return setup.rounds
    rounds = 1000 * FULL_BATCH_S / matches / max(move_ms, 1e-6)
    return max(1, min(setup.rounds, int(rounds)))
