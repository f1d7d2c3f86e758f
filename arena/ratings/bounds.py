"""The scores that a stored game allows."""

from math import inf

import numpy as np

from arena.store.read import Stored

SHARES_OF_A_POINT = ("evens-and-odds", "multiples", "even-minus-odd")


def score_bounds(stored: Stored) -> tuple[float, float]:
    """Return the lowest and the highest score, infinite where the rules do not prove one."""
    if "highest" in stored.game:
        # Without a highest, the lowest is only the score for a forfeit.
        highest = stored.game["highest"]
        return (-inf, inf) if highest is None else (stored.game["lowest"], highest)
    rules = stored.config["game"]  # the store has no bounds, so work them out
    if rules["name"] in SHARES_OF_A_POINT:
        return 0.0, 1.0
    if rules["name"] == "matrix":
        first = np.array(rules["payoffs"], float)
        both = np.array([first, rules.get("column_payoffs") or -first])
        return float(both.min()), float(both.max())
    return -inf, inf
