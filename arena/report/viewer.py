"""The matches that a page's viewer steps through, each as JSON that is safe inside a page."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from arena.engine.seeds import derive
from arena.report.match_result import MatchResult
from arena.report.match_text import cell, columns, round_texts, total_heading
from arena.report.stored_matches import kept_rounds, matches_at
from arena.store.read import Stored
from arena.text import printable

BUDGET = 1_500_000  # bytes
MAX_MATCHES = 400
MAX_ROUNDS = 1000
MOST_WEIGHED = 40  # of an entrant's tables, each time that it is given one


def sample(stored: Stored) -> list[Markup]:
    """Encode the first match of each of some tables, as many as the budget allows."""
    chosen: list[Markup] = []
    size, spelt = 0, defaultdict[object, dict[bytes, str]](dict)
    for members in _fairly(stored):
        found = next(matches_at(stored, members, 0), None)
        if found and (played := kept_rounds(stored, found)):
            rounds = played.records[: min(MAX_ROUNDS, 20_000 // len(members))]
            more = {"id": found.match, "scores": found.scores}
            match = _encode(replace(played, records=rounds), spelt, more)
            size += len(match)
            if size > BUDGET or len(chosen) == MAX_MATCHES:
                break
            chosen.append(match)
    return chosen


def whole(played: MatchResult) -> Markup:
    """Encode every round of a match, with its mixes and prints."""
    notes = [[[*map(printable, part)] for part in text] for text in round_texts(played)]
    return _encode(played, defaultdict(dict), {"notes": notes, "scores": played.scores})


def own(kind: str, played: MatchResult) -> Markup:
    """Encode one of a student's own matches. `kind` says why it was chosen, such as "worst"."""
    shortened = replace(played, records=played.records[:MAX_ROUNDS])
    return _encode(shortened, defaultdict(dict), {"kind": kind, "scores": played.scores})


def _fairly(stored: Stored) -> Iterator[tuple[int, ...]]:
    """Yield tables so that all entrants are shown about equally often.

    The entrant shown least comes next, at its table whose members were shown least.
    """
    luck = np.random.default_rng(derive("viewer", len(stored.tables)))
    tables, left, shown = [*stored.tables], defaultdict(list), Counter[int]()
    for index in luck.permutation(len(tables)).tolist():
        for member in tables[index]:
            left[member].append(tables[index])
    queue, taken = [(0, turn, member) for turn, member in enumerate(left)], set()
    while queue:
        times, turn, member = heapq.heappop(queue)
        if times == shown[member]:
            left[member] = [table for table in left[member] if table not in taken]
            if not left[member]:
                continue
            table = min(left[member][:MOST_WEIGHED], key=lambda t: sum(shown[m] for m in t))
            taken.add(table)
            shown.update(table)
            yield table
        heapq.heappush(queue, (shown[member], turn, member))


def _encode(
    played: MatchResult, spelt: Mapping[object, dict[bytes, str]], more: Mapping[str, object]
) -> Markup:
    """Encode a match as JSON that lists each distinct round once. `spelt` caches the rounds."""
    rounds, (by_seat, shared) = played.records, columns(played)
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
        "seating": played.agents,
        "forfeits": played.forfeits,
        "opening": played.opening,
        "columns": [*(field.name for field in by_seat), total_heading(played)],
        "rounds": [*map(kinds.__getitem__, records)],
        **more,
    }
    return Markup(f'{{"distinct":[{",".join(map(texts.__getitem__, places))}],{_json(rest)[1:]}')


def _json(value: object) -> str:
    return str(htmlsafe_json_dumps(value, separators=(",", ":")))
