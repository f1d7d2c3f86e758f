"""Matches that pause for answers from outside: a person, a page or a training loop.

A game blocks in `dealer.ask` until it has its answers. So the batch runs in a thread of its own,
and waits there on a queue whenever an outside seat is asked.
"""

import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from arena.arrays import Array, Bools, Floats, Ints, running_sum
from arena.engine.batch import Batch
from arena.engine.fields import Fields
from arena.engine.mixes import draw, overrule, with_noise
from arena.engine.players.player import EXPECTS, Player, Reply, Seats
from arena.engine.seeds import Match
from arena.errors import InputError
from arena.games.game import Choices, Line, Outcome
from arena.hosting.entrant import Entrant
from arena.hosting.pickled_game import blame_the_rules
from arena.matches.expectations import ask_expectations
from arena.matches.player_factory import PlayerFactory
from arena.matches.setup import MatchSetup
from arena.sandbox.sandbox import Sandbox

ROLL = "roll"  # asked before each round of a game without decisions; the one answer is 0
THREAD_NAME = "arena session"


class Question(NamedTuple):
    """One decision for the outside seats. They are its rows, by seat and then by match."""

    method: str
    round: int
    rows: Array
    """A record for each, with `seat`, `active`, the mask `legal`, and the game's fields."""
    drawn: Ints
    """(players, matches): the other seats' answers, still secret, or -1 where none was asked."""
    expected: Floats | None = None
    """(moves,): the move that opponents expect of the first row, if asked and any answers."""


class Announcement(NamedTuple):
    """What the game said of the first match."""

    text: str
    line: Line


class FinishedRound(NamedTuple):
    """A round that ended, with what the game announced in it since the last question."""

    number: int
    announcements: list[Announcement]
    outcome: Outcome
    alive: Bools
    """(matches,): which matches had not ended by chance before this round."""
    names: Sequence[str]
    """Who played each seat of the first match: its entrant or, after a forfeit, a stand-in."""


@dataclass
class Step:
    """All that happened between two pauses."""

    rounds: list[FinishedRound] = field(default_factory=list)
    announcements: list[Announcement] = field(default_factory=list)
    """The announcements so far of the round under way, in the first match."""
    faults: dict[str, str] = field(default_factory=dict)
    """The first fault of each entrant that has had one. A stand-in has then taken over."""
    unsound_expectations: dict[str, str] = field(default_factory=dict)
    """By entrant, what was wrong with its `expects`. That costs it nothing."""
    question: Question | None = None
    """The question that now waits for an answer, or None once the matches have ended."""
    names: Sequence[str] = ()
    """Who plays each seat of the first match at this pause."""


class Watching(NamedTuple):
    """What a session does besides, for a person who follows its first match closely."""

    names: Sequence[str] = ()
    """What announcements call the seats, if not by their entrants' names."""
    expectations: bool = False
    """Whether the other seats are asked what they expect of the person's move."""
    rolls_before: Callable[[Line], bool] | None = None
    """In a game without decisions, which announcements wait for a `ROLL`. Else each round does."""


class Session:
    """Plays `matches`, in which the seats called `outside` are answered by the caller.

    Closing it, or dropping it, ends its thread and its submissions' processes.
    """

    def __init__(
        self,
        setup: MatchSetup,
        entrants: Mapping[str, Entrant],
        matches: Sequence[Match],
        outside: str,
        sandbox: Sandbox | None = None,
        watching: Watching = Watching(),  # noqa: B008
    ) -> None:
        self._queues = queues = _Queues(SimpleQueue(), SimpleQueue())
        self._question: Question | None = None
        # The thread must not refer to the session, or a dropped one would never be collected.
        arguments = (queues, setup, entrants, matches, outside, sandbox, watching)
        self._thread = threading.Thread(target=_play, args=arguments, name=THREAD_NAME, daemon=True)
        self._stop = weakref.finalize(self, queues.answers.put, None)

    def start(self) -> Step:
        """Play up to the first question. An entrant that cannot be built is an `InputError`."""
        self._thread.start()
        return self._next()

    def answer(self, choices: ArrayLike) -> Step:
        """Give an option number for each row, and play up to the next question.

        An illegal one raises `InputError`, and the question still stands.
        """
        if self._question is None:
            raise InputError("no question is waiting for an answer.")
        rows, numbers = self._question.rows, np.atleast_1d(choices)
        if numbers.shape != rows.shape or numbers.dtype.kind not in "iub":
            raise InputError(f"the answer must be whole numbers, one for each of {len(rows)} rows.")
        numbers = np.where(rows["active"], numbers, 0).astype(np.int64)
        allowed = (rows["legal"] & (np.arange(rows["legal"].shape[1]) == numbers[:, None])).any(1)
        for row in np.flatnonzero(rows["active"] & ~allowed)[:1]:
            raise InputError(f"{numbers[row]} is not a legal answer for seat {rows['seat'][row]}.")
        return self.answer_legally(numbers)

    def answer_legally(self, numbers: Ints) -> Step:
        """Answer like `answer`, but without checks. A row that is not asked must have 0."""
        self._question = None
        self._queues.answers.put(numbers)
        return self._next()

    def close(self) -> None:
        self._question = None
        self._stop()
        # A collection of garbage may close it from a session's thread, which may hold a lock.
        if self._thread.ident and threading.current_thread().name != THREAD_NAME:
            self._thread.join()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _next(self) -> Step:
        step = self._queues.steps.get()
        if isinstance(step, BaseException):
            raise step
        self._question = step.question
        return step


