"""Replicator dynamics (Taylor and Jonker 1978): an endless population, with no chance in it."""

from collections.abc import Iterable

import numpy as np

from arena.arrays import Floats
from arena.studies.evolution.payoffs import Payoffs


def replicate(
    payoffs: Payoffs, tables: Floats, selection: float, generations: Iterable[int]
) -> tuple[Floats, Floats]:
    """Follow the shares from an even start, under each of `tables` (tables, companies, entrants).

    Return the path under the first, (generations + 1, entrants), and the end under each.

    A share grows at `selection` times its entrant's lead over the mean score. That is solved for
    the shares' logarithms, by Runge and Kutta's rule, so a rare entrant can always come back.
    """

    seats = payoffs.seats.T.astype(float)

    def growth(logs: Floats) -> Floats:
        met = np.exp(payoffs.log_orders + _normalised(logs) @ seats)
        return np.asarray(selection * (met[:, None] @ tables)[:, 0])

    steps = int(np.ceil(selection * payoffs.companies.shape[1]))  # more seats bend the path more
    logs = _normalised(np.zeros((len(tables), payoffs.entrants)))
    path = [np.exp(logs[0])]
    for _ in generations:
        for _ in range(steps):
            first = growth(logs) / steps
            second = growth(logs + first / 2) / steps
            third = growth(logs + second / 2) / steps
            fourth = growth(logs + third) / steps
            logs = _normalised(logs + (first + 2 * second + 2 * third + fourth) / 6)
        path.append(np.exp(logs[0]))
    return np.array(path), np.exp(logs)


def _normalised(logs: Floats) -> Floats:
    return np.asarray(logs - np.logaddexp.reduce(logs, axis=1, keepdims=True))
