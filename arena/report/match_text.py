"""One match as text, for any game: it shows the fields that the game describes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from arena.engine.details import NEVER
from arena.games.field import Field
from arena.matches.transcript import Answer, Printed, RoundNotes
from arena.report import terminal
from arena.text import count, printable, round_name

if TYPE_CHECKING:
    from arena.report.match_result import MatchResult

COUNTING = "Rounds count from 1, so in round 1 view.round is 0."
MOST_CHOICES = 8  # of one mix


class RoundText(NamedTuple):
    """What a round's notes say."""

    mixes: list[str]  # by seat
    lines: list[str]


def columns(played: MatchResult) -> tuple[list[Field], list[Field]]:
    """Return the fields worth showing: those by seat, and those of the whole table."""
    rounds = played.records
    shown = [f for f in played.fields if rounds[f.name].dtype != bool or not rounds[f.name].all()]
    return [f for f in shown if f.by_seat], [f for f in shown if not f.by_seat]


def _with_values(played: MatchResult) -> tuple[list[Field], list[Field], dict[str, Any]]:
    """Return the `columns`, with the hands before the spells, and their values by name."""
    by_seat, shared = columns(played)
    values = {field.name: played.records[field.name].tolist() for field in played.fields}
    held = played.details.held
    if held is not None and len(held) == len(played.records) and "held" not in values:
        by_seat.insert(
            [field.name for field in by_seat].index("moves"), Field("held", by_seat=True)
        )
        values["held"] = held.tolist()
    return by_seat, shared, values


def total_heading(played: MatchResult) -> str:
    """Return the heading for the points so far, avoiding a game's own `total` field."""
    return "points so far" if "total" in (played.records.dtype.names or ()) else "total"


def cell(field: Field, value: Any) -> str:
    return field.word(value) or "-"


def rules_in_full(rules: str, opening: int) -> str:
    first = f"\nIn the first {count(opening, 'round')}, a random move is played for everyone."
    return rules + f"{first} They are not scored." * bool(opening)


def as_text(played: MatchResult) -> str:
    seats = [
        f"seat {seat}: {name}{_forfeit_note(played, seat)}"
        for seat, name in enumerate(played.agents)
    ]
    parts, summary = (
        [rules_in_full(played.rules, played.opening), "\n".join(seats)],
        "\n".join(closing(played)),
    )
    if played.notes:
        parts += ["\n".join([COUNTING, *_blocks(played)]), *logs(played), summary]
    elif played.faults:  # it ended before its first round
        parts += [*logs(played), summary]
    else:
        parts += [summary] if played.remarks or any(played.forfeits) else []
        parts.append(f"{COUNTING}\n{_table(played)}")
    return printable("\n\n".join(parts))


def _forfeit_note(played: MatchResult, seat: int) -> str:
    if not played.forfeits[seat]:
        return ""
    rounds = played.details.forfeit_rounds
    when = "" if rounds is None or rounds[seat] == NEVER else f" in {round_name(rounds[seat])}"
    return f" (forfeited{when}; a random stand-in finished the match)"


def logs(played: MatchResult) -> list[str]:
    return [f"{name}: {log}" for name, log in played.faults.items()]


def closing(played: MatchResult) -> list[str]:
    """Return the closing lines: the scores, what each forfeit counted for, and the remarks."""
    names = played.agents
    if played.scores is None or played.raw_scores is None:
        return ["The match ended here, since an agent could not go on.", *played.remarks]
    scores, raw = (
        ", ".join(map("{} {:.4f}".format, names, s)) for s in (played.scores, played.raw_scores)
    )
    lines = [f"Score, in points a round: {scores}."]
    if raw != scores:
        lines.append(f"Raw score, with all the luck in it: {raw}.")
    for name, score, forfeit in zip(names, played.scores, played.forfeits, strict=True):
        if forfeit:
            lines.append(
                f"{name} forfeited, so the match counts as {score:g} a round for it, "
                "whatever it or its stand-in won."
            )
    lines += [f"This is match {played.match}."] if played.match else []
    lines += [f"Its seed was {played.seed}."] if played.seed is not None else []
    return [*lines, *played.remarks]


def round_texts(played: MatchResult) -> Iterator[RoundText]:
    names = played.agents
    for notes, points in zip(played.notes, played.records["points"].tolist(), strict=False):
        mixes, lines = events_text(notes, names, played.options)
        winners = [n for n, p in zip(names, points, strict=True) if min(points) < p == max(points)]
        outcome = f"{' and '.join(winners)} {'win' if winners[1:] else 'wins'}."
        if not winners:
            outcome = f"All get {points[0]:g}." if points[0] else "Nobody scores."
        yield RoundText(mixes, [*lines, f"{notes.summary} {outcome}".strip()])


