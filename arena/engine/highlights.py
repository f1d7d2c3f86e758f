"""Keeps the rounds of each entrant's best, worst and first forfeited match of a batch.

These matches are known only at the end, and keeping every round until then would take too much
memory. So only the answers are logged, a byte each. The chosen matches are then dealt again from
that log, without their agents.
"""

import tempfile
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np

from arena.arrays import Array, Bools, Ints
from arena.engine.batch import Batch
from arena.engine.details import Details
from arena.engine.players.player import Player
from arena.engine.recorders import Recorder, Replays, Scores, record
from arena.engine.seeds import Match
from arena.games.game import Choices

IN_MEMORY, MAX_LOG = 2**22, 2**28  # bytes of answers
MAX_DEALT = 3_000_000  # rounds of one seat


class Highlights(Recorder):
    """A recorder of the rounds of each entrant's best, worst and first forfeited match.

    It must come after `scores` among the recorders. The matches in `skip` are recorded elsewhere.
    `groups` has a number for each match, and each group gets its own highlights.
    """

    def __init__(
        self,
        matches: Sequence[Match],
        seed: int,
        scores: Scores,
        skip: Container[int],
        groups: Ints,
    ) -> None:
        self._matches, self._seed, self._scores, self._skip = matches, seed, scores, skip
        self._groups = groups
        self.rounds: dict[int, Array] = {}
        """The kept matches' rounds, by place. Matches too long to log are missing."""
        self.details: dict[int, Details] = {}

    def begin(self, batch: Batch, places: Ints) -> None:
        self._places = places
        for place in self.rounds.keys() & set(places.tolist()):
            del self.rounds[place]
        self._kind = np.min_scalar_type(max(map(len, batch.game.options.values()), default=0))
        self._unasked = np.iinfo(self._kind).max
        self._log = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115

    def answered(self, method: str, choices: Choices, asked: Bools | None) -> None:
        if self._log.closed:
            return
        answers = choices.chosen.astype(self._kind).ravel()
        if asked is not None:
            answers[~asked] = self._unasked
        with suppress(OSError):  # a full disk shows when the scores are stored
            self._log.write(answers.data)
            if self._log.tell() < MAX_LOG:
                return
        self._drop_log()

    def end(self, batch: Batch) -> None:
        chosen = [i for i in self._choose(batch) if self._places[i] not in self._skip]
        affordable = len(chosen) * batch.rounds * batch.game.players <= MAX_DEALT
        if chosen and affordable and not self._log.closed:
            with suppress(OSError, _OffScript):
                self._deal_again(batch, chosen)
        self._drop_log()

    def _drop_log(self) -> None:
        with suppress(OSError):
            self._log.close()

    def _choose(self, batch: Batch) -> list[int]:
        """Return the batch indices of the matches to keep. A tie goes to the first one listed."""
        keys = [self._matches[place].key for place in self._places.tolist()]
        rank = np.argsort(sorted(range(len(keys)), key=keys.__getitem__))
        scores, chosen = self._scores.score[:, self._places].ravel(), set()
        groups = np.where(batch.void, -1, self._groups[self._places])
        for seated, group in product(batch.seated.values(), {*groups.tolist()} - {-1}):
            slots = seated.rows.slot[groups[seated.rows.match] == group]
            if slots.size:
                slots = slots[rank[slots % batch.matches].argsort()]
                forfeits = slots[batch.forfeited.ravel()[slots]]
                chosen |= {slots[scores[slots].argmin()], slots[scores[slots].argmax()]}
                chosen |= {*forfeits[:1]}
        return sorted({int(slot) % batch.matches for slot in chosen})

    def _deal_again(self, batch: Batch, chosen: list[int]) -> None:
        """Replay the chosen matches from the log, and keep each whose scores come out the same."""
        places = self._places[chosen]
        matches = [self._matches[place] for place in places.tolist()]
        again = _ScriptedBatch(batch, self._seed, matches, self._script(batch, chosen))
        again.forfeit_rounds = batch.forfeit_rounds[:, chosen]
        scores = Scores(batch.game.players, len(chosen), batch.rounds)
        record(again, [scores, replays := Replays(range(len(chosen)))], np.arange(len(chosen)))
        # A user's game may have luck of its own, and then comes out otherwise.
        same = scores.raw_score == self._scores.raw_score[:, places]
        for index in np.flatnonzero((same | batch.forfeited[:, chosen]).all(axis=0)).tolist():
            self.rounds[int(places[index])] = replays.rounds[index]
            self.details[int(places[index])] = replays.details[index]

    def _script(self, batch: Batch, chosen: list[int]) -> Iterator[Array]:
        """Yield the logged answers (players, chosen) to each question put in a chosen match."""
        size = batch.forfeited.size * self._kind.itemsize
        self._log.seek(0)
        while data := self._log.read(size * max(1, IN_MEMORY // size)):
            block = np.frombuffer(data, self._kind).reshape(-1, *batch.forfeited.shape)[..., chosen]
            asked = block != self._unasked
            yield from (block * asked).astype(np.int64)[asked.any(axis=(1, 2))]


class _OffScript(BaseException):
    """Raised if a replay asks more than was logged. Not an Exception, so no game catches it."""


class _ScriptedBatch(Batch):
    """A batch that takes its answers from a script, not from agents."""

    def __init__(
        self, original: Batch, seed: int, matches: Sequence[Match], script: Iterator[Array]
    ) -> None:
        game, rounds, conditions = original.game, original.rounds, original.conditions
        names = original.seed_names
        super().__init__(game, rounds, seed, matches, lambda *_: Player(), names, conditions)
        self.seated, self._script = {}, script

    def ask(self, method: str, *, asked: Bools | None = None, **question: Any) -> Choices:
        chosen = np.zeros(self.forfeited.shape, np.int64)
        if asked is None or np.any(asked):
            if (answers := next(self._script, None)) is None:
                raise _OffScript
            chosen = np.ascontiguousarray(answers)
        options = np.arange(len(self.game.options[method]))
        return Choices(chosen, np.asarray(options[:, None, None] == chosen, float))
