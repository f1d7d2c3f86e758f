"""Single matches of a stored tournament: their scores, and their rounds where those are kept."""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from arena.config.origin import Origin
from arena.config.rules import build_rules
from arena.engine.seeds import Match, twin_of
from arena.errors import InputError, suggest
from arena.games.field import Field
from arena.games.spells import HOUSE_SPELLS
from arena.hosting.pickled_game import PickledGame
from arena.report.match_result import MatchResult, StoreRow
from arena.store.database import unpack_rounds
from arena.store.read import Stored
from arena.text import respell

SEATS = "table_id, repetition, rotation, entrant, score, raw_score, forfeit"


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
    table = stored.tables[members]
    last = stored.repetitions[table] - 1
    rows = stored.database.execute(
        f"SELECT {SEATS} FROM scores "
        "WHERE table_id = ? AND repetition BETWEEN ? AND ? ORDER BY repetition, rotation, seat",
        (table, repetition or 0, last if repetition is None else min(last, repetition)),
    )
    return _matches(stored, rows, {table: members})


def kept_matches(stored: Stored) -> Iterator[MatchResult]:
    """Yield the matches that count and whose rounds are kept, in the same order in any run."""
    kept = "SELECT table_id, 0 AS repetition, 0 AS rotation FROM replays"
    kept += " UNION SELECT table_id, repetition, rotation FROM highlights" * (stored.format > 1)
    rows = stored.database.execute(
        f"SELECT {SEATS} FROM ({kept}) CROSS JOIN scores USING (table_id, repetition, rotation) "
        "ORDER BY table_id, repetition, rotation, seat"
    )
    counted = (row for row in rows if row[1] < stored.repetitions.get(row[0], 0))
    tables = {table: members for members, table in stored.tables.items()}
    yield from sorted(_matches(stored, counted, tables), key=_order)


def _matches(
    stored: Stored, rows: Iterable[Any], tables: Mapping[int, tuple[int, ...]]
) -> Iterator[MatchResult]:
    """Gather rows of `SEATS` into matches. `tables` gives the members of their tables."""
    for (table, number, rotation), seats in groupby(rows, itemgetter(0, 1, 2)):
        *_, entrants, scores, raw_scores, forfeits = zip(*seats, strict=True)
        members = [stored.playing[member] for member in tables[table]]
        ids = sorted(each.id for each in members)
        if ids != sorted(entrants) or {*map(type, scores + raw_scores)} != {float}:
            raise sqlite3.DatabaseError("a stored match cannot be read")
        seating = tuple(map({each.id: each.name for each in members}.__getitem__, entrants))
        row = StoreRow(Match(seating, number, twin=twin_of(seating, rotation)), table, rotation)
        yield MatchResult([*seating], [*scores], [*raw_scores], [*map(bool, forfeits)], row)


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
        fields=_fields(stored, rounds.dtype),
        game=_game(json.dumps(stored.config["game"])),
        opening=stored.opening,
        rules=stored.game["rules"],
        agrees=True,
    )


@lru_cache(1)
def _game(as_json: str) -> PickledGame | None:
    """Build a stored [game] table, if it is one of Arena's games. A user's spells are left out."""
    table = {key: value for key, value in json.loads(as_json).items() if value is not None}
    if magic := table.get("magic"):
        table["magic"] = {"spells": [use for use in magic["spells"] if use in HOUSE_SPELLS]}
    try:
        return build_rules(table, Origin("the stored config"), 0.0, stored_files={}).pickled
    except InputError:
        return None


def _fields(stored: Stored, record: np.dtype[Any]) -> list[Field]:
    """Describe the records. Format 1 has only labels, so there the rest comes from the shapes."""
    game = stored.game
    described = {f["name"]: Field(**f) for f in game.get("fields", ()) if f["in_round"]}
    return [
        described.get(name)
        or Field(
            name,
            by_seat=record[name].shape == (game["players"],),
            labels=game.get("shown", {}).get(name, ()),
        )
        for name in record.names or ()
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
