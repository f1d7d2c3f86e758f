"""What people tend to do when they have two moves, known before the first round.

Here move 0 is -1 and move 1 is 1.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from ..arrays import Array
from .sums import DUST, add_up
from .trust import Trust

CUES = 5
DECAYS = np.array([0.7, 0.95], np.float32)[:, None, None]
# A line for each cue. From the data of Waade, Enevoldsen, Vermillet, Simonsen and Fusaroli (2022),
# as `benchmarks.ai.people` fits them.
# fmt: off
WEIGHTS = (
    # alone  followed      won
    #        lately, long  lately, long
     0.00, -0.15,  0.16,  0.10,  0.05,
     0.12, -0.04,  0.20,  0.15,  0.04,
    -0.02, -0.05,  0.18,  0.02,  0.06,
    -0.06, -0.03,  0.21,  0.28,  0.05,
    -0.13,  0.04,  0.07,  0.06, -0.01,
)
# fmt: on
FIRST_TRUST = 0.9  # the chance that an opponent plays as a person
LAST_TRUST = 0.02  # it drifts towards this, as the mixer comes to know the opponent
DRIFT = 0.008  # a round


class Cues:
    """Five moves that a person may go by.

    They are: always move 1, their moves of the last two rounds, and the moves that would now win
    against what they faced in those rounds. Each cue has a fading record of how often they followed
    it, and of how often it would have won.
    """

    def __init__(self, columns: int) -> None:
        self.moves = np.zeros((2, columns), np.float32)  # the last two, newest first
        self.faced = np.zeros((2, columns), np.float32)
        self.records = np.zeros((2, len(DECAYS), CUES, columns), np.float32)

    def features(self, replies: Array) -> Array:
        """Return the features (features, columns): each cue alone, and times each record.

        `replies` (faces, moves, columns) has the best moves against each play.
        """
        to_0, to_1 = replies[:, 1] - replies[:, 0]
        winning = (self.faced < 0) * to_0 + (self.faced > 0) * to_1
        self._cues = cues = np.vstack([np.ones_like(to_0), self.moves, winning])
        by_record = self.records.reshape(-1, *cues.shape) * cues
        return np.vstack([cues[None], by_record]).swapaxes(0, 1).reshape(-1, len(to_0))

    def learn(self, noted: Mapping[str, Array], earned: Array) -> None:
        """Update the cues' records from a finished round.

        `earned` (moves, columns) is 1 for a move that would have won, and -1 for a loss.
        """
        move, faced = (np.float32(2 * noted[side] - 1) for side in ("move", "faced"))
        agreed = np.stack([move, (earned[1] - earned[0]) / 2])[:, None, None] * self._cues
        self.records = DECAYS * self.records + np.sqrt(1 - DECAYS**2) * agreed + DUST
        self.moves = np.stack([move, self.moves[0]])
        self.faced = np.stack([faced, self.faced[0]])


class People:
    """A logistic regression on the cues, trusted while it forecasts better than the mixer."""

    def __init__(self, weights: Sequence[float], columns: int) -> None:
        self.weights = np.array(weights, np.float32)[:, None]
        self.cues = Cues(columns)
        self.trust = Trust(FIRST_TRUST, LAST_TRUST, DRIFT, columns)

    def blend(self, mixed: Array, replies: Array) -> Array:
        """Blend this model's chances of each move (moves, columns) with the mixer's, by trust."""
        one = 1 / (1 + np.exp(-add_up(self.weights * self.cues.features(replies))))
        return self.trust.blend(np.stack([1 - one, one]), mixed)

    def learn(self, noted: Mapping[str, Array], earned: Array, telling: Array) -> None:
        self.trust.learn(np.arange(2)[:, None] == noted["move"], telling)
        self.cues.learn(noted, earned)
