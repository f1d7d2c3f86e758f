"""Asks a person at the keyboard, until the answer is legal."""

import re
import shutil
import sys
import textwrap
from collections.abc import Mapping, Sequence

import numpy as np

from arena.games.spells import Cast
from arena.matches.session import ROLL, Question
from arena.play.narrator import Narrator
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


class Prompts:
    """Puts a session's questions to the person."""

    def __init__(self, narrator: Narrator) -> None:
        self._narrator, self._game, self._names = narrator, narrator.game, narrator.names

    def ask(self, question: Question) -> int:
        """Ask the person until they choose a legal option, and return its number."""
        row = question.rows[0]
        legal = np.flatnonzero(row["legal"]).tolist()
        if question.method == ROLL:
            read("  Press Enter to roll: ")
            return 0
        if question.method == "cast":
            return self._cast({self._game.options["cast"][n]: n for n in legal if n}, row)
        return self._choose(question.method, legal, row)

    def _cast(self, casts: Mapping[Cast, int], row: np.void) -> int:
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
        seats = {canonical(name): str(seat) for seat, name in enumerate(self._names)}
        while words := read("  Your spell (Enter for none): ").replace(",", " ").lower().split():
            if words in (["none"], ["no"], ["n"], ["-"], ["0"]):
                break
            spell = canonical(words[0])
            target = [seats.get(canonical(word), word) for word in words[1:2]]
            if (typed := " ".join([spell, *target, *words[2:]])) in typeable:
                return typeable[typed]
            alike = [each for each in typeable if each.split()[0] == spell] or [*typeable]
            how = f"The spells are {spells}, as in '{alike[-1]}'."
            say(f"  You cannot cast that. {self._too_dear(spell, row) or how}")
        return 0

    def _too_dear(self, spell: str, row: np.void) -> str:
        """Return why the person cannot afford `spell`, or "" if its cost is not the trouble."""
        seat = int(row["seat"])
        costs = dict(self._game.constants(seat).get("costs", ()))
        if spell in costs and costs[spell] > (mana := row["mana"][seat]):
            return f"The cost of {spell} is {costs[spell]} mana, and you have {mana} left."
        return ""

    def _choose(self, method: str, legal: Sequence[int], row: np.void) -> int:
        what, labels = "move" if method == "act" else method, self._narrator.labels(method)
        names = {move: labels[move] for move in legal}
        if len(legal) == 1:
            say(f"  Your {what} can only be {names[legal[0]]}.")
            return legal[0]
        if situation := " ".join(self._narrator.situation(row)):
            say(f"  {situation}")
        # Beside moves that are named 1 and 2, the numbers 0 and 1 would be misread.
        numbered = not any(
            _is_number(name) and name != str(n) for n, name in enumerate(labels) if name
        )
        offer = _offer(names, numbered)
        while (move := _understand(read(f"  Your {what} ({offer}): "), names, numbered)) is None:
            say(f"  That is not a legal {what}. Type one of {offer}, or q to stop.")
        return move


def _is_number(name: str) -> bool:
    return bool(re.fullmatch(r"[-+]?\d+(\.\d+)?", name))


def _offer(names: Mapping[int, str], numbered: bool) -> str:
    """Format the legal choices for a prompt, such as '0-5', '1, 2' or '0 evens, 1 odds'."""
    first, last = min(names), max(names)
    if len(names) > 2 and [*names.values()] == [str(move) for move in range(first, last + 1)]:
        return f"{first}-{last}"
    return ", ".join(
        f"{move} {name}" if numbered and name != str(move) else name for move, name in names.items()
    )


def _understand(typed: str, names: Mapping[int, str], numbered: bool) -> int | None:
    """Return the move typed by its name, the start of its name or, if `numbered`, its number."""
    if numbered and re.fullmatch(r"\d{1,9}", typed):
        return int(typed) if int(typed) in names else None
    matches = [move for move, name in names.items() if name.lower() == typed.lower()]
    if typed and not matches:
        words = {move: name.lower() for move, name in names.items() if not _is_number(name)}
        matches = [move for move, word in words.items() if word.startswith(typed.lower())]
    return matches[0] if len(matches) == 1 else None
