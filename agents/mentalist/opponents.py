"""Puts any game as a few opponents, each of whom makes a move and faces a play.

Arrays here have a column for each opponent in each row: opponent * rows + row.
"""

from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from arena import BatchView, Game

from ..arrays import Array
from .sums import add_up, modulo

CLOCK = 6  # rounds; the time on such a clock shows cycles of 2, 3 and 6
MOST_HANDS = 16  # that are told apart, since their tables grow with their square
MOST_READ_APART = 7  # players; in a larger crowd, no read of one seat says much about the total


def is_stones(game: Game) -> bool:
    """Return whether the game has the calls and attributes of a stones game."""
    return "call" in game.options and all(
        hasattr(game, name) for name in ("modulus", "max_stones", "magic")
    )


class _Tables:
    """What follows from the rules alone. It may take 40 MB, so a game's mentalists share it."""

    def __init__(self, game: Game, own_moves: int, apart: bool) -> None:
        assert game.payoffs is not None
        self.game = game  # kept alive, so that no other game takes its id
        payoffs = game.payoffs[:, :own_moves]
        above = payoffs - payoffs.min(axis=(1, 2), keepdims=True)
        span = above.max(axis=(1, 2), keepdims=True)
        self.payoffs = (above / np.where(span > 0, span, 1)).T.copy()
        # Taken as one, the others are supposed to want whatever hurts us.
        theirs = self.payoffs if apart else 1 - self.payoffs.swapaxes(0, 1)
        self.replies, self.own_replies = _replies(theirs), _replies(self.payoffs)
        self.results = np.sign(theirs - 0.5).astype(np.int8)


_tables_by_game: WeakValueDictionary[int, _Tables] = WeakValueDictionary()


class Opponents:
    """The opponents to read: each other seat where the game allows that, or else all as one."""

    def __init__(self, view: BatchView) -> None:
        game: Any = view.game
        assert game.payoffs is not None
        _, moves, self.rests = game.payoffs.shape
        self.stones = is_stones(game)
        # Hands with the same remainder are one move.
        self.own_moves = min(moves, self.rests) if self.stones else moves
        pair = view.players == 2 and moves == self.rests
        self.apart = view.players <= MOST_READ_APART if self.stones else pair
        self.count = view.players - 1 if self.apart else 1
        self.columns = self.count * view.rows

        tables = _tables_by_game.get(id(game)) or _Tables(game, self.own_moves, self.apart)
        self._tables = _tables_by_game[id(game)] = tables
        self.payoffs = tables.payoffs
        """(rests, own moves, roles): our points, scaled from 0 to 1."""
        self.replies, self.own_replies = tables.replies, tables.own_replies
        """(faces, moves, roles): an opponent's best reply to each play that it may face."""
        self.faces, self.moves, self.roles = self.replies.shape

        # A spell hides the hand that was held, so the parts for magic count hands in their own way.
        in_sight = self.stones and self.apart and not game.magic
        self.by_hand: bool = in_sight and self.moves < moves <= MOST_HANDS
        """Whether exact hands are read, as well as their remainders."""

        rows = np.arange(view.rows)
        places = np.arange(1, view.players) if self.apart else np.zeros(1, np.int64)
        seats = view.seat + places[:, None]
        around = range(view.players if self.apart else 1)
        self._slots = [((seats + n) % view.players * view.rows + rows).ravel() for n in around]
        self.move = self.faced = np.zeros(self.columns, np.int64)  # in the last round

        self.streams = {"move": self.moves, "faced": self.faces, "both": self.moves * self.faces}
        """How many values each stream can take. A stream is one thing noted of every round."""
        self.streams |= {"reaction": 3 * self.moves, "faced reaction": 3 * self.faces}
        self.streams |= {"steps": self.moves * self.faces, "clock": CLOCK}
        if getattr(game, "calls", None) != "assigned":  # or these would tell nothing new
            self.streams["outcome"] = 3 * self.moves
            if self.stones:
                self.streams["turn"] = 2
        if self.apart and moves > self.moves:
            self.streams["hand"] = moves
        # Where there are only two neighbours, the tables of hands already follow both.
        self._neighbours = around[1:] if self.count > 1 + self.by_hand else range(0)
        self.streams |= {f"neighbour {n}": self.moves for n in self._neighbours}

    def pick(self, by_seat: Array, neighbour: int = 0) -> Array:
        """Pick each opponent's entry (columns,) from a field (rows, players).

        Opponents taken as one get our own entry.
        """
        return np.asarray(by_seat.T.ravel().take(self._slots[neighbour]))

    def playing(self, view: BatchView) -> Array:
        """Return a mask (columns,) of the opponents who take part in this round."""
        if self.stones and self.apart:
            return self.pick(view.playing)
        return np.ones(self.columns, bool)

    def untouched(self, last: BatchView) -> Array:
        """Return a mask (columns,) of the opponents whose hand no spell of ours was aimed at."""
        game: Any = last.game
        if not (self.stones and self.apart and game.magic):
            return np.ones(self.columns, bool)
        casts = [game.options["cast"][number] for number in last.own(last.casts).tolist()]
        targets = np.array([cast.target if cast else -1 for cast in casts])
        return self.pick(targets[:, None] != np.arange(last.players))

    def results(self, faced: Array, roles: Array) -> Array:
        """Return (moves, columns): 1 for a move that wins against `faced`, and -1 for a loss."""
        return np.asarray(self._tables.results[faced, :, roles].T, np.float32, order="C")

    def note(self, last: BatchView, roles: Array, held: Array | None) -> dict[str, Array]:
        """Note a finished round, and return its value in each of `streams` and their parts."""
        hand = self.pick(last.moves)
        move = modulo(hand if self.count > 1 else last.rest, self.moves)
        total = np.concatenate([add_up(last.moves.T)] * self.count)
        faced = (total - hand if self.apart else hand) % self.faces
        if held is not None:
            hand, move = held, held % self.moves
        step, faced_step = (move - self.move) % self.moves, (faced - self.faced) % self.faces
        result = self._tables.results[faced, move, roles] + 1
        self.move, self.faced = move, faced
        noted = {"move": move, "faced": faced, "both": move * self.faces + faced, "hand": hand}
        noted |= {"total": total, "step": step, "steps": step * self.faces + faced_step}
        noted |= {"result": result, "reaction": 3 * step + result, "outcome": 3 * move + result}
        noted["faced reaction"] = 3 * faced_step + result
        noted["turn"] = np.full(self.columns, last.round % 2)
        noted["clock"] = np.full(self.columns, last.round % CLOCK)
        for n in self._neighbours:
            noted[f"neighbour {n}"] = self.pick(last.moves, n) % self.moves
        return noted

    def rest(self, chances: Array) -> Array:
        """Combine the opponents' move chances into chances (rests, rows) of the rest's play."""
        hands = chances.reshape(self.moves, self.count, -1)
        rest = np.zeros((self.rests, hands.shape[2]))
        rest[: self.moves] = hands[:, 0]
        for opponent in range(1, self.count):
            earlier = np.arange(self.rests) - np.arange(self.moves)[:, None]  # negatives wrap
            rest = add_up(rest[earlier] * hands[:, opponent, None])
        return rest


def _replies(payoffs: Array) -> Array:
    """Return an even mix of the best moves against each play, for (plays, moves, roles)."""
    best = payoffs >= payoffs.max(axis=1, keepdims=True) - 1e-12
    return np.asarray(best / best.sum(axis=1, keepdims=True), np.float32)
