"""One visitor's match: a `Session`, and all that a reloaded page needs to be told again."""

import threading
import time
from typing import NamedTuple

import numpy as np

from arena.errors import InputError
from arena.matches.session import FinishedRound, Question, Step
from arena.play.moves_csv import moves_csv
from arena.play.narrator import forfeit_note
from arena.play.seal import Seal
from arena.play.table import Table
from arena.report.scenes import Data
from arena.sandbox.sandbox import Sandbox

KEPT_ROUNDS = 12  # in full, besides those since the last answer; of the rest only the score


class MatchProgress(NamedTuple):
    """How a match stands. The hall reads it without waiting for the match's lock."""

    totals: list[float]
    rounds: int = 0
    guesses: int = 0
    guessed: float = 0.0
    """How many of the person's moves were the likeliest guess. No guess counts as a blind one."""
    was_read: bool = False
    """Whether the machine has ever said what it expects."""


class WebMatch:
    """A match in a browser. Each answer names its turn, so one sent twice is played once."""

    def __init__(self, table: Table, seed: int | None, sandbox: Sandbox) -> None:
        self.table, self.touched, self.turn = table, time.monotonic(), 0
        self.progress = MatchProgress([0.0] * len(table.names))
        self.ending: str | None = None
        """Why the match is over: "" if it was played to the end, and None while it goes on."""
        self.counts = True
        """Whether it holds one of the lobby's places."""
        self._lock = threading.Lock()
        self._seated = table  # as its seats are called at present
        self._rounds: list[FinishedRound] = []
        self._curve: list[float] = []
        self._recent: list[Data] = []
        self._answered_at = {"round": 0, "events": 0}  # the person has seen all before that
        self._decisions: list[dict[str, list[str]]] = [{}]  # by round and method
        self._events: list[Data] = []  # of the round under way, as are the next two
        self._seals: list[Seal] = []
        self._guess: tuple[list[Data], float] | None = None
        self._unopened: list[Seal] = []
        self._notes: dict[str, str] = {}
        self._forfeited: set[str] = set()
        self._question: Question | None = None
        self._verdict: list[str] = []
        self._session = table.person_game.session(seed, sandbox, table.watching)

    def start(self) -> None:
        with self._lock:
            if self.ending is None:  # it may already have made way for another
                self._take(self._session.start())

    def state(self, since: int = 0) -> Data:
        """Return the match's state for a page that already has the first `since` rounds."""
        with self._lock:
            self.touched, question = time.monotonic(), self._question
            state: Data = {
                "turn": self.turn,
                "played": len(self._curve),
                "answered_at": self._answered_at,
                "names": self._seated.names,
                "totals": self.progress.totals,
                "curve": self._curve[since:],
                "recent": [each for each in self._recent if each["number"] >= since],
                "events": [*self._events],
                "notes": self._notes_so_far(),
                "question": None,
                "end": None,
            }
            if question:
                sealed = [seal.digest for seal in self._seals if seal.turn == self.turn]
                asked = self._seated.question(question, self._events)
                state["question"] = asked | {"seal": "".join(sealed)}
            else:
                seals = [seal.opened() for seal in self._unopened]
                state["end"] = {"why": self.ending, "lines": self._verdict, "seals": seals}
                state["end"]["forfeited"] = sorted(self._forfeited)
            return state

    def answer(self, turn: int, option: int) -> bool:
        """Play the person's `option`. Return False, and play nothing, if `turn` is not waiting."""
        with self._lock:
            if not (question := self._question) or turn != self.turn:
                return False
            legal = question.rows[0]["legal"]
            if not (0 <= option < len(legal) and legal[option]):
                raise InputError("That cannot be played now.")
            self.turn += 1
            self._answered_at = {"round": question.round, "events": len(self._events)}
            del self._recent[:-KEPT_ROUNDS]
            try:
                self._take(self._play(question, option))
            except InputError as error:  # a user's game has failed
                self._end(f"The match cannot go on: {error}")
            return True

    def stop(self, why: str) -> None:
        with self._lock:
            if self.ending is None:
                self._end(why)

    def csv(self) -> str:
        with self._lock:
            return moves_csv(self.table, self._rounds, self._decisions)

    def _play(self, question: Question, option: int) -> Step:
        if labels := self.table.labels.get(question.method):
            self._decisions[-1].setdefault(question.method, []).append(labels[option])
        if question.method == "act":
            self._guess = [], 1 / self.table.kinds
            if question.expected is not None:
                self._guess = self.table.guess(question.expected, option)
        return self._session.answer_legally(np.array([option]))

    def _take(self, step: Step) -> None:
        self._note(step)
        # A call or a spell that leaves no choice is not worth a tap.
        while (asked := step.question) and asked.method in ("call", "cast"):
            legal = np.flatnonzero(asked.rows[0]["legal"])
            if len(legal) > 1:
                break
            self._note(step := self._play(asked, int(legal[0])))
        self._question = step.question
        if not step.question:
            self._end("")
        elif seal := Seal.of(step.question, self.turn):
            self._seals.append(seal)

    def _note(self, step: Step) -> None:
        for name, fault in step.unsound_expectations.items():
            self._notes.setdefault(name, f"{name} could not say what it expects: {fault}")
        for name, fault in step.faults.items():
            self._forfeited.add(name)
            self._notes[name] = forfeit_note(name, fault)
        for finished in step.rounds:
            self._seated = self._seated.with_names(finished.names)
            self._finish_round(finished)
        self._seated = self._seated.with_names(step.names)
        self._events += self._seated.events(step.announcements)

    def _notes_so_far(self) -> list[str]:
        """Return the notes, but for those on a forfeit that comes in a later round."""
        later = self._forfeited.intersection(self._seated.names)
        return [note for name, note in self._notes.items() if name not in later]

    def _finish_round(self, finished: FinishedRound) -> None:
        table, outcome, before = self._seated, finished.outcome, self.progress
        data = table.round(finished.number, outcome, asked=bool(self._decisions[-1]))
        guesses, right = self._guess or ([], 0.0)
        data |= {"events": self._events + table.events(finished.announcements), "seals": []}
        data |= {"expected": guesses, "sat_out": bool(table.labels) and not self._decisions[-1]}
        data["notes"] = self._notes_so_far()
        # A user's game may keep an answer secret for later rounds.
        for seal in self._seals:
            if table.scene.shows_all_answers or seal.is_among(data["revealed"]):
                data["seals"].append(seal.opened())
            else:
                self._unopened.append(seal)
        self.progress = MatchProgress(
            (outcome.points[:, 0] + before.totals).tolist(),
            before.rounds + 1,
            before.guesses + bool(self._guess),
            before.guessed + right,
            before.was_read or bool(guesses),
        )
        data["totals"] = self.progress.totals
        for method, answers in data["revealed"].items():  # such as a side that was given
            if method != "act" and (own := answers[table.seat]) >= 0:
                self._decisions[-1].setdefault(method, [table.labels[method][own]])
        self._recent.append(data)
        self._rounds.append(finished)
        self._curve.append(self.progress.totals[table.seat])
        self._decisions.append({})
        self._events, self._seals, self._guess = [], [], None

    def _end(self, why: str) -> None:
        table, outcomes = self.table, [finished.outcome for finished in self._rounds]
        self._session.close()
        self._question, self.ending, self.counts = None, why, False
        self._verdict = table.narrator.verdict(outcomes, table.seat, table.person_game.fair)
