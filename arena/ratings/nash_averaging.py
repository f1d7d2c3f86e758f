"""Nash averaging (Balduzzi et al. 2018): each entrant against the best mix of all entrants.

Clones share one weight in that mix and weak entries get none, so neither shifts a rating.
"""

import numpy as np
from scipy.special import logsumexp, softmax

from arena.arrays import Floats

MAX_ENTRANTS = 300


def nash_average(cross: Floats) -> tuple[Floats, Floats]:
    """Ratings (0 at best) and weights, from a full cross table of a constant-sum game."""
    edge = np.nan_to_num(cross - cross.T) / 2
    edge[np.abs(edge) < 1e-9] = 0
    scale = np.abs(edge).max() or 1
    weights = _most_even_equilibrium(edge / scale)
    ratings = np.where(weights > 0, 0, np.minimum(edge @ weights, 0))
    return ratings, weights


def _most_even_equilibrium(edge: Floats) -> Floats:
    """The mix of greatest entropy among those that no entrant beats."""
    from scipy.optimize import linprog, minimize  # half a second that most games do not need

    size = len(edge)
    # First the widest support: each entrant either has weight or loses to the mix (Tucker 1956).
    program = linprog(
        c=np.r_[np.zeros(size), -1],
        A_ub=np.block([[edge, np.zeros((size, 1))], [edge - np.eye(size), np.ones((size, 1))]]),
        b_ub=np.zeros(2 * size),
        A_eq=np.r_[np.ones(size), 0][None],
        b_eq=[1],
    )
    if program.x is None:
        raise ArithmeticError(f"the linear program failed: {program.message}")
    some = np.maximum(program.x[:-1], 0)
    support = some > np.maximum(-edge @ some, 1e-12)
    against = edge[:, support]

    def dual(prices: Floats) -> tuple[float, Floats]:
        logits = -prices @ against
        return float(logsumexp(logits)), -against @ softmax(logits)

    options = {"ftol": 0.0, "gtol": 1e-11, "maxiter": 2000}
    found = minimize(  # type: ignore[call-overload]
        dual,
        np.zeros(size),
        jac=True,
        method="L-BFGS-B",
        bounds=[(0, None)] * size,
        options=options,
    )
    even = np.zeros(size)
    even[support] = softmax(-found.x @ against)
    return even if (edge @ even).max() < 1e-7 else some * support
