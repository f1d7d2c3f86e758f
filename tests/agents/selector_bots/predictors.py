"""Ways to guess both plays of the next round: the bot's own, and the one that it will face."""

from typing import Protocol

import numpy as np

from arena.arrays import Ints


class History:
    """The rounds so far. A stream is (rows, rounds), and has `plays` squared values at most."""

    def __init__(self, rows: int, rounds: int, plays: int) -> None:
        self.rows, self.plays, self.length = np.arange(rows), plays, 0
        names = ("own", "faced", "both", "gap", "steps")
        self.streams = {name: np.zeros((rows, rounds), np.int16) for name in names}

    def add(self, own: Ints, faced: Ints) -> None:
        plays = self.plays
        own_step, faced_step = (np.array([own, faced]) - self.pair(self.length - 1)) % plays
        values = {"own": own, "faced": faced, "both": own * plays + faced}
        values |= {"gap": (own - faced) % plays, "steps": own_step * plays + faced_step}
        for name, value in values.items():
            self.streams[name][:, self.length] = value
        self.length += 1

    def pair(self, round: Ints | int) -> Ints:
        """(2, rows): the own and the faced play of a round, or of the first if it is too early."""
        round = np.maximum(round, 0)
        return np.array([self.streams[side][self.rows, round] for side in ("own", "faced")], int)


class Predictor(Protocol):
    def guess(self, history: History) -> Ints:
        """(2, rows), as `History.pair`. It is asked once after each round."""


class Lag:
    """What happened `rounds` ago happens again."""

    def __init__(self, rounds: int) -> None:
        self.rounds = rounds

    def guess(self, history: History) -> Ints:
        return history.pair(history.length - self.rounds)


class LatestMatch:
    """What followed the latest of the longest earlier copies of a stream's last values."""

    def __init__(self, stream: str, longest: int) -> None:
        self.stream, self.longest = stream, longest
        self.runs: Ints | None = None

    def lengths(self, history: History) -> Ints:
        """(rows, rounds so far): how long a copy ends just before each round."""
        values, now = history.streams[self.stream], history.length
        if self.runs is None:
            self.runs = np.zeros(values.shape, np.int8)
        same = values[:, : now - 1] == values[:, now - 1, None]
        self.runs[:, 1:now] = np.minimum(self.runs[:, : now - 1] + 1, self.longest) * same
        return self.runs[:, :now]

    def guess(self, history: History) -> Ints:
        return history.pair(history.length - 1 - self.lengths(history)[:, ::-1].argmax(axis=1))


class EarliestMatch(LatestMatch):
    """The same, but the earliest copy."""

    def guess(self, history: History) -> Ints:
        return history.pair(self.lengths(history).argmax(axis=1))


class MatchVote(LatestMatch):
    """Every earlier copy votes for what followed it, with the cube of its length."""

    def guess(self, history: History) -> Ints:
        weights = self.lengths(history).astype(np.int32) ** 3
        sides = [history.streams[side][:, : history.length] for side in ("own", "faced")]
        votes = [
            [(weights * (side == p)).sum(axis=1) for p in range(history.plays)] for side in sides
        ]
        return np.argmax(votes, axis=1)


class Counts:
    """The plays that most often followed a stream's last `order` values.

    A context's counts fade by `decay` at each visit. It may leave out the last `skip` rounds.
    """

    def __init__(self, stream: str, order: int, decay: float, skip: int = 0) -> None:
        self.stream, self.order, self.decay, self.skip = stream, order, decay, skip

    def counted(self, history: History) -> Ints:
        return history.pair(history.length - 1)

    def guess(self, history: History) -> Ints:
        rows, plays, base = history.rows, history.plays, history.plays**2
        if history.length == 1:
            self.counts = np.zeros((len(rows), base**self.order, 2, plays), np.float32)
            self.context = np.zeros(len(rows), int)
        seen = self.counted(history).T[..., None] == np.arange(plays)
        self.counts[rows, self.context] = self.decay * self.counts[rows, self.context] + seen
        newest = history.streams[self.stream][:, max(history.length - 1 - self.skip, 0)]
        self.context = (self.context * base + newest) % base**self.order
        return np.asarray(self.counts[rows, self.context].argmax(axis=2).T)


class StepCounts(Counts):
    """The same for the steps from one play to the next."""

    def counted(self, history: History) -> Ints:
        return (history.pair(history.length - 1) - history.pair(history.length - 2)) % history.plays

    def guess(self, history: History) -> Ints:
        return (history.pair(history.length - 1) + super().guess(history)) % history.plays


class Window:
    """The most common plays of the last `rounds`."""

    def __init__(self, rounds: int) -> None:
        self.rounds = rounds

    def guess(self, history: History) -> Ints:
        recent = slice(max(history.length - self.rounds, 0), history.length)
        sides = np.array([history.streams[side][:, recent] for side in ("own", "faced")])
        return np.asarray((sides[..., None] == np.arange(history.plays)).sum(axis=2).argmax(axis=2))
