"""The person as an agent: it asks at the keyboard until the answer is legal."""

import re
import shutil
import sys
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from arena.agent import Agent
from arena.games.game import Game
from arena.text import canonical, printable
from arena.view import Cast, View

SHOWN = ("chips", "centre", "mana", "calls")  # by seat or for all; other fields follow them
UNSHOWN = {"seat", "players", "round", "rounds", "legal", "history", "playing", "first", "move"}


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


class Person(Agent):
    def __init__(self, game: Game, names: Sequence[str]) -> None:
        self.game, self.names = game, names

    def call(self, view: View) -> int:
        return self._choose(view, "call", self.game.shown.get("calls", ()))

    def act(self, view: View) -> int:
        return self._choose(view, "move", self.game.move_names)

    def cast(self, view: View) -> Cast | None:
        casts: list[Cast] = [cast for cast in view.legal if cast]
        if not casts:
            return None
        amounts: dict[str, list[int]] = {}
        for cast in casts:
            amounts.setdefault(cast.spell, []).append(cast.amount)
        spells = ", ".join(
            f"{spell} SEAT" + f" AMOUNT ({min(values)}-{max(values)})" * any(values)
            for spell, values in amounts.items()
        )
        targets = ", ".join(f"{t} {self.names[t]}" for t in sorted({c.target for c in casts}))
        say(f"  Spells: {spells}. Seats: {targets}.")
        while words := read("  Your spell (Enter for none): ").lower().split():
            if words in (["none"], ["no"], ["n"], ["-"], ["0"]):
                break
            typed = [canonical(words[0]), *words[1:]]
            for cast in casts:
                if typed == list(map(str, cast if any(amounts[cast.spell]) else cast[:2])):
                    return cast
            example = " ".join(map(str, casts[-1] if casts[-1].amount else casts[-1][:2]))
            say(f"  You cannot cast that. Type a spell, a seat and any amount, as in '{example}'.")
        return None

    def _choose(self, view: View, what: str, names: Sequence[str | None]) -> int:
        legal: Sequence[int] = view.legal
        labels = dict(enumerate(names))
        named = {move: name for move in legal if (name := labels.get(move)) and name != str(move)}
        if len(legal) == 1:
            say(f"  Your {what} can only be {named.get(legal[0], legal[0])}.")
            return legal[0]
        if situation := self._situation(view):
            say(f"  {situation}")
        offer = ", ".join(_offer(move, named.get(move, str(move))) for move in legal)
        if not named and len(legal) > 2 and legal[-1] - legal[0] == len(legal) - 1:
            offer = f"{legal[0]}-{legal[-1]}"
        while (move := _understand(read(f"  Your {what} ({offer}): "), legal, named)) is None:
            say(f"  That is not a legal {what}. Type one of {offer}, or q to stop.")
        return move

    def _situation(self, view: Any) -> str:
        fields = view._asdict()
        hidden = UNSHOWN | self.game.constants(view.seat).keys()
        parts = []
        for name in dict.fromkeys([*SHOWN, *fields]):
            value = fields.get(name)
            if value is None or name in hidden:
                continue
            if name in SHOWN and isinstance(value, tuple):
                labels = self.game.shown.get(name)
                known = [(n, v) for n, v in zip(self.names, value, strict=True) if v is not None]
                value = ", ".join(f"{n} {labels[v] if labels else v}" for n, v in known)
            elif isinstance(value, tuple):
                value = " ".join(map(str, value))
            parts += [f"{name.capitalize()}: {value}."] * (value != "")
        return " ".join(parts)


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
