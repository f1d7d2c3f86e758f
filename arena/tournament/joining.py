"""Plays several chunks of quick submissions as one batch, since a message costs more than a move.

Chunks stay the unit of the result. A joined batch counts only if nobody has a fault in it, and is
then the same as its chunks played one by one. So joining may depend on this machine.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace

from arena.arrays import Ints
from arena.engine.batch import Batch
from arena.engine.recorders import Recorder
from arena.games.game import Outcome
from arena.hosting.entrant import Entrant
from arena.matches.batches import MAX_HISTORY, MAX_MATCHES, most_matches
from arena.matches.faults import FaultReport
from arena.sandbox.sandbox import Sandbox
from arena.store.records import ChunkResult
from arena.tournament.tasks import ChunkTask

MOST_JOINED = 4
QUICK_MS = 0.25  # for a move in the trial, where most of that is the message
MOST_MOVES = 32_000_000  # each takes 8 bytes in a history


@dataclass(frozen=True)
class JoinedTask:
    """A task that plays chunks of the same entrants together, or after a fault one by one."""

    parts: Sequence[ChunkTask]

    @property
    def entrants(self) -> Mapping[str, Entrant]:
        return self.parts[0].entrants

    def __call__(self, sandbox: Sandbox) -> list[tuple[ChunkResult, FaultReport]]:
        if len(self.parts) > 1:
            sittings = [sitting for part in self.parts for sitting in part.sittings]
            sizes = [len(part.sittings) for part in self.parts]
            try:
                played, faults = replace(self.parts[0], sittings=sittings).play(
                    sandbox, sizes, [_StopAtFault()]
                )
                if not (faults.logs or faults.end_faults):
                    return [(played, faults)]
            except _Fault:
                pass
        return [part(sandbox) for part in self.parts]


def quick_entrants(trial: FaultReport) -> set[str]:
    """Return the plain agents whose trial says that joining would pay."""
    return {
        name
        for name, usage in trial.usage.items()
        if usage.move_ms < QUICK_MS and not (usage.batched or trial.separations[name].scope)
        if name not in trial.logs and name not in trial.end_faults
    }


def joined(chunks: Iterable[ChunkTask], quick: Set[str], most: int) -> Iterator[JoinedTask]:
    """Join neighbouring chunks of `quick` submissions into tasks of at most `most` matches."""
    parts: list[ChunkTask] = []
    for chunk in chunks:
        if parts and not _fit([*parts, chunk], most):
            yield JoinedTask(parts)
            parts = []
        parts.append(chunk)
        if len(parts) == MOST_JOINED or not _are_quick(chunk.entrants, quick):
            yield JoinedTask(parts)
            parts = []
    if parts:
        yield JoinedTask(parts)


def _are_quick(entrants: Mapping[str, Entrant], quick: Set[str]) -> bool:
    """Say whether some are quick submissions, and the rest house agents that take any batch."""
    others = [each for name, each in entrants.items() if name not in quick]
    return len(others) < len(entrants) and all(
        e.house and e.max_rows >= MAX_MATCHES for e in others
    )


def _fit(parts: Sequence[ChunkTask], most: int) -> bool:
    """Say whether these chunks seat the same entrants, and together fit one batch."""
    setup, game = parts[0].setup, parts[0].setup.game.open()
    seated = Counter(name for part in parts for each in part.sittings for name in each.table)
    return (
        parts[-1].entrants.keys() == parts[0].entrants.keys()
        and seated.total()
        <= min(most, most_matches(game), MOST_MOVES / game.players / setup.rounds)
        and max(seated.values()) * game.players <= MAX_HISTORY // setup.rounds
    )


class _Fault(BaseException):
    """Ends a joined batch. It is no Exception, so that it is not blamed on the game."""


class _StopAtFault(Recorder):
    """Ends a batch as soon as anyone forfeits or is excluded, as for want of memory."""

    def begin(self, batch: Batch, places: Ints) -> None:
        self._batch = batch

    def add(self, round: int, outcome: Outcome) -> None:
        if any(each.faults or each.exclusion for each in self._batch.seated.values()):
            raise _Fault
