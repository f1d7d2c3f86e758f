"""Single matches of a stored tournament: their scores, and their rounds where those are kept."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from arena.arrays import Array
from arena.engine.seeds import Match, twin_of
from arena.games.field import Field
from arena.store.database import unpack_rounds
from arena.store.read import Stored


class StoredMatch(NamedTuple):
    """One match that counts. The lists are by seat."""

    match: Match
    scores: list[float]
    raw_scores: list[float]
    forfeits: list[bool]
    row: tuple[int, int, int]
    """Its table's id, its repetition and its rotation."""


class Replay(NamedTuple):
    """One match, round by round."""

    seating: list[str]
    rounds: Array  # records
    fields: list[Field]  # of those records
    forfeits: list[bool]
    opening: int = 0

    @property
    def totals(self) -> list[list[float]]:
        """By round and seat, the points so far that count."""
        counts = np.arange(len(self.rounds))[:, None] >= self.opening
        return list((self.rounds["points"] * counts).cumsum(axis=0, dtype=np.float64).tolist())


def matches_seating(
    stored: Stored, places: Collection[int], repetition: int | None = None
) -> Iterator[StoredMatch]:
    """Table by table, those that seat all who have these places in `stored.playing`."""
    wanted = Counter(places)
    for members in stored.tables:
        if set(members).issuperset(places) and all(
            members.count(place) >= times for place, times in wanted.items()
        ):
            yield from matches_at(stored, members, repetition)


def matches_at(
    stored: Stored, members: tuple[int, ...], repetition: int | None = None
) -> Iterator[StoredMatch]:
    table, names = stored.tables[members], {stored.playing[m].id: m for m in members}
    ids = sorted(stored.playing[member].id for member in members)
    last = stored.repetitions[table] - 1
    rows = stored.database.execute(
        "SELECT repetition, rotation, entrant, score, raw_score, forfeit FROM scores "
        "WHERE table_id = ? AND repetition BETWEEN ? AND ? ORDER BY repetition, rotation, seat",
        (table, repetition or 0, last if repetition is None else min(last, repetition)),
    )
    for (number, rotation), seats in groupby(rows, itemgetter(0, 1)):
        _, _, entrants, scores, raw_scores, forfeits = map(list, zip(*seats, strict=True))
        if ids != sorted(entrants) or {*map(type, scores + raw_scores)} != {float}:
            raise sqlite3.DatabaseError("a stored match cannot be read")
        seating = tuple(stored.playing[names[each]].name for each in entrants)
        match = Match(seating, number, twin=twin_of(seating, rotation))
        forfeited = [*map(bool, forfeits)]
        yield StoredMatch(match, scores, raw_scores, forfeited, (table, number, rotation))


def kept_rounds(stored: Stored, found: StoredMatch) -> Replay | None:
    """The store keeps each table's first match, and each entrant's highlights."""
    table, repetition, rotation = found.row
    row = None
    if not (repetition or rotation):
        query = "SELECT rounds FROM replays WHERE table_id = ?"
        row = stored.database.execute(query, (table,)).fetchone()
    elif stored.format > 1:
        query = "SELECT rounds FROM highlights WHERE (table_id, repetition, rotation) = (?, ?, ?)"
        row = stored.database.execute(query, found.row).fetchone()
    if not row:
        return None
    rounds = unpack_rounds(row[0])
    fields = _fields(stored, rounds)
    return Replay([*found.match.seating], rounds, fields, found.forfeits, stored.opening)


def _fields(stored: Stored, rounds: Array) -> list[Field]:
    """The first release stored only the labels, so there the rest is taken from the shapes."""
    game = stored.game
    described = {f["name"]: Field(**f) for f in game.get("fields", ()) if f["in_round"]}
    return [
        described.get(name)
        or Field(
            name,
            by_seat=rounds[name].shape[1:] == (game["players"],),
            labels=game.get("shown", {}).get(name, ()),
        )
        for name in rounds.dtype.names or ()
    ]
