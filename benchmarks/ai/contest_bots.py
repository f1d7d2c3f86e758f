"""Seats public contest bots, which are Python files in Kaggle's form, a row for each in turn.

The files run in this process, with no isolation: read them first.
"""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from arena.hosting.loading import load_agent

from .matches import ByRow


def contest_bots(files: Sequence[Path], seed: int) -> ByRow:
    random.seed(seed)  # the bots draw from the global generators
    np.random.seed(seed)  # noqa: NPY002
    return ByRow(lambda row: load_agent(files[row % len(files)], None, {}))
