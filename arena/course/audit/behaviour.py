"""Finds agents that answer the same histories alike, whatever their code looks like."""

from collections.abc import Sequence

import numpy as np

from arena.arrays import Floats
from arena.course.audit.probes import Prober, script
from arena.engine.seeds import Match
from arena.hosting.entrant import STAND_IN

SCRIPTS, SEEDS, ROUNDS = 12, 8, 100
ALIKE = 0.97
LEAST_RELIABILITY = 0.1  # below this, an agent's answers are nearly all chance


def likeness(prober: Prober, names: Sequence[str]) -> Floats:
    """Return how alike each pair [i, j] plays: 1 for the same policy, 0 if unrelated or unknown.

    It is the cosine of how often each plays each kind of move in each round. Taking the two from
    different halves of the seeds cancels the noise of their own draws.
    """
    game = prober.setup.game.open()
    scripts = [script(game, number, ROUNDS) for number in range(SCRIPTS)]
    matches = [
        Match((name, *[STAND_IN] * (game.players - 1)), seed * SCRIPTS + number, each)
        for name in names
        for seed in range(SEEDS)
        for number, each in enumerate(scripts)
    ]
    mixes = prober.intentions(matches, ROUNDS, as_mixes=True)
    halves = mixes.reshape(len(names), 2, SEEDS // 2, SCRIPTS * ROUNDS, -1).mean(
        axis=2, dtype=float
    )
    answered = halves.sum(axis=3, keepdims=True)
    usual = halves.sum(axis=2, keepdims=True) / np.maximum(answered.sum(axis=2, keepdims=True), 1)
    first, second = (halves - usual * answered).reshape(len(names), 2, -1).swapaxes(0, 1)
    products = first @ second.T
    own, size = products.diagonal(), np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    scale = np.where(own > np.maximum(LEAST_RELIABILITY * size, 1e-3), own, np.inf) ** -0.5
    return np.asarray(np.minimum((products + products.T) / 2 * np.outer(scale, scale), 1))
