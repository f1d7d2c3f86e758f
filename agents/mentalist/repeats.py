"""The `prior` param: how often an opponent with two moves repeats one, by situation."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..arrays import Array

# A situation's number is 4 if the opponent won the round before last, plus 2 if it then changed
# its move, plus 1 if it won the last.
SITUATIONS = 8
STEP = 0.1


class Repeats:
    """Log-odds of a repeat in each situation. They start at `prior` and adapt to the opponent."""

    def __init__(self, prior: Sequence[float], columns: int) -> None:
        chances = np.array(prior)[:, None]
        self.log_odds = np.repeat(np.log(chances / (1 - chances)), columns, axis=1).astype(
            np.float32
        )
        self.columns = np.arange(columns)
        self.situation = np.zeros(columns, np.int64)
        self.repeat = np.zeros((2, columns), np.float32)  # marks the last move, from round 2 on

    def logits(self) -> Array:
        """(moves, columns)."""
        return np.asarray(self.repeat * self.log_odds[self.situation, self.columns])

    def learn(self, round: int, noted: Mapping[str, Array], error: Array) -> None:
        """`error` (moves, columns) is the move made, less the chances that it was given."""
        surprise = error * self.repeat
        self.log_odds[self.situation, self.columns] += STEP * (surprise[0] + surprise[1])
        self.situation = 4 * (self.situation % 2) + 2 * noted["step"] + (noted["result"] == 2)
        self.repeat[...] = (np.arange(2)[:, None] == noted["move"]) & (round > 0)