def events_text(
    notes: RoundNotes, names: Sequence[str], options: Mapping[str, Sequence[str]]
) -> RoundText:
    """Put a round's events into words.

    A mix goes beside its seat, or among the lines if the round has turns.
    """
    has_turns = in_turns(notes)
    mixes: list[list[str]] = [[] for _ in names]
    lines = []
    for event in notes.events:
        if isinstance(event, Printed):
            lines += [f"{names[event.seat]} printed: {line}" for line in event.text.splitlines()]
        elif isinstance(event, str):
            lines.append(event)
        elif len(event.mix) > 1:
            method = "" if event.method == "act" else f"{event.method} "
            text = method + _mix(event.mix, options[event.method])
            if has_turns:
                lines.append(f"{names[event.seat]}'s mix: {text}")
            else:
                mixes[event.seat].append(text)
    return RoundText(["; ".join(texts) for texts in mixes], lines)


def in_turns(notes: RoundNotes) -> bool:
    """Say whether some seat was asked the same question more than once in the round."""
    answers = [event[:2] for event in notes.events if isinstance(event, Answer)]
    return len(set(answers)) < len(answers)


def likeliest(mix: Mapping[int, float]) -> list[int]:
    """Return the options of a mix that there is room to show, in their own order."""
    return sorted(sorted(mix, key=lambda option: -mix[option])[:MOST_CHOICES])


def _mix(mix: Mapping[int, float], words: Sequence[str]) -> str:
    shares = [f"{words[o]}: {mix[o]:.0%}".replace(" 0%", " <1%") for o in likeliest(mix)]
    more = [f"and {len(mix) - len(shares)} more"] * (len(mix) > len(shares))
    return ", ".join(shares + more)


def _blocks(played: MatchResult) -> Iterator[str]:
    """Yield lines for each round: a table of the seats, what was printed, and the outcome."""
    by_seat, shared, values = _with_values(played)
    texts, players = [*round_texts(played)], len(played.agents)
    totals = played.totals
    headings = [*(field.title.lower() or field.name for field in by_seat), total_heading(played)]
    rows: list[list[str]] = []
    for number, text in enumerate(texts):
        rows.append([round_name(number).capitalize(), *headings, "mix" * any(text.mixes)])
        for seat, name in enumerate(played.agents):
            cells = [cell(field, values[field.name][number][seat]) for field in by_seat]
            rows.append([f"  {name}", *cells, f"{totals[number][seat]:.5g}", text.mixes[seat]])
    first, *rest = ([each.replace("\n", " ") for each in row] for row in rows)
    grid = terminal.table(first, rest, left=[0, len(headings) + 1], fit=False).split("\n")
    for number, text in enumerate(texts):
        yield ""
        yield from grid[number * (players + 1) : (number + 1) * (players + 1)]
        if shared:
            yield "  " + ", ".join(f"{f.name}: {cell(f, values[f.name][number])}" for f in shared)
        yield from (f"  {line.expandtabs()}" for line in text.lines)


def _table(played: MatchResult) -> str:
    """Return a table with a line for each round, for a match without mixes and prints."""
    by_seat, shared, by_name = _with_values(played)
    shown = [*shared, *by_seat, Field(total_heading(played), by_seat=True)]
    values = [by_name[field.name] for field in shown[:-1]]
    values.append(played.totals)

    def text(field: Field, value: Any) -> str:
        return " | ".join(cell(field, own) for own in (value if field.by_seat else [value]))

    rows = [
        [number, *map(text, shown, row)] for number, row in enumerate(zip(*values, strict=True), 1)
    ]
    # The game may have a `round` of its own.
    headings = ["game's round" if field.name == "round" else field.name for field in shown]
    return terminal.table(["round", *headings], rows, fit=False)


def listing(matches: Sequence[Mapping[str, Any]]) -> str:
    """Return the table that `arena replay --list` prints."""
    if not matches:
        return "No stored match seats those agents together."
    seats = range(len(matches[0]["agents"]))
    rows = [
        [
            each["match"],
            *(
                f"{each['agents'][seat]} {each['scores'][seat]:.4f}"
                + " (forfeited)" * each["forfeits"][seat]
                for seat in seats
            ),
        ]
        for each in matches
    ]
    return terminal.table(["match", *(f"seat {seat}" for seat in seats)], rows, [0], fit=False)
