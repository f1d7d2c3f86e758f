"""Lemke's algorithm (1965), which finds an equilibrium of any game of two by pivoting."""

import numpy as np

from arena.arrays import Floats

NUDGE = 1e-8  # breaks ties between pivots, and is left out of the answer


def two_player_equilibrium(
    slopes: Floats, member: Floats, shares: Floats, luck: np.random.Generator
) -> Floats:
    """Return the chances of both seats' moves, listed end to end.

    The moves earn `slopes @ chances`. `member` (groups, moves) marks each group's moves, whose
    chances add up to its entry in `shares`. Rounding can mislead it, so check the answer.
    """
    count, size = len(slopes), len(slopes) + len(shares)
    # Find unknowns z >= 0 with w = system @ z + start >= 0, and never both above 0.
    system = np.zeros((size, size))
    system[:count, :count] = slopes.max() + 1 - slopes
    system[:count, count:], system[count:, :count] = -member.T, member
    start = np.r_[np.zeros(count), -shares]
    nudged = start + NUDGE * luck.uniform(1, 2, size)
    # The columns are w, z, one more unknown that makes the start feasible, and the two sides.
    tableau = np.c_[np.eye(size), -system, -luck.uniform(1, 2, size), start, nudged]
    basis, entering = np.arange(size), 2 * size
    row = int((nudged / -tableau[:, entering]).argmin())
    for _ in range(30 * size):
        pivot = tableau[row] / tableau[row, entering]
        tableau -= tableau[:, entering, None] * pivot
        tableau[row] = pivot
        leaving, basis[row] = int(basis[row]), entering
        entering = (leaving + size) % (2 * size)
        blocking = np.flatnonzero(tableau[:, entering] > 1e-9)
        if leaving == 2 * size or not blocking.size:
            break
        row = int(blocking[(tableau[blocking, -1] / tableau[blocking, entering]).argmin()])
    unknowns = np.zeros(2 * size + 1)
    unknowns[basis] = tableau[:, -2]
    return np.maximum(unknowns[size : size + count], 0)
