"""What the projector shows: all people against the machine, and the hardest to read."""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arena.play.web_match import WebMatch
from arena.report.scenes import Data

FEWEST_ROUNDS, LISTED = 10, 10
ACTIVE_S = 120


class HallEntry(NamedTuple):
    """A match with its owner, as the hall knows them."""

    number: int
    nickname: str
    match: WebMatch


class Hall:
    """Keeps the totals of matches that the lobby has forgotten, and the best of those matches."""

    def __init__(self) -> None:
        self._retired = np.zeros(3)
        self._best_retired: list[HallEntry] = []

    def retire(self, player: HallEntry) -> None:
        self._retired += _totals(player.match)
        self._best_retired = _hardest([*self._best_retired, player])

    def summary(self, players: Sequence[HallEntry], nicknames: bool) -> Data:
        totals, active, now = self._retired.copy(), set(), time.monotonic()
        for player in players:
            match = player.match
            totals += _totals(match)
            if match.ending is None and now - match.touched < ACTIVE_S:
                active.add(player.number)
        hardest = _hardest([*self._best_retired, *players])
        people, machine, rounds = totals.tolist()
        return {"people": people, "machine": machine, "rounds": int(rounds)} | {
            "playing": len(active),
            "hardest": [_line(player, nicknames) for player in hardest],
        }


def _hardest(players: Sequence[HallEntry]) -> list[HallEntry]:
    """Return the best match of each person to be listed, under the last nickname in `players`."""
    nicknames = {player.number: player.nickname for player in players}
    long_enough = [
        player
        for player in players
        if player.match.progress.rounds >= min(FEWEST_ROUNDS, player.match.table.layout["rounds"])
    ]
    best: dict[int, WebMatch] = {}
    for player in sorted(long_enough, key=lambda player: _readability(player.match)):
        best.setdefault(player.number, player.match)
    return [HallEntry(number, nicknames[number], best[number]) for number in [*best][:LISTED]]


def _totals(match: WebMatch) -> tuple[float, float, int]:
    """Return the person's points, the mean of the other seats', and the rounds played."""
    totals, rounds = match.progress[:2]
    own = totals[match.table.seat]
    return own, (sum(totals) - own) / (len(totals) - 1), rounds


def _readability(match: WebMatch) -> tuple[bool, float, float]:
    """Return a sort key that puts the person who was hardest to predict first.

    It counts the standard errors by which the machine's guesses beat blind ones. The score's lead
    breaks ties. Whoever faced a machine that never guesses comes last.
    """
    progress, table = match.progress, match.table
    blind = 1 / table.kinds
    spread = math.sqrt(progress.guesses * blind * (1 - blind))
    read = (progress.guessed - blind * progress.guesses) / spread if spread else 0.0
    lead = progress.totals[table.seat] - table.layout["fair"] * progress.rounds
    return (
        not progress.was_read,
        round(read, 9),
        -lead / (math.sqrt(progress.rounds) * table.layout["spread"] or 1),
    )


def _line(player: HallEntry, nicknames: bool) -> Data:
    progress, table = player.match.progress, player.match.table
    people, machine, rounds = _totals(player.match)
    return {
        "number": player.number,
        "nickname": player.nickname if nicknames else "",
        "game": table.layout["title"],
        "against": table.person_game.opponents[0].name,
        "rounds": rounds,
        "score": [people, machine],
        "guessed": progress.guessed / progress.guesses if progress.was_read else None,
    }
