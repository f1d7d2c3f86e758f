"""Single matches of a stored tournament: their scores, and their rounds where those are kept."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import Any

from arena.arrays import Array
from arena.engine.seeds import Match, twin_of
from arena.errors import InputError, suggest
from arena.games.field import Field
from arena.report.match_result import MatchResult, StoreRow
from arena.store.database import unpack_rounds
from arena.store.read import Stored
from arena.text import respell


def matches_seating(
    stored: Stored, places: Collection[int], repetition: int | None = None
) -> Iterator[MatchResult]:
    """Yield, table by table, the matches that seat all these `places` of `stored.playing`."""
    wanted = Counter(places)
    for members in stored.tables:
        if set(members).issuperset(places) and all(
            members.count(place) >= times for place, times in wanted.items()
        ):
            yield from matches_at(stored, members, repetition)


def matches_at(
    stored: Stored, members: tuple[int, ...], repetition: int | None = None
) -> Iterator[MatchResult]:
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
        yield MatchResult(
            [*seating], scores, raw_scores, forfeited, StoreRow(match, table, rotation)
        )


def kept_rounds(stored: Stored, found: MatchResult) -> MatchResult | None:
    """Add the rounds, if the store has them: of each table's first match, and of highlights."""
    assert found.row
    (_, repetition, *_), table, rotation = found.row
    row = None
    if not (repetition or rotation):
        query = "SELECT rounds FROM replays WHERE table_id = ?"
        row = stored.database.execute(query, (table,)).fetchone()
    elif stored.format > 1:
        query = "SELECT rounds FROM highlights WHERE (table_id, repetition, rotation) = (?, ?, ?)"
        row = stored.database.execute(query, (table, repetition, rotation)).fetchone()
    if not row:
        return None
    rounds, details = unpack_rounds(row[0])
    return replace(
        found,
        records=rounds,
        details=details,
        fields=_fields(stored, rounds),
        opening=stored.opening,
        rules=stored.game["rules"],
        agrees=True,
    )


def _fields(stored: Stored, rounds: Array) -> list[Field]:
    """Describe the records. Format 1 has only labels, so there the rest comes from the shapes."""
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


def list_matches(stored: Stored, agents: Sequence[str]) -> list[dict[str, Any]]:
    """List the matches that seat `agents`, as `arena replay --list --json` prints them."""
    found = matches_seating(stored, places_of(stored, agents))
    return [
        {
            "match": each.match,
            "agents": each.agents,
            "scores": each.scores,
            "raw_scores": each.raw_scores,
            "forfeits": each.forfeits,
        }
        for each in sorted(found, key=_order)
    ]


def extremes(matches: Iterable[MatchResult]) -> dict[str, dict[str, MatchResult]]:
    """Return each entrant's `best` and `worst` match, and its first `forfeit` if it has one."""
    ranks: dict[tuple[str, str], tuple[float, object]] = {}
    found: dict[str, dict[str, MatchResult]] = {}
    for each in matches:
        for name, score, forfeit in zip(each.agents, each.scores or (), each.forfeits, strict=True):
            for kind, value in [("best", -score), ("worst", score), *[("forfeit", 0)] * forfeit]:
                rank = value, _order(each)
                if (name, kind) not in ranks or rank < ranks[name, kind]:
                    ranks[name, kind], found.setdefault(name, {})[kind] = rank, each
    return found


def places_of(stored: Stored, agents: Sequence[str]) -> list[int]:
    names, places = [entrant.name for entrant in stored.playing], []
    for agent in agents:
        agent = getattr(agent, "__name__", str(agent))
        name = respell(agent, names)
        if name not in names:
            reasons = [e.reason for e in stored.entrants if e.name == agent]
            if reasons:
                raise InputError(f"{agent} was excluded, so it has no match: {reasons[0]}")
            raise InputError(f"no entrant is called {agent!r}. {suggest(agent, names)}")
        places.append(names.index(name))
    return places


def _order(match: MatchResult) -> Any:
    return match.row and match.row.match.key
