"""One `Session` as arrays of observations, masks and rewards, with a row for each outside seat."""

from collections import deque
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from arena.arrays import Array, Bools, Floats, Ints
from arena.engine.fields import rows_first
from arena.engine.observation import Layout
from arena.errors import InputError
from arena.matches.session import FinishedRound, Question, Session, Step
from arena.matches.setup import MatchSetup

FEW_ROWS = 8
MOST_REMEMBERED = 2_000_000  # numbers


class _Options(NamedTuple):
    """The legal actions and the encoding of one question, worked out from its records."""

    records: Array | None
    asked: Bools
    everyone: bool
    illegal: Bools
    """Each row's illegal actions, with a last column for all that are out of range."""
    masks: Array
    encoded: Array


class Episode:
    """Matches under way, as arrays that are new after each step.

    Row r is seat `seats[r]` of match `matches[r]`.
    """

    observations: Array
    masks: Array
    """Each row's action mask. A row that is not asked may only take action 0, which is ignored."""
    asked: Bools

    def __init__(
        self,
        session: Session,
        setup: MatchSetup,
        encoder: "Encoder",
        seats: Ints,
        matches: Ints,
    ) -> None:
        self._session, self._setup, self._encoder = session, setup, encoder
        self._seats, self._matches = seats, matches
        self._session_rows = np.lexsort((matches, seats))  # a session has them by seat
        self._own_rows = self._session_rows.argsort()
        self._slots = seats * (matches.max() + 1) + matches
        self._first_cells = np.arange(len(seats)) * (encoder.layout.actions + 1)
        self._last_column = np.full(len(seats), encoder.layout.actions, np.uint64)
        self._choices = self._choices_of(None)
        unplayed = np.zeros((len(seats), encoder.layout.round_width), np.float32)
        self._rounds = deque([unplayed] * encoder.window, encoder.window)
        self._rewards, self._played = np.zeros(len(seats)), 0
        self.done = False
        self.faults: dict[str, str] = {}
        self._take(session.start())

    def step(self, actions: Ints) -> tuple[Floats, Bools]:
        """Play the actions, and return the rewards and which actions were illegal.

        An illegal action is replaced by the first legal one.
        """
        if self.done:
            raise InputError("the match is over. Call reset first.")
        choices = self._choices
        # As an unsigned number, a negative action is out of range too.
        columns = np.minimum(actions.view(np.uint64), self._last_column).view(np.int64)
        illegal = choices.illegal.take(self._first_cells + columns)
        if not choices.everyone or np.count_nonzero(illegal):
            actions = np.where(illegal, choices.masks.argmax(axis=1), actions)
            illegal &= choices.asked
        # A match may end before the learner is asked anything. It then has one step.
        answered = self._question and self._session.answer_legally(actions.take(self._session_rows))
        self._take(answered or Step(faults=self.faults))
        rewards, self._rewards = self._rewards, np.zeros(len(actions))
        self.done = not self._question
        return rewards, illegal

    def _take(self, step: Step) -> None:
        for finished in step.rounds:
            self._note(finished)
        self.faults, self._question = step.faults, step.question
        # While a question stays the same, the engine gives the very same records.
        if not (step.question and step.question.rows is self._choices.records):
            self._choices = self._choices_of(step.question)
        self.asked, self.masks = self._choices.asked.copy(), self._choices.masks.copy()
        self.observations = np.concatenate([self._choices.encoded, *self._rounds], axis=1)
        self.observations[:, self._encoder.layout.clock] = self._played / self._setup.rounds

    def _choices_of(self, question: Question | None) -> _Options:
        layout = self._encoder.layout
        legal = np.zeros((len(self._seats), layout.actions + 1), bool)
        if question:
            rows = question.rows.take(self._own_rows)
            asked, encoded = rows["active"], self._encoder.question(question.method, rows)
            legal[:, : rows["legal"].shape[1]] = rows["legal"] & asked[:, None]
        else:
            asked, encoded = np.zeros(len(legal), bool), layout.question(None, self._seats, {})
        legal[:, 0] |= ~asked
        masks = legal[:, :-1].astype(np.int8)
        return _Options(
            question and question.rows, asked, bool(asked.all()), ~legal, masks, encoded
        )

    def _note(self, finished: FinishedRound) -> None:
        outcome, self._played = finished.outcome, finished.number + 1
        if finished.number >= self._setup.conditions.opening:
            points = outcome.points.take(self._slots)
            if self._setup.conditions.end_chance:
                points = points * finished.alive.take(self._matches)
            self._rewards = self._rewards + points  # quicker than in place, for one row
        if self._encoder.window:
            fields = {**outcome.public, "moves": outcome.moves, "points": outcome.points}
            self._rounds.appendleft(self._encoder.round(self._seats, self._matches, fields))


class Encoder:
    """Turns questions and rounds into observations.

    It caches the results for few rows, where numpy's overhead is most of the work.
    """

    def __init__(self, layout: Layout, window: int) -> None:
        self.layout, self.window = layout, window
        self._known: dict[object, Array] = {}

    def question(self, method: str, rows: Array) -> Array:
        def work() -> Array:
            fields = {name: rows[name] for name in rows.dtype.names or ()}
            return self.layout.question(method, rows["seat"], fields)

        few = len(rows) <= FEW_ROWS
        return self._remembered((method, rows.dtype, rows.tobytes()), work) if few else work()

    def round(self, seats: Ints, matches: Ints, fields: Mapping[str, Array]) -> Array:
        def work() -> Array:
            own = {name: rows_first(a.take(matches, axis=-1)) for name, a in fields.items()}
            return self.layout.round(seats, own)

        if len(seats) > FEW_ROWS:
            return work()
        key = [array.tobytes() for array in (seats, matches, *fields.values())]
        return self._remembered((*fields, *key), work)

    def _remembered(self, key: object, work: Callable[[], Array]) -> Array:
        if (known := self._known.get(key)) is None:
            if len(self._known) * self.layout.round_width > MOST_REMEMBERED:
                self._known.clear()
            known = self._known[key] = work()
        return known
