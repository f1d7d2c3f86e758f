"""What people tend to do when they have two moves, known before the first round."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..arrays import Array

# The chance that a person repeats a move, by situation: 4 if they won the round before last,
# plus 2 if they then changed their move, plus 1 if they won the last. From the data of Waade,
# Enevoldsen, Vermillet, Simonsen and Fusaroli (2022), as `benchmarks.ai.people` fits it.
PEOPLE = (0.47, 0.47, 0.61, 0.57, 0.46, 0.53, 0.51, 0.39)
STEP = 0.1


class HumanPrior:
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
