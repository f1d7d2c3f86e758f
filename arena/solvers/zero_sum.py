"""Two-player zero-sum games, by linear programming."""

import numpy as np

from arena.arrays import Floats, Ints


def minimax(
    payoffs: Floats,
    hands: tuple[Ints, Ints] | None = None,
    noise: float = 0.0,
) -> tuple[Floats, Floats]:
    """Return optimal mixes for the row and the column player. The column pays the row `payoffs`.

    With `noise`, each row and column belongs to one of `hands`, and every hand must get at least
    its even share of that chance.
    """
    from scipy.optimize import linprog

    rows, columns = payoffs.shape
    scaled = (payoffs - payoffs.min()) / (np.ptp(payoffs) or 1)
    # Maximise v, where every column pays the mix at least v. The duals are the column's mix.
    costs, limits = np.r_[np.zeros(rows), -1], np.zeros(columns)
    system = np.c_[-scaled.T, np.ones(columns)]
    if noise and hands:
        # A hand that is forced on the column pays something extra, which is one more unknown.
        mine, theirs = (hand[:, None] == np.arange(hand.max() + 1) for hand in hands)
        count = mine.shape[1]
        costs = np.r_[costs, np.full(count, -noise / count)]
        limits = np.r_[limits, np.full(count, -noise / count)]
        system = np.block([[system, theirs], [-1.0 * mine.T, np.zeros((count, count + 1))]])
    bounds: list[tuple[float | None, None]] = [(0, None)] * len(costs)
    bounds[rows] = (None if noise else 0, None)
    result = linprog(
        c=costs,
        A_ub=system,
        b_ub=limits,
        A_eq=(np.arange(len(costs)) < rows)[None] * 1.0,
        b_eq=[1],
        bounds=bounds,
        method="highs-ds",
        options={
            "primal_feasibility_tolerance": 1e-10,
            "dual_feasibility_tolerance": 1e-10,
        },
    )
    if result.x is None:
        raise ArithmeticError(f"the linear program failed: {result.message}")
    return _clean(result.x[:rows]), _clean(-np.asarray(result.ineqlin.marginals)[:columns])


def value_for_row(payoffs: Floats) -> float:
    """Return what the row player can be sure of, if the column pays it `payoffs`."""
    return float((minimax(payoffs)[0] @ payoffs).min())


def _clean(mix: Floats) -> Floats:
    """Drop a mix's rounding error, and scale it to add up to 1."""
    mix = np.where(mix > 1e-13, mix, 0)
    return np.asarray(mix / mix.sum())
