"""Asks a person at the keyboard, until the answer is legal."""

import re
import shutil
import sys
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from arena.games.field import Field
from arena.games.game import Game
from arena.games.spells import Cast
from arena.matches.session import ROLL, Question
from arena.text import canonical, printable


class Quit(KeyboardInterrupt):
    """The person typed q, or the input ended."""


def say(text: str = "") -> None:
    text = printable(text)
    if sys.stdout.isatty():
        width = shutil.get_terminal_size().columns
        lines = (textwrap.fill(line, width, subsequent_indent="    ") for line in text.split("\n"))
        text = "\n".join(lines)
    print(text, flush=True)


def read(prompt: str) -> str:
    try:
        line = input(printable(prompt))
    except (EOFError, KeyboardInterrupt) as end:
        say()
        raise (Quit() if isinstance(end, EOFError) else end) from None
    except UnicodeDecodeError:
        line = "?"
    if not sys.stdin.isatty():
        say(line)  # so that a transcript reads as the screen would
    if line.strip().lower() in ("q", "quit", "exit"):
        raise Quit
    return line.strip()


def field_line(
    field: Field, value: Any, names: Sequence[str], playing: Sequence[bool] | None = None
) -> str:
    """Such as 'Mana: you 4, markov 1.', or nothing if there is nothing to show."""
    words = field.word(value)
    if field.by_seat:
        seats = zip(names, map(field.word, value), playing or [True] * len(names), strict=True)
        words = ", ".join(f"{name} {word}" for name, word, here in seats if here and word)
    return f"{field.heading}: {words}." if words else ""


class Prompts:
    """Puts a session's questions to the person."""

    def __init__(self, game: Game, fields: Sequence[Field], names: Sequence[str]) -> None:
        self._game, self._names = game, names
        self._shown = [f for f in fields if f.in_view and f.show in ("always", "before")]
        calls = next((field.labels for field in fields if field.name == "calls"), ())
        self._labels = {"call": calls, "act": game.move_names}

    def ask(self, question: Question) -> int:
        """The number of a legal option."""
        row = question.rows[0]
        legal = np.flatnonzero(row["legal"]).tolist()
        if question.method == ROLL:
            read("  Press Enter to roll: ")
            return 0
        if question.method == "cast":
            return self._cast({self._game.options["cast"][n]: n for n in legal if n})
        return self._choose(question.method, legal, row)

    def _cast(self, casts: Mapping[Cast, int]) -> int:
        if not casts:
            return 0
        amounts: dict[str, list[int]] = {}
        for cast in casts:
            amounts.setdefault(cast.spell, []).append(cast.amount)
        spells = ", ".join(
            f"{spell} SEAT" + f" AMOUNT ({min(values)}-{max(values)})" * any(values)
            for spell, values in amounts.items()
        )
        targets = ", ".join(f"{t} {self._names[t]}" for t in sorted({c.target for c in casts}))
        say(f"  Spells: {spells}. Seats: {targets}.")
        typeable = {
            " ".join(map(str, cast if any(amounts[cast.spell]) else cast[:2])): number
            for cast, number in casts.items()
        }
        while words := read("  Your spell (Enter for none): ").lower().split():
            if words in (["none"], ["no"], ["n"], ["-"], ["0"]):
                break
            if (typed := " ".join([canonical(words[0]), *words[1:]])) in typeable:
                return typeable[typed]
            example = list(typeable)[-1]
            say(f"  You cannot cast that. Type a spell, a seat and any amount, as in '{example}'.")
        return 0

    def _choose(self, method: str, legal: Sequence[int], row: np.void) -> int:
        what, labels = "move" if method == "act" else method, self._labels.get(method, ())
        named = {n: name for n, name in enumerate(labels) if n in legal and name and name != str(n)}
        if len(legal) == 1:
            say(f"  Your {what} can only be {named.get(legal[0], legal[0])}.")
            return legal[0]
        present = [field for field in self._shown if field.name in (row.dtype.names or ())]
        lines = [field_line(field, row[field.name].tolist(), self._names) for field in present]
        if situation := " ".join(filter(None, lines)):
            say(f"  {situation}")
        offer = ", ".join(_offer(move, named.get(move, str(move))) for move in legal)
        if not named and len(legal) > 2 and legal[-1] - legal[0] == len(legal) - 1:
            offer = f"{legal[0]}-{legal[-1]}"
        while (move := _understand(read(f"  Your {what} ({offer}): "), legal, named)) is None:
            say(f"  That is not a legal {what}. Type one of {offer}, or q to stop.")
        return move


def _offer(move: int, name: str) -> str:
    return name if name.isdigit() else f"{move} {name}"


def _understand(typed: str, legal: Sequence[int], named: Mapping[int, str]) -> int | None:
    """A move by its name, its number, or the start of its name."""
    exact = [move for move, name in named.items() if name.lower() == typed.lower()]
    if not exact and re.fullmatch(r"\d{1,9}", typed):
        return int(typed) if int(typed) in legal else None
    matches = exact or [
        move for move, name in named.items() if name.lower().startswith(typed.lower())
    ]
    return matches[0] if typed and len(matches) == 1 else None
