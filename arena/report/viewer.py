"""Makes a reel: the matches that a page's viewer shows, as the data that its scripts draw.

A reel lists each distinct round once, and a match is a string of their codes. It holds all that
the given matches hold, so leave out beforehand what the reader may not see.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, repeat

import numpy as np

from arena.arrays import Array, Ints
from arena.engine.details import DETAILED_ROUNDS, NEVER
from arena.games.field import Field
from arena.matches.transcript import Answer
from arena.report import match_text
from arena.report.columns import DIGITS, Column, code_width, codes
from arena.report.match_result import MatchResult
from arena.report.scenes import Data, Scene, scene_of
from arena.text import printable


def reel(
    matches: Iterable[MatchResult], titles: Sequence[str] = (), lengths: Sequence[int] = ()
) -> Data | None:
    """Return a reel of matches of one game, or None if there are none.

    It holds the first `lengths` rounds of each, and by default `DETAILED_ROUNDS`. Matches are cut
    as they come, so that long ones need not all be in memory.
    """
    shown, in_all = [], []
    for played, length in zip(matches, lengths or repeat(DETAILED_ROUNDS), strict=False):
        shown.append(_first_rounds(played, length))
        in_all.append(len(played.records))
    if not shown:
        return None
    first = shown[0]
    scene = scene_of(first.game.open(), (), 0) if first.game else None
    layout: Data = scene.layout("") if scene else {"kind": "plain", "rules": []}
    rounds, extra, order = _distinct_rounds(shown)
    columns = {"points": Column(rounds["points"], True, lambda points: float(f"{points:.7g}"))}
    if scene and scene.kind != "plain":
        columns |= scene.columns(rounds, first.fields)
        columns |= {name: Column(array, array.ndim > 1) for name, array in extra.items()}
    else:
        columns |= _plain_columns(replace(first, records=rounds))
    names = [*dict.fromkeys(name for each in shown for name in each.agents)]
    places = {name: place for place, name in enumerate(names)}
    text, width = codes(order, len(rounds)), code_width(len(rounds))
    starts = [0, *accumulate(len(each.records) * width for each in shown)]
    entries = [
        _entry(played, whole, places, layout["kind"]) | {"codes": text[start:end]}
        for played, whole, start, end in zip(shown, in_all, starts, starts[1:], strict=False)
    ]
    for entry, title in zip(entries, titles, strict=False):
        entry["title"] = title
    return {
        "layout": layout,
        "opening": first.opening,
        "names": names,
        "digits": DIGITS,
        "kinds": len(rounds),
        "columns": {name: column.packed() for name, column in columns.items()},
        "throws": _throws(scene, shown) if scene else {},
        "matches": entries,
    }


def own_reel(matches: Sequence[tuple[str, MatchResult]]) -> Data | None:
    """Return a reel of a student's matches, each paired with why it was chosen, such as "worst"."""
    titles = {"best": "Your best", "worst": "Your worst", "forfeit": "Your first forfeit"}
    return reel([m for _, m in matches], [titles.get(kind, "A sample") for kind, _ in matches])


def _first_rounds(played: MatchResult, rounds: int) -> MatchResult:
    if len(played.records) <= rounds:
        return played
    return replace(
        played,
        records=played.records[:rounds].copy(),
        details=played.details.first(rounds),
        notes=played.notes[:rounds],
    )


def _distinct_rounds(matches: Sequence[MatchResult]) -> tuple[Array, dict[str, Array], Ints]:
    """Return the distinct rounds' records, their details by name, and which one each round is."""
    kind = np.result_type(*{each.records.dtype for each in matches})
    records = b"".join(each.records.astype(kind, copy=False).tobytes() for each in matches)
    rounds, extra = np.frombuffer(records, kind), dict[str, Array]()
    if any(each.details.held is not None for each in matches):
        extra["held"] = np.concatenate([*map(_held, matches)])
    if any(each.details.throws is not None for each in matches):
        extra["throws"] = np.concatenate([*map(_throws_by_round, matches)])
    parts = [array.view(np.uint8).reshape(len(rounds), -1) for array in (rounds, *extra.values())]
    table = np.hstack(parts)
    rows = table.view(f"V{table.shape[1]}").ravel().tolist()
    firsts: dict[bytes, int] = {}
    order = np.fromiter(map(firsts.setdefault, rows, range(len(rows))), np.int64, len(rows))
    kept = np.fromiter(firsts.values(), np.int64)
    return rounds[kept], {name: a[kept] for name, a in extra.items()}, np.searchsorted(kept, order)


