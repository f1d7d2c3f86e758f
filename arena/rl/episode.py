"""One `Session` as arrays of observations, masks and rewards, with a row for each outside seat."""

from collections.abc import Callable, Mapping

import numpy as np

from arena.arrays import Array, Bools, Floats, Ints
from arena.engine.fields import rows_first
from arena.engine.observation import Layout
from arena.errors import InputError
from arena.matches.session import FinishedRound, Session, Step
from arena.matches.setup import MatchSetup

FEW_ROWS = 8
MOST_REMEMBERED = 2_000_000  # numbers


class Episode:
    """Row r is seat `seats[r]` of match `matches[r]`. The arrays are new after each step."""

    observations: Array
    masks: Array
    """A row that is not asked may only take action 0, which is ignored."""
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
        self._rounds = np.zeros((len(seats), encoder.window * encoder.layout.round_width), "f4")
        self._rewards, self._played = np.zeros(len(seats)), 0
        self.done = False
        self.faults: dict[str, str] = {}
        self._take(session.start())

    def step(self, actions: Ints) -> tuple[Floats, Bools]:
        """The rewards, and which actions were illegal. The first legal one is played for those."""
        if self.done:
            raise InputError("the match is over. Call reset first.")
        rows, width = np.arange(len(actions)), self.masks.shape[1]
        within = (actions >= 0) & (actions < width)
        illegal = ~(within & (self.masks[rows, actions * within] > 0))
        if illegal.any():
            actions = np.where(illegal, self.masks.argmax(axis=1), actions)
            illegal &= self.asked
        # A match may end before the learner is asked anything. It then has one step.
        answered = self._question and self._session.answer(actions[self._session_rows])
        self._take(answered or Step(faults=self.faults))
        rewards, self._rewards = self._rewards, np.zeros(len(rows))
        self.done = not self._question
        return rewards, illegal

    def close(self) -> None:
        self._session.close()

    def _take(self, step: Step) -> None:
        for finished in step.rounds:
            self._note(finished)
        self.faults, self._question, layout = step.faults, step.question, self._encoder.layout
        self.masks = np.zeros((len(self._seats), layout.actions), np.int8)
        if step.question:
            rows = step.question.rows.take(self._own_rows)
            self.asked, legal = rows["active"], rows["legal"]
            self.masks[:, : legal.shape[1]] = legal & self.asked[:, None]
            asking = self._encoder.question(step.question.method, rows)
        else:
            self.asked = np.zeros(len(self._seats), bool)
            asking = layout.question(None, self._seats, {})
        self.masks[:, 0] |= ~self.asked
        self.observations = np.concatenate([asking, self._rounds], axis=1)
        self.observations[:, layout.clock] = self._played / self._setup.rounds

    def _note(self, finished: FinishedRound) -> None:
        outcome, self._played = finished.outcome, finished.number + 1
        if finished.number >= self._setup.conditions.opening:
            points = outcome.points[self._seats, self._matches]
            self._rewards += points * finished.alive[self._matches]
        if self._encoder.window:
            fields = {**outcome.public, "moves": outcome.moves, "points": outcome.points}
            latest = self._encoder.round(self._seats, self._matches, fields)
            self._rounds = np.concatenate([latest, self._rounds[:, : -latest.shape[1]]], axis=1)


class Encoder:
    """For few rows numpy's overhead is most of the work, so there it remembers what came before."""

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
