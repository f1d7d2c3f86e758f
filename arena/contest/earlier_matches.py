"""Reads a student's matches as earlier releases stored them: as the text of a table's cells."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from arena.games.field import Field
from arena.report import viewer
from arena.report.match_result import MatchResult


def earlier_reel(matches: Sequence[Mapping[str, Any]]) -> dict[str, Any] | None:
    """Return a reel that shows the matches on the plain table."""
    names = dict.fromkeys(name for each in matches for name in each["columns"][:-1])
    names.pop("points", None)
    words: dict[str, int] = {}  # of all fields, with their numbers
    records = [_records(each, [*names], words) for each in matches]
    fields = [Field(name, by_seat=True, labels=[*words]) for name in names]
    if any(shared for each in matches for _, shared, _ in each["distinct"]):
        fields.append(Field("the table", labels=[*words]))
    played = [
        MatchResult(
            each["seating"],
            each["scores"],
            None,
            each["forfeits"],
            records=rounds,
            fields=fields,
            opening=each["opening"],
        )
        for each, rounds in zip(matches, records, strict=True)
    ]
    return viewer.own_reel([*zip((each["kind"] for each in matches), played, strict=True)])


def _records(match: Mapping[str, Any], names: Sequence[str], words: dict[str, int]) -> Any:
    """Return a record for each round, with each cell as its number among `words`."""

    def number(word: str) -> int:
        return words.setdefault(word, len(words))

    seats, distinct = len(match["seating"]), []
    for cells, shared, points in match["distinct"]:
        columns = dict(zip(match["columns"], cells, strict=False))
        # A column was left out of a match if it said "yes" throughout.
        by_seat = [[*map(number, columns.get(name, ["yes"] * seats))] for name in names]
        distinct.append((*by_seat, number(shared), points))
    layout = [*((name, int, seats) for name in names), ("the table", int), ("points", float, seats)]
    return np.array(distinct, layout)[match["rounds"]]