def _held(played: MatchResult) -> Array:
    """Return the hands before the spells in every round, with -1 for those that are not known."""
    held = np.full(played.records["moves"].shape, -1, np.int32)
    if (known := played.details.held) is not None:
        held[: len(known)] = known
    return held


def _throws_by_round(played: MatchResult) -> Array:
    throws = played.details.throws
    rounds = np.zeros(0, int) if throws is None else throws[0]
    return np.bincount(rounds, minlength=len(played.records))


def _throws(scene: Scene, matches: Sequence[MatchResult]) -> Data:
    """Pack the throws of all matches, one match after another."""
    throws = [each.details.throws for each in matches if each.details.throws is not None]
    columns = scene.throw_columns(np.hstack(throws)) if throws else {}
    return {name: column.packed() for name, column in columns.items()}


def _plain_columns(played: MatchResult) -> dict[str, Column]:
    """Return the words for the moves, and for the game's other fields under "field NAME"."""
    rounds, (by_seat, shared) = played.records, match_text.columns(played)

    def words(field: Field, by_seat: bool) -> Column:
        return Column(rounds[field.name], by_seat, lambda v: printable(match_text.cell(field, v)))

    columns = {"moves": Column(rounds["moves"], True)}
    for field in (*by_seat, *shared):
        if field.name == "moves":
            columns["words"] = words(field, True)
        elif field.name != "points" and rounds[field.name].size:
            columns[f"field {field.name}"] = words(field, field.by_seat)
        if field.marks_playing:
            columns["playing"] = Column(rounds[field.name], True)
    return columns


def _entry(played: MatchResult, in_all: int, places: Mapping[str, int], kind: str) -> Data:
    """Describe a match that had `in_all` rounds before it was cut. Defaults are left out."""
    entry: Data = {
        "seating": [places[name] for name in played.agents],
        "rounds": len(played.records),
    }
    if played.scores:
        entry["scores"] = [round(score, 4) for score in played.scores]
    if played.row:
        entry["id"] = played.match
    if len(played.records) < in_all:
        entry["of"] = in_all
    if any(played.forfeits):  # as the round, or as True if the store does not say which
        rounds = played.details.forfeit_rounds
        known = [NEVER] * len(played.agents) if rounds is None else rounds.tolist()
        pairs = zip(played.forfeits, known, strict=True)
        entry["forfeits"] = [did if round == NEVER else round for did, round in pairs]
    if played.details.throws is not None:
        entry["throws"] = played.details.throws.shape[1]
    if played.notes:
        entry["notes"] = [_notes(played, number, kind) for number in range(len(played.notes))]
    return entry


def _notes(played: MatchResult, number: int, kind: str) -> Data:
    """Describe a round's mixes and prints.

    A scene draws what its game announces, so that is kept only to say when a mix or a print came.
    """
    notes, names = played.notes[number], played.agents
    told, in_turns = notes.events, match_text.in_turns(notes)
    if kind != "plain" and not in_turns:
        told = [event for event in told if not isinstance(event, str)]
    lines = match_text.events_text(replace(notes, events=told), names, played.options).lines
    if kind != "plain" and lines == [event for event in told if isinstance(event, str)]:
        lines = []
    mixes = [
        _mix(event, played, kind == "stones")
        for event in told
        if isinstance(event, Answer) and len(event.mix) > 1 and not in_turns
    ]
    return {"mixes": mixes, "lines": [*map(printable, lines)], "sentence": printable(notes.summary)}


def _mix(answer: Answer, played: MatchResult, names_targets: bool) -> Data:
    def word(option: int) -> str:
        text = played.options[answer.method][option]
        if names_targets:
            text = re.sub(r"seat (\d+)$", lambda found: played.agents[int(found[1])], text)
        return printable(text)

    likeliest = match_text.likeliest(answer.mix)
    return {
        "seat": answer.seat,
        "method": answer.method,
        "chances": [(word(option), round(answer.mix[option], 4)) for option in likeliest],
        "more": len(answer.mix) - len(likeliest),
    }
