"""Nash averaging (Balduzzi et al. 2018): each entrant against the best mix of all entrants.

Clones share one weight in that mix and weak entries get none, so neither shifts a rating.
"""

import numpy as np

from arena.arrays import Floats

MAX_ENTRANTS = 300


def nash_average(cross: Floats) -> tuple[Floats, Floats]:
    """Ratings (0 at best) and weights, from a full cross table of a constant-sum game."""
    edge = np.nan_to_num(cross - cross.T) / 2
    edge[np.abs(edge) < 1e-9] = 0
    # Entropy grows with every clone, so the mix is found among one of each kind.
    first_alike = [(np.abs(edge - row).max(axis=1) < 1e-9).argmax() for row in edge]
    kinds, kind, copies = np.unique(first_alike, return_inverse=True, return_counts=True)
    distinct = edge[np.ix_(kinds, kinds)]
    distinct = distinct / (np.abs(distinct).max() or 1)
    mix = _only_equilibrium(distinct)
    weights = ((_most_even_equilibrium(distinct) if mix is None else mix) / copies)[kind]
    ratings = np.where(weights > 0, 0, np.minimum(edge @ weights, 0))
    return ratings, weights


def _only_equilibrium(edge: Floats) -> Floats | None:
    """The usual case, by the simplex method, which spares a short run scipy's import.

    None unless the mix found is proved to be the only one that no entrant beats.
    """
    size = len(edge)
    # Maximise the sum of x where (edge + 2) x <= 1. The mix is x, scaled.
    table = np.block(
        [[edge + 2, np.eye(size), np.ones((size, 1))], [-np.ones(size), np.zeros(size + 1)]]
    )
    basis = np.arange(size, 2 * size)
    for _ in range(20 * size):
        column = table[-1, :-1].argmin()
        if table[-1, column] > -1e-12:
            break
        steps = table[:-1, -1] / np.maximum(table[:-1, column], 1e-300)
        row = np.where(table[:-1, column] > 1e-9, steps, np.inf).argmin()
        pivot = table[row] / table[row, column]
        table -= np.outer(table[:, column], pivot)
        table[row], basis[row] = pivot, column
    mix = np.zeros(2 * size)
    mix[basis] = table[:-1, -1]
    mix = np.maximum(mix[:size], 0) / mix[:size].sum()
    support, earned = mix > 1e-7, edge @ mix
    level = np.vstack([edge[np.ix_(support, support)], np.ones(support.sum())])
    proved = (
        np.abs(earned[support]).max() < 1e-9
        and (earned[~support] < -1e-7).all()
        and np.linalg.matrix_rank(level, tol=1e-7) == support.sum()
    )
    return mix * support if proved else None


def _most_even_equilibrium(edge: Floats) -> Floats:
    """The mix of greatest entropy among those that no entrant beats."""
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
