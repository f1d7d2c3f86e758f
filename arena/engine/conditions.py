"""What a config may add to any game: an opening, noise, and an end by chance."""

from typing import NamedTuple

import numpy as np

from arena.arrays import Floats, Ints


class Conditions(NamedTuple):
    """A match's opening, noise and chance of ending. The defaults change no random stream."""

    opening: int = 0
    """The number of first rounds in which everyone's move is random and nothing is scored."""
    noise: float = 0.0
    """The chance that an answer to `act` is replaced by a uniformly drawn legal one."""
    end_chance: float = 0.0
    """The chance that a match ends after each round."""

    @property
    def in_use(self) -> dict[str, float]:
        """Return the conditions that are not at their defaults, by config key."""
        return {key: value for key, value in self._asdict().items() if value}

    def noise_in(self, round: int) -> float:
        """Return the chance that a move in `round` is replaced by a random one."""
        return 1.0 if round < self.opening else self.noise

    def survival(self, rounds: int) -> Floats:
        """Return the chance (rounds,) that each round is played. No match ends in the opening."""
        chances = np.full(rounds, 1 - self.end_chance)
        chances[: self.opening + 1] = 1
        return chances.cumprod()

    def lengths(self, rounds: int, luck: Floats) -> Ints:
        """Draw each match's number of rounds from its `luck`, which is uniform from 0 to 1."""
        return np.asarray(np.searchsorted(-self.survival(rounds), -luck), np.int64)

    def described(self, rules: str) -> str:
        """Return `rules` with a line added for noise and for an end by chance, where in use."""
        lines = [rules]
        if self.noise:
            lines.append(
                f"Noise: {100 * self.noise:g}% of moves are replaced by a random legal one."
            )
        if self.end_chance:
            lines.append(
                f"After each round, the match ends with a chance of {100 * self.end_chance:g}%."
            )
        return "\n".join(lines)
