"""The matches that the page's viewer steps through, within a budget of bytes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from arena.ratings.standings import Ratings
from arena.report.replay import cell, columns, total_heading
from arena.store.read import Replay, Stored

BUDGET = 1_500_000
MAX_MATCHES = 400
MAX_ROUNDS = 1000


def matches(stored: Stored, ratings: Ratings) -> list[Markup]:
    """Each as JSON that is safe inside a page."""
    chosen: list[Markup] = []
    size, spelt = 0, defaultdict[object, dict[bytes, str]](dict)
    for members in _most_telling_first(stored, ratings):
        if replay := stored.replay(members):
            match = _encode(replay, spelt)
            size += len(match)
            if size > BUDGET or len(chosen) == MAX_MATCHES:
                break
            chosen.append(Markup(match))
    return chosen


def _most_telling_first(stored: Stored, ratings: Ratings) -> Iterator[tuple[int, ...]]:
    """A table of each entrant with its worst opponent, then with its best, then the rest."""
    place = {entrant.name: index for index, entrant in enumerate(stored.playing)}
    seated = defaultdict(list)
    for members in stored.tables:
        for member in members:
            seated[member].append(members)
    first = [
        next(table for table in seated[place[name]] if place[list(profile.against)[end]] in table)
        for end in (0, -1)
        for name, profile in ratings.profiles.items()
    ]
    return iter(dict.fromkeys([*first, *stored.tables]))


def _encode(replay: Replay, spelt: Mapping[object, dict[bytes, str]]) -> str:
    """Rounds repeat, so a match lists each distinct one once. `spelt` keeps their JSON."""
    rounds = replay.rounds[: min(MAX_ROUNDS, 20_000 // len(replay.seating))]
    by_seat, shared = columns(replay)
    records = np.ascontiguousarray(rounds).view(f"V{rounds.dtype.itemsize}").tolist()
    places = dict(zip(records, range(len(records)), strict=True))
    texts = spelt[rounds.dtype, tuple(field.name for field in (*by_seat, *shared))]
    for record in places.keys() - texts.keys():
        values = {name: rounds[name][places[record]].tolist() for name in rounds.dtype.names or ()}
        cells = [[cell(field, value) for value in values[field.name]] for field in by_seat]
        line = ", ".join(f"{field.name}: {cell(field, values[field.name])}" for field in shared)
        texts[record] = _json([cells, line, values["points"]])
    kinds = {record: kind for kind, record in enumerate(places)}
    rest = {
        "seating": replay.seating,
        "forfeits": replay.forfeits,
        "columns": [*(field.name for field in by_seat), total_heading(replay)],
        "rounds": [*map(kinds.__getitem__, records)],
    }
    return f'{{"distinct":[{",".join(map(texts.__getitem__, places))}],{_json(rest)[1:]}'


def _json(value: object) -> str:
    return str(htmlsafe_json_dumps(value, separators=(",", ":")))
