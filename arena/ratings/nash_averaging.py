"""Nash averaging (Balduzzi et al. 2018): each entrant against the best mix of all entrants.

Clones share one weight in that mix and weak entries get none, so neither shifts a rating.
"""

import numpy as np

from arena.arrays import Floats

MAX_ENTRANTS = 300


def nash_average(cross: Floats) -> tuple[Floats, Floats]:
    """Return ratings (0 at best) and weights, from a full cross table of a constant-sum game."""
    edge = np.nan_to_num(cross - cross.T) / 2
    edge[np.abs(edge) < 1e-9] = 0
    # Entropy grows with every clone, so the mix is found among one of each kind.
    first_alike = [(np.abs(edge - row).max(axis=1) < 1e-9).argmax() for row in edge]
    kinds, kind, copies = np.unique(first_alike, return_inverse=True, return_counts=True)
    distinct = edge[np.ix_(kinds, kinds)]
    distinct = distinct / (np.abs(distinct).max() or 1)
    weights = (_most_even_equilibrium(distinct) / copies)[kind]
    ratings = np.where(weights > 0, 0, np.minimum(edge @ weights, 0))
    return ratings, weights


def _most_even_equilibrium(edge: Floats) -> Floats:
    """Return the mix of greatest entropy among the mixes that no entrant beats."""
    # Imported here: they take half a second, and most games do not need them.
    from scipy.linalg import null_space
    from scipy.optimize import LinearConstraint, linprog, minimize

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
    some *= support
    # All equilibria lie in the directions that keep the supported entrants level.
    level = np.vstack([edge[np.ix_(support, support)], np.ones(support.sum())])
    free = np.eye(size)[:, support] @ null_space(level, rcond=1e-9)
    if not free.size:
        return some

    def unevenness(step: Floats) -> tuple[float, Floats]:
        weights = np.maximum(some + free @ step, 1e-15)
        return float(weights @ np.log(weights)), np.log(weights) @ free

    slacks = np.where(support[:, None], np.eye(size), -edge)  # weight, or else the loss to the mix
    found = minimize(
        unevenness,
        np.zeros(free.shape[1]),
        jac=True,
        method="SLSQP",
        constraints=LinearConstraint(slacks @ free, lb=-slacks @ some),
        options={"ftol": 1e-14, "maxiter": 200},
    )
    even: Floats = some + free @ found.x
    return np.maximum(even, 0) if (slacks @ even).min() > -1e-8 else some
