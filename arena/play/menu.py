"""What the start page offers. A request picks from this by key, and can name nothing else."""

import threading
from collections.abc import Mapping
from typing import Any, NamedTuple

from arena.errors import InputError
from arena.play.person_game import PersonGame, Rulebook
from arena.play.table import Table
from arena.report.scenes import SIGNS

EVENS, DICE = {"name": "evens-and-odds"}, {"name": "even-minus-odd"}
MAGIC = {"max_stones": 2, "magic": True}


class Form(NamedTuple):
    """One way to play a game. `game` is its [game] table, but for `players`."""

    title: str
    players: range
    game: Mapping[str, Any]
    rounds: int = 50


class Offer(NamedTuple):
    """A game on the start page."""

    title: str
    teaser: str
    forms: Mapping[str, Form]


GAMES = {
    "evens-and-odds": Offer(
        "Evens and Odds",
        "Hide some stones. Is the total even or odd?",
        {
            "sides": Form("Keep your side", range(2, 3), EVENS | {"calls": "assigned"}),
            "calls": Form("Take turns to call", range(2, 3), EVENS),
            "magic": Form("With magic", range(2, 5), EVENS | MAGIC, 20),
            "last": Form("Last one left", range(3, 8), EVENS),
            "points": Form("A crowd, for points", range(3, 8), EVENS | {"scoring": "points"}),
        },
    ),
    "multiples": Offer(
        "Multiples",
        "Deal the stones out. The remainder names the winner.",
        {
            "numbers": Form("Keep your number", range(3, 7), {"name": "multiples"}),
            "chosen": Form("Pick numbers", range(3, 7), {"name": "multiples", "calls": "chosen"}),
            "magic": Form("With magic", range(3, 4), {"name": "multiples"} | MAGIC, 20),
        },
    ),
    "even-minus-odd": Offer(
        "Even Minus Odd",
        "Throw the dice, and take chips from the centre.",
        {
            "reroll": Form("Keep or throw again", range(2, 5), DICE | {"reroll": True}, 5),
            "luck": Form("Pure luck", range(2, 7), DICE, 5),
            "fewest": Form(
                "Fewest chips win", range(2, 5), DICE | {"reroll": True, "wins": "fewest"}, 5
            ),
            "colours": Form(
                "White minus black",
                range(2, 5),
                DICE | {"reroll": True, "dice": "white-minus-black"},
                5,
            ),
        },
    ),
    "rock-paper-scissors": Offer(
        "Rock-paper-scissors",
        "You know this one. So does the machine.",
        {"usual": Form("The usual", range(2, 3), {"name": "matrix"} | SIGNS)},
    ),
}
OPPONENTS = {
    "biased": ("Easy", "It has a favourite move. Find it."),
    "markov": ("Medium", "It remembers what you did next."),
    "shannon": ("Hard", "The mind-reading machine of 1953."),
    "mentalist": ("Hardest", "It learns your habits, and how you try to outguess it."),
}


class Menu:
    """The tables that visitors may sit down at: one fixed game, or any from `GAMES`."""

    def __init__(self, fixed: PersonGame | None = None, rounds: int | None = None) -> None:
        self.fixed = Table(fixed) if fixed else None
        self._rounds = rounds
        self._lock = threading.Lock()
        self._rulebooks: dict[tuple[str, str, int], Rulebook] = {}
        self._tables: dict[tuple[str, str, int, str], Table] = {}

    def table(self, game: str, form: str, players: int, opponent: str) -> Table:
        key = game, form, players, opponent
        if ready := self.fixed or self._tables.get(key):
            return ready
        found = GAMES[game].forms.get(form) if game in GAMES else None
        if not found or players not in found.players or opponent not in OPPONENTS:
            raise InputError("That game is not on offer. Pick one on the start page.")
        with self._lock:  # a hall that starts at once solves its game only once
            if key[:3] not in self._rulebooks:
                config = {"game": {**found.game, "players": players}, "rounds": found.rounds}
                self._rulebooks[key[:3]] = Rulebook(config)
            if key not in self._tables:
                rulebook = self._rulebooks[key[:3]]
                self._tables[key] = Table(rulebook.game([opponent], rounds=self._rounds))
        return self._tables[key]
