"""Asks an agent what it would do in states that are made up for the purpose."""

from collections.abc import Callable

import numpy as np

from arena.agent import BatchAgent
from arena.arrays import Array, Floats
from arena.engine.mixes import as_mixes
from arena.games.game import Game
from arena.view import BatchView

MAX_QUESTIONS = 1_500_000
ENDLESS = 10**9  # rounds

Ask = Callable[[str, int, dict[str, Array]], Floats]
"""From a method, a round and the fields of some rows of one seat: the mixes (rows, options)."""


class OutOfReach(Exception):
    """There are too many states to ask about, or too many ways to play in them."""


def asking(policy: BatchAgent, game: Game, rounds: int = ENDLESS) -> Ask:
    """Return the way to ask a policy, which keeps no state."""

    def ask(method: str, round: int, fields: dict[str, Array]) -> Floats:
        view = BatchView(game, round, rounds, fields["seat"], lambda name: fields[name][:])
        return legal_mixes(np.asarray(getattr(policy, method)(view)), fields["legal"])

    return ask


def legal_mixes(answers: Array | None, legal: Array) -> Floats:
    """Turn answers into mixes (rows, options). An unsound one becomes any legal option alike."""
    mixes = (legal if answers is None else as_mixes(answers, legal.shape[1]).T) * 1.0
    mixes = np.where(legal & (mixes > 0) & (mixes < 1e300), mixes, 0)
    mixes = np.where(mixes.any(axis=1, keepdims=True), mixes, legal)
    return np.asarray(mixes / np.maximum(mixes.sum(axis=1, keepdims=True), 1e-300))
