"""The rounds of a person's match, as a file for a spreadsheet."""

from collections.abc import Mapping, Sequence

from arena.matches.session import FinishedRound
from arena.play.table import Table
from arena.report.disk import csv_text
from arena.report.scenes import Data

Decisions = Mapping[str, Sequence[str]]
"""The words for what the person chose in one round, by method."""


def moves_csv(table: Table, rounds: Sequence[FinishedRound], decisions: Sequence[Decisions]) -> str:
    """Return a row for each round. After a forfeit, a last column says who had a stand-in."""
    others = [seat for seat in range(len(table.names)) if seat != table.seat]
    own_columns, their_columns = _columns(table)
    head = ["round", *own_columns]
    head += [f"{table.names[seat]} {column}" for seat in others for column in their_columns]
    forfeit = any(finished.names != table.names for finished in rounds)
    rows: list[list[object]] = [[*head, "stand-in for"] if forfeit else [*head]]
    for finished, chosen in zip(rounds, decisions, strict=False):
        by_seat = _by_seat(table, finished)
        own = {column: cells[table.seat] for column, cells in by_seat.items()}
        own |= {_column(method): " ".join(chosen.get(method, ())) for method in table.labels}
        row = [finished.number + 1, *(own[column] for column in own_columns)]
        row += [by_seat[column][seat] for seat in others for column in their_columns]
        absent = [table.names[seat] for seat in others if finished.names[seat] != table.names[seat]]
        rows.append([*row, ", ".join(absent)] if forfeit else row)
    return csv_text(rows)


def _columns(table: Table) -> tuple[list[str], list[str]]:
    """Return the columns for the person, and those for each other seat."""
    if table.scene.kind == "dice":
        columns = ["rerolls", "chips", "points"] if table.labels else ["chips", "points"]
        return columns, columns
    return [*map(_column, table.labels), "points"], ["move", "points"]


def _column(method: str) -> str:
    return "move" if method == "act" else method


def _by_seat(table: Table, finished: FinishedRound) -> Data:
    outcome = finished.outcome
    cells: Data = {"points": outcome.points[:, 0].tolist(), "move": table.move_words(outcome)}
    if table.scene.kind == "dice":
        cells["rerolls"] = outcome.moves[:, 0].tolist()
        cells["chips"] = outcome.public["chips"][:, 0].tolist()
    return cells
