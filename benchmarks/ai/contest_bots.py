"""Plays public contest bots, which are Python files in the form of Kaggle's contest.

A file's last function takes an observation and a configuration, and returns the throw. The files
are run as they are, with no isolation: read them first.
"""

import random
from collections.abc import Sequence
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

from arena import BatchAgent, BatchView
from arena.arrays import Array


class Fields(dict[str, int]):
    """Bots read an observation by key or by attribute."""

    def __getattr__(self, name: str) -> int:
        if name not in self:
            raise AttributeError(name)
        return self[name]


class ContestBots(BatchAgent):
    """A bot with fresh globals for each row, taking `files` in turn."""

    def __init__(self, files: Sequence[Path], seed: int) -> None:
        self.codes = [compile(file.read_text("utf-8"), file, "exec") for file in files]
        random.seed(seed)  # the bots draw from the global generators
        np.random.seed(seed)  # noqa: NPY002

    def start(self, view: BatchView) -> None:
        self.bots = []
        for row in range(view.rows):
            names: dict[str, Any] = {}
            exec(self.codes[row % len(self.codes)], names)
            self.bots.append([f for f in names.values() if isinstance(f, FunctionType)][-1])
        self.seen = [Fields(step=0) for _ in self.bots]
        self.configuration = Fields(signs=3, episodeSteps=view.rounds)

    def act(self, view: BatchView) -> Array:
        pairs = zip(self.bots, self.seen, strict=True)
        return np.array([int(bot(seen, self.configuration)) for bot, seen in pairs])

    def observe(self, last: BatchView) -> None:
        step = last.round + 1
        self.seen = [Fields(step=step, lastOpponentAction=throw) for throw in last.rest.tolist()]