class _Queues(NamedTuple):
    """How a session and its thread talk."""

    steps: "SimpleQueue[Step | BaseException]"
    answers: "SimpleQueue[Ints | None]"  # None closes the session


class _Closed(BaseException):
    """Unwinds the thread. It is no Exception, so that no game catches it."""


class _OutsidePlayer(Player):
    """Notes its question, and lets a stand-in's answer hold the place of the real one."""

    rows: Array | None = None

    def answer(self, method: str, fields: Fields) -> Reply:
        if method != EXPECTS:
            self.rows = fields.records()
        return Reply(None)


class _PausingBatch(Batch):
    """Draws all other seats' answers as usual, and only then waits for the outside ones."""

    takes_scores = False

    def __init__(
        self,
        queues: _Queues,
        setup: MatchSetup,
        factory: PlayerFactory,
        matches: Sequence[Match],
        outside: str,
        watching: Watching,
    ) -> None:
        self._watching, self._seating = watching, matches[0].seating
        self._names = watching.names or self._seating
        self._queues, self._factory = queues, factory
        self._outside, self._step = _OutsidePlayer(), Step()

        def make_player(name: str, seats: Seats) -> Player:
            return self._outside if name == outside else factory.make_player(name, seats)

        game = setup.game.open()
        names, conditions = factory.seed_names, setup.conditions
        super().__init__(game, setup.rounds, setup.seed, matches, make_player, names, conditions)
        self._slots = self.seated[outside].rows.slot
        for name, seated in self.seated.items():
            if seated.exclusion:
                raise InputError(f"{name} cannot play: {seated.exclusion.reason}")

    def play_through(self) -> Step:
        """Play all rounds, pausing for each outside answer, and return the last step."""
        rounds = self.play()
        for number in range(self.lengths.max()):
            if not self.game.options and not self._watching.rolls_before:
                self._pause(self._roll_question(number))
            outcome, alive = _copied(next(rounds)), number < self.lengths
            self._step.rounds.append(
                FinishedRound(number, self._step.announcements, outcome, alive, self._who_plays())
            )
            self._step.announcements = []
        return self._finish_step(None)

    def ask(self, method: str, **question: Any) -> Choices:
        choices = super().ask(method, **question)
        rows, self._outside.rows = self._outside.rows, None
        if rows is not None:
            asked = question.get("asked")
            drawn = choices.chosen.copy() if asked is None else np.where(asked, choices.chosen, -1)
            drawn.flat[self._slots] = -1
            expected = None
            if self._watching.expectations and method == "act":
                expected, faults = ask_expectations(self, rows[0])
                self._step.unsound_expectations |= faults
            numbers = self._pause(Question(method, self.round, rows, drawn, expected))
            mixes = choices.mixes.reshape(len(choices.mixes), -1)
            overrule(choices.chosen.reshape(-1), mixes, self._slots, numbers)
            if noise := self._noise(method):
                slots = self._slots[rows["active"]]
                weights = with_noise(mixes[:, slots], rows["legal"][rows["active"]].T, noise)
                sums = running_sum(weights)
                choices.chosen.flat[slots] = draw(sums, self._luck[slots])
                mixes[:, slots] = weights / sums[-1]
        return choices

    def announce(self, line: Line) -> None:
        if self._watching.rolls_before and self._watching.rolls_before(line):
            self._pause(self._roll_question(self.round))
        self._step.announcements.append(Announcement(line(self._who_plays()), line))

    def _who_plays(self) -> list[str]:
        seats = zip(self._names, self._seating, self.forfeited[:, 0].tolist(), strict=True)
        return [
            f"stand-in for {name}" if forfeited or self.seated[entrant].exclusion else name
            for name, entrant, forfeited in seats
        ]

    def _roll_question(self, round: int) -> Question:
        rows = np.ones(len(self._slots), [("seat", int), ("active", bool), ("legal", bool, (1,))])
        rows["seat"] = self._slots // self.matches
        rows["active"] = round < self.lengths[self._slots % self.matches]
        return Question(ROLL, round, rows, np.full(self.forfeited.shape, -1))

    def _finish_step(self, question: Question | None) -> Step:
        step, self._step = self._step, Step()
        step.question, step.names = question, self._who_plays()
        for name, seated in self.seated.items():
            if seated.exclusion:
                step.faults[name] = seated.exclusion.reason
            elif seated.faults:
                step.faults[name] = seated.faults[0].partition("\n")[0]
        return step

    def _pause(self, question: Question) -> Ints:
        with self._factory.paused():
            self._queues.steps.put(self._finish_step(question))
            if (numbers := self._queues.answers.get()) is None:
                raise _Closed
        return numbers


def _copied(outcome: Outcome) -> Outcome:
    """Copy an outcome, since the game may reuse its arrays."""
    public = {name: array.copy() for name, array in outcome.public.items()}
    return Outcome(outcome.moves.copy(), outcome.points.copy(), public, held=outcome.held)


def _play(
    queues: _Queues,
    setup: MatchSetup,
    entrants: Mapping[str, Entrant],
    matches: Sequence[Match],
    outside: str,
    sandbox: Sandbox | None,
    watching: Watching,
) -> None:
    try:
        with (
            PlayerFactory(setup, entrants, matches, sandbox) as factory,
            blame_the_rules(setup.game.foreign),
        ):
            last = _PausingBatch(queues, setup, factory, matches, outside, watching).play_through()
        queues.steps.put(last)
    except _Closed:
        pass
    except BaseException as error:
        queues.steps.put(error)
