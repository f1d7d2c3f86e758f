"""The two base classes that an author chooses from."""

import random
from collections.abc import Mapping

import numpy as np

from arena.arrays import Array
from arena.games.spells import Cast
from arena.view import BatchView, View


class Agent:
    """Plays one seat of one match. Write `act`; the rest is optional.

    A new instance is built for every match, with the config's `params` as keyword arguments.
    Each method returns one of `view.legal`, or a mix `{choice: weight}` for the engine to draw.
    """

    rng: random.Random = random.Random()
    """A random generator, seeded for this match and seat. It is ready before `__init__` runs.

    An instance that you build yourself, say in a unit test, gets an unseeded one.
    """

    def act(self, view: View) -> int | Mapping[int, float]:
        """Choose the move: stones to hold, a row of the matrix, or 1 to throw the dice again."""
        raise NotImplementedError

    def call(self, view: View) -> int | Mapping[int, float]:
        """Call a side or a number. It is asked before `act` where players make their own calls."""
        return int(self.rng.choice(view.legal))

    def cast(self, view: View) -> Cast | Mapping[Cast | None, float] | None:
        """Choose a spell, or None. It is asked after `act` in games with magic."""
        return None

    def expects(self, view: View) -> int | Mapping[int, float] | None:
        """Predict the move of seat `view.about`, or return None if there is no telling.

        Only the browser game asks, after `act`, to show a person what was expected of them.
        """
        return None

    def match_over(self, view: View) -> None:
        """Called once after the last round, with the whole match in `view.history`."""


class BatchAgent:
    """Plays many matches at once over numpy arrays, a fixed row for each.

    `act`, `call` and `cast` return a choice for each row, shape (rows,), or a mix for each,
    shape (rows, options). They may run any number of times in a round, so learn in `observe`.
    """

    max_rows: int = 16_384
    """The most rows that the agent would like in a batch. Lower it if a row takes much memory."""

    def start(self, view: BatchView) -> None:
        """Set up state. The view has only `game`, `rows`, `seat`, `seeds`, `players`, `rounds`."""

    def observe(self, last: BatchView) -> None:
        """Take note of the round just finished: `last` has the fields of a `Round`."""

    def act(self, view: BatchView) -> Array:
        """Choose each row's move."""
        raise NotImplementedError

    def call(self, view: BatchView) -> Array:
        """Choose each row's call: by default any legal one."""
        return view.legal

    def cast(self, view: BatchView) -> Array:
        """Choose each row's index into `view.game.options["cast"]`: by default 0, no spell."""
        return np.zeros(view.rows, dtype=np.int64)

    def expects(self, view: BatchView) -> Array | None:
        """Predict the moves of the seats `view.about`, as `Agent.expects` does."""
        return None
