"""Any two-player game given as a table."""

from typing import Any

import numpy as np

from arena.arrays import Array, Floats, Ints
from arena.errors import InputError
from arena.games.game import Dealer, Game, Outcome

MAX_MOVES = 100
MAX_PAYOFF = 1e12


class Matrix(Game):
    """Two players move at once, and a table gives the points."""

    def __init__(
        self,
        payoffs: list[list[float]],
        column_payoffs: list[list[float]] | None = None,
        moves: list[str] | None = None,
        players: int = 2,
    ) -> None:
        if players != 2:
            raise InputError(f"players must be 2 in a matrix game, not {players}.")
        first = _grid("payoffs", payoffs)
        second = 0 - first if column_payoffs is None else _grid("column_payoffs", column_payoffs)
        if second.shape != first.shape:
            raise InputError(
                "column_payoffs must be laid out like payoffs: "
                f"{first.shape[0]} rows of {first.shape[1]} numbers."
            )
        self.players = 2
        self.moves = max(first.shape)
        self.tables = np.stack([first, second])  # (seat, row, column)
        # Where one seat has fewer moves, its illegal ones repeat its last.
        padding = [(0, 0), *((0, self.moves - size) for size in first.shape)]
        self._cells = np.pad(self.tables, padding, "edge").reshape(2, -1)
        if moves is not None:
            if len(moves) != self.moves or len(set(moves)) != self.moves:
                raise InputError(f"moves must give {self.moves} different names, as payoffs has.")
            self.move_names = moves

    def points(self, moves: Ints) -> Array:
        return np.asarray(self._cells.take(moves[0] * self.moves + moves[1], axis=1))

    def play(self, state: Any, dealer: Dealer) -> tuple[Any, Outcome]:
        _, rows, columns = self.tables.shape
        legal = (
            None if rows == columns else np.arange(self.moves)[:, None, None] < [[rows], [columns]]
        )
        moves, mixes = dealer.ask("act", legal=legal)
        return state, Outcome(moves, self.points(moves), expected=self._expect(mixes, dealer))

    def constants(self, seat: int) -> dict[str, Any]:
        own = self.tables[0] if seat == 0 else self.tables[1].T
        return {"payoffs": tuple(map(tuple, own.tolist())), "move_names": tuple(self.move_names)}

    def describe(self) -> str:
        lines = ["Both players move at once. Points for seat 0 (by row) / seat 1 (by column):"]
        names = self.move_names
        cells = [["", *names[: self.tables.shape[2]]]]
        for name, mine, theirs in zip(names, *self.tables, strict=False):
            cells.append([name, *(f"{a:g}/{b:g}" for a, b in zip(mine, theirs, strict=True))])
        width = 2 + max(len(cell) for row in cells for cell in row)
        return "\n".join(lines + ["".join(cell.rjust(width) for cell in row) for row in cells])


def _grid(name: str, rows: list[list[float]]) -> Floats:
    if not rows or not rows[0] or any(len(row) != len(rows[0]) for row in rows):
        raise InputError(f"{name} must be rows of equal length, such as [[1, -1], [-1, 1]].")
    grid = np.array(rows, dtype=float)
    if max(grid.shape) > MAX_MOVES:
        raise InputError(f"{name} may have at most {MAX_MOVES} rows and columns.")
    if not (np.abs(grid) <= MAX_PAYOFF).all():
        raise InputError(f"{name} must hold numbers from -{MAX_PAYOFF:g} to {MAX_PAYOFF:g}.")
    return grid
