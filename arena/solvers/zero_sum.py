"""Two-player zero-sum games, by linear programming."""

import numpy as np

from arena.arrays import Floats


def minimax(payoffs: Floats) -> tuple[Floats, Floats]:
    """Return optimal mixes for the row and the column player. The column pays the row `payoffs`."""
    from scipy.optimize import linprog

    rows, columns = payoffs.shape
    scaled = (payoffs - payoffs.min()) / (np.ptp(payoffs) or 1)
    # Maximise v, where every column pays the mix at least v. The duals are the column's mix.
    result = linprog(
        c=np.r_[np.zeros(rows), -1],
        A_ub=np.c_[-scaled.T, np.ones(columns)],
        b_ub=np.zeros(columns),
        A_eq=np.r_[np.ones(rows), 0][None],
        b_eq=[1],
        method="highs-ds",
        options={"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10},
    )
    if result.x is None:
        raise ArithmeticError(f"the linear program failed: {result.message}")
    return _clean(result.x[:-1]), _clean(-np.asarray(result.ineqlin.marginals))


def _clean(mix: Floats) -> Floats:
    """Drop a mix's rounding error, and scale it to add up to 1."""
    mix = np.where(mix > 1e-13, mix, 0)
    return np.asarray(mix / mix.sum())
