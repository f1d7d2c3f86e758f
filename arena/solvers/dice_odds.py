"""Exact odds in Even Minus Odd, from its Markov chain."""

from collections.abc import Callable

import numpy as np

from arena.arrays import Floats, Ints
from arena.games.dice import EvenMinusOdd
from arena.solvers.policy import Solution


def odds(game: EvenMinusOdd, rerolls: Callable[[Ints], Floats] | None = None) -> Solution:
    """Compute exact odds by running the chain from the opening until every game has ended.

    A state lists the chips in turn order from the player about to roll, so it needs no turn.
    `rerolls` gives the chance (states, rolls) of throwing again.
    """
    from scipy.sparse import csr_array

    players, total = game.players, game.players * game.chips
    chips = list_positions(players, total)  # (players, states), in lexical order
    states = chips.shape[1]
    values, chances = rolls(game)
    chance = np.broadcast_to(chances, (states, len(values)))
    if rerolls is not None:
        again = rerolls(chips)
        chance = chance * (1 - again + (chance * again).sum(axis=1, keepdims=True))
    room = total - chips[1:].sum(axis=0)  # the roller's chips once the centre is empty
    after = np.maximum(chips[0][:, None] + values, 0)
    ends = after >= room[:, None]
    # The roller goes last, so the next states are consecutive from the one where it has none.
    digits = total ** np.arange(players - 1, -1, -1, dtype=object)
    emptied = np.searchsorted(digits @ chips, digits[:-1] @ chips[1:])
    starts = np.r_[0, (~ends).sum(axis=1).cumsum()]
    step = csr_array((chance[~ends], (emptied[:, None] + after)[~ends], starts), (states, states))
    step.sum_duplicates()
    shares = game.shares(np.vstack([room, chips[1:]]))
    results = np.vstack([shares, shares.max(axis=0) < 1]) * (chance * ends).sum(axis=1)

    now, onward = np.eye(1, states)[0], step.T
    wins, tie, mean_turns = np.zeros(players), 0.0, 0.0
    for turn in range(game.max_turns):
        if (going := now.sum()) < 1e-13:
            break
        mean_turns += going
        ended = results @ now
        wins += np.roll(ended[:-1], turn)
        tie += ended[-1]
        now = onward @ now
    return Solution(
        values=wins.tolist(),
        tie=float(tie),
        mean_turns=float(mean_turns),
        places=places(game),
        notes=["The game is pure chance: there is nothing to decide."],
    )


def rolls(game: EvenMinusOdd) -> tuple[Ints, Floats]:
    """Return every value of a roll from the lowest to the highest, and its chance."""
    lowest = game.values.min()
    counts = np.bincount(game.values - lowest)
    return lowest + np.arange(len(counts)), counts / counts.sum()


def list_positions(players: int, total: int) -> Ints:
    """List every way to hold fewer than `total` chips between the players."""
    chips = np.zeros((0, 1), np.int64)
    for _ in range(players):
        parent, own = np.nonzero(chips.sum(axis=0)[:, None] + np.arange(total) < total)
        chips = np.vstack([chips[:, parent], own])
    return chips


def places(game: EvenMinusOdd) -> list[str]:
    """Name the places in turn order: "roller 1", "roller 2" and so on."""
    return [f"roller {place + 1}" for place in range(game.players)]
