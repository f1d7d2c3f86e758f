"""What answers for an entrant in one batch, whatever kind of agent stands behind it."""

import os
import reprlib
import traceback
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from arena.arrays import Array, Ints
from arena.engine.fields import Fields
from arena.engine.finished import FinishedFields
from arena.engine.observation import Layout
from arena.engine.players.hints import hint
from arena.games.game import Game
from arena.text import one_line

OUR_CODE = f"{Path(__file__).parents[2]}{os.sep}"
STANDARD_LIBRARY = Path(traceback.__file__).parent
DETAILED_FAULTS = 3  # for each entrant in a batch; the rest are only counted

END = "match_over"  # put as a question after the last round, though it has no answer
EXPECTS = "expects"  # its answers are moves of another seat, and no fault in it is a forfeit

Want = Literal["time", "room"]


class Excluded(BaseException):
    """The entrant cannot go on. Not an Exception, so that no agent catches it by accident."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason = one_line(reason)
        self.detail = detail
        self.wants: Want | None = None

    def for_want_of(self, want: Want | None) -> "Excluded":
        """Note that more time, or a smaller batch, might have avoided this. Return self."""
        self.wants = want
        return self


class StopRun(BaseException):
    """Raised when trusted code must end the whole run. It passes through the agent's handlers."""


class Refused(BaseException):
    """Raised at a line of an agent that does what no tournament can allow."""

    __module__ = "arena"  # as the author's traceback shows it


def options_by_method(game: Game) -> dict[str, Sequence[Any]]:
    """Return the options of the game's methods, and of `match_over` and `expects`."""
    return game.options | {END: (None,), EXPECTS: game.options.get("act", ())}


class Seats(NamedTuple):
    """Where an entrant sits in a batch: a row for each of its matches."""

    game: Game
    rounds: int
    seat: Ints  # (rows,)
    seeds: list[int]
    in_step: bool = False
    """Whether the agents' own generators start afresh in every round."""
    layout: Layout | None = None
    """What `arena.rl.encode` needs, if the agent may call it."""


class Reply(NamedTuple):
    """A player's answers to one question, for all of its rows."""

    answers: Array | None  # (rows,) options or (rows, options) weights; None for any legal one
    faults: Mapping[int, str] = {}  # by row: a line on what went wrong, then any details


class Player:
    """Answers for one entrant. The engine submits a question to all, then collects the replies.

    This base plays uniformly at random, and is the stand-in for an excluded entrant.
    """

    reads_codes = False
    """Whether the player reads finished rounds through `coded`."""
    hears_end = False
    """Whether the player wants the last round too, and then the question `END`."""

    def observe(self, last: FinishedFields) -> None:
        """Take note of a finished round."""

    def submit(self, method: str, fields: Fields) -> None:
        self.question = (method, fields)

    def collect(self) -> Reply:
        return self.answer(*self.question)

    def answer(self, method: str, fields: Fields) -> Reply:
        return Reply(None)

    def printed(self) -> str:
        """Return what the agent has printed since the last call, if its output is kept."""
        return ""


def shorten(value: object) -> str:
    """Return a short repr of something that an agent returned."""
    try:
        return one_line(reprlib.repr(value), 120)
    except Exception:
        return f"a {type(value).__name__}"


def list_legal(legal: Sequence[Any]) -> str:
    """List the first 12 legal choices for a fault's message, and count the rest."""
    shown = ", ".join(map(repr, legal[:12]))
    return f"legal: {shown}{f' and {len(legal) - 12} more' if len(legal) > 12 else ''}"


def explain(error: BaseException) -> tuple[str, str]:
    """Return a line on an error's place and cause, and the user's own part of the traceback."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [
        frame
        for frame in report.stack
        if not frame.filename.startswith((OUR_CODE, "<frozen", "<string>"))
    ]
    while report.stack and Path(report.stack[0].filename).parent == STANDARD_LIBRARY:
        del report.stack[0]
    cause = f"{type(error).__name__}: {report}".removesuffix(": ")
    # The deepest line that the author wrote says more than one inside a library.
    own = [f for f in report.stack if Path(f.filename).parent == Path(report.stack[0][0]).parent]
    place = f"{Path(own[-1].filename).name} line {own[-1].lineno}: " if own else ""
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        place = f"{Path(error.filename).name} line {error.lineno}: "
        cause = f"{type(error).__name__}: {error.msg}"
    return one_line(place + cause), "".join(report.format())[-8000:]


def fault(error: BaseException) -> str:
    """Return the text of a forfeit for `error`, or raise if it ends the entrant or the run."""
    if isinstance(error, Excluded | StopRun | KeyboardInterrupt):
        raise error
    if type(error).__name__ == "BdbQuit":  # the user quit the debugger
        raise KeyboardInterrupt from None
    line, detail = explain(error)
    if isinstance(error, MemoryError):
        raise Excluded(f"ran out of memory ({line})", detail).for_want_of("room") from None
    if isinstance(error, Refused):
        raise Excluded(line, detail) from None
    if isinstance(error, SystemExit):
        raise Excluded(f"tried to exit ({line})", detail) from None
    return f"{line}{hint(error)}\n{detail}"


def cannot(what: str, error: BaseException) -> Excluded:
    """Return the exclusion for an error while an agent is loaded or built."""
    line, _, detail = fault(error).partition("\n")
    return Excluded(f"{line.removesuffix('.')} ({what})", detail)
