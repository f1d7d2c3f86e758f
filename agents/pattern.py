"""The house agent `pattern`: keeps to a habit that is drawn anew for every match."""

from typing import Literal, get_args

import numpy as np

from arena import BatchAgent, BatchView, InputError

from .arrays import Array, nth_legal

Kind = Literal["cycle", "shifting", "neighbour", "result", "last-two"]

SLIP = 0.05  # the chance of a random move in place of the habit's
SHORTEST, LONGEST = 3, 9  # of a cycle
# What a match draws once. These are negative, and situations are not.
LENGTH, SHIFT, NEIGHBOUR = -1, -2, -3


class Pattern(BatchAgent):
    """Draws a move for each situation, anew in every match, and slips one time in 20.

    The `kind` says what the situation is. For `cycle` it is the place in a cycle of 3 to 9 rounds,
    and `shifting` draws that cycle's moves again in mid-match. For `neighbour` it is the last move
    of one other seat, for `result` its own last move and whether that won, and for `last-two` its
    own last two moves.
    """

    def __init__(self, kind: Kind = "cycle") -> None:
        if kind not in get_args(Kind):
            raise InputError(f"kind must be one of {', '.join(get_args(Kind))}, not {kind!r}.")
        self.kind = kind

    def start(self, view: BatchView) -> None:
        self.seeds = view.seeds
        self.length = SHORTEST + self.draw(LENGTH) % (LONGEST - SHORTEST + 1)
        self.shift = view.rounds // 3 + self.draw(SHIFT) % (view.rounds // 3 + 1)
        onward = 1 + self.draw(NEIGHBOUR) % max(1, view.players - 1)
        self.neighbour = (view.seat + onward) % view.players
        payoffs = view.game.payoffs
        self.halfway = 0.5 if payoffs is None else (payoffs.min() + payoffs.max()) / 2
        self.situation = self.last_move = np.zeros(view.rows, np.int64)

    def draw(self, question: Array | int) -> Array:
        """Return each row's random number for `question`, the same whenever it is asked."""
        # SplitMix64 (Steele, Lea and Flood 2014), which spares a table of all situations.
        bits = self.seeds + np.atleast_1d(question).astype(np.uint64) * 0x9E3779B97F4A7C15
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB
        return np.asarray(bits >> 33, np.int64)

    def observe(self, last: BatchView) -> None:
        move, coming = last.own(last.moves).astype(np.int64), last.round + 1
        if self.kind == "cycle":
            self.situation = coming % self.length
        elif self.kind == "shifting":
            self.situation = coming % self.length + LONGEST * (coming >= self.shift)
        elif self.kind == "neighbour":
            self.situation = last.moves[np.arange(last.rows), self.neighbour]
        elif self.kind == "result":
            self.situation = 2 * move + (last.own(last.points) > self.halfway)
        else:
            self.situation = self.last_move * last.game.moves + move
        self.last_move = move

    def act(self, view: BatchView) -> Array:
        legal = view.legal
        habit = np.arange(legal.shape[1])[:, None] == nth_legal(self.draw(self.situation), legal)
        slips = SLIP / np.maximum(legal.sum(axis=1), 1)
        return np.asarray((legal.T * ((1 - SLIP) * habit + slips)).T)
