"""Plays selector bots in rock-paper-scissors, or in a stones game with enough stones."""

from collections.abc import Sequence

import numpy as np

from arena import BatchAgent, BatchView
from arena.arrays import Array, Floats, Ints

from .kinds import KINDS, Kind
from .predictors import History

SHARPNESS = 2.0  # of the softmax choice


class Bot:
    """One kind over some rows. A candidate is a guess at the faced play, shifted by any amount.

    The guess at its own play makes candidates too, since the others may be replying to that.
    """

    def __init__(self, kind: Kind, rows: int, rounds: int, plays: int) -> None:
        self.kind, self.plays = kind, np.arange(plays)
        self.history = History(rows, rounds, plays)
        self.predictors = [predictor() for predictor in kind.predictors]
        sides = [False, True] if kind.mirrors else [False]
        self.rules = [(rule(), mirrored) for mirrored in sides for rule in kind.rules]
        self.judge = kind.judge()
        self.guesses = np.zeros((len(self.predictors), 2, rows), int)
        self.scores = np.zeros((len(self.rules), 2 * len(self.predictors) * plays, rows))
        self.shifts = range(plays if kind.rotates else 1)
        self.standing = np.zeros((len(self.shifts) * len(self.rules), rows))

    def mix(self, results: Floats) -> Floats:
        """(plays, rows), given the `results` (own play, faced play, rows) of this round."""
        rows = self.history.rows
        self.advice = self._advice(results)
        advice = self.advice[self.standing.argmax(axis=0), :, rows].T
        lost = self.kind.cautious & (self.standing.max(axis=0) <= 0)
        noise = np.where(lost | (self.history.length == 0), 1, self.kind.noise)
        return np.asarray((1 - noise) * advice + noise / len(self.plays))

    def learn(self, own: Ints, faced: Ints, results: Floats) -> None:
        rows, candidates = self.history.rows, self._candidates(results)
        earned = results[:, faced, rows]
        self.standing = self.judge.score((self.advice * earned).sum(axis=1))
        # A mirrored rule asks how well a candidate would have foretold the bot's own play.
        foretold = results[self._beating(results)[candidates, rows], own, rows]
        if not (results == 0).any():  # without draws, only the play itself is a right guess
            foretold = np.where(candidates == own, 1.0, -1.0)
        self.scores = np.array(
            [
                rule.score(foretold if mirrored else earned[candidates, rows])
                for rule, mirrored in self.rules
            ]
        )
        self.history.add(own, faced)
        self.guesses = np.array([each.guess(self.history) for each in self.predictors])

    def _beating(self, results: Floats) -> Ints:
        """(faced plays, rows): the best reply to each."""
        return np.asarray(results.argmax(axis=0))

    def _candidates(self, results: Floats) -> Ints:
        """(candidates, rows): the play that each would make."""
        own, faced = (self.guesses[:, None] + self.plays[:, None, None]).transpose(
            2, 0, 1, 3
        ) % len(self.plays)
        rows = self.history.rows
        return np.concatenate([self._beating(results)[faced, rows], own]).reshape(-1, len(rows))

    def _advice(self, results: Floats) -> Floats:
        """Return the mix that each rule advises, at each shift: (shifts * rules, plays, rows)."""
        if self.kind.choice == "best":
            weights = (
                np.arange(self.scores.shape[1])[:, None] == self.scores.argmax(axis=1)[:, None]
            )
        elif self.kind.choice == "vote":
            weights = np.maximum(self.scores, 0) ** 2
        else:
            weights = np.exp(SHARPNESS * (self.scores - self.scores.max(axis=1, keepdims=True)))
        backs = self._candidates(results) == self.plays[:, None, None]
        votes = np.einsum("rcn,pcn->rpn", weights.astype(float), backs.astype(float))
        if self.kind.choice == "vote":
            votes = (self.plays[:, None] == votes.argmax(axis=1)[:, None]).astype(float)
        # A mirrored rule expects a reply to the play that it foretells, and plays two on from it.
        mirrored = slice(len(self.kind.rules), None)
        votes[mirrored] = np.roll(votes[mirrored], min(2, len(self.plays) - 1), axis=1)
        votes /= votes.sum(axis=1, keepdims=True)
        return np.concatenate([np.roll(votes, shift, axis=1) for shift in self.shifts])


class Selectors(BatchAgent):
    """A bot for each row, taking `kinds` in turn."""

    def __init__(self, kinds: Sequence[str]) -> None:
        self.kinds = [KINDS[name] for name in kinds]

    def start(self, view: BatchView) -> None:
        assert view.game.payoffs is not None
        self.plays = view.game.payoffs.shape[2]
        self.shares = [np.arange(n, view.rows, len(self.kinds)) for n in range(len(self.kinds))]
        self.bots = [
            Bot(kind, len(rows), view.rounds, self.plays)
            for kind, rows in zip(self.kinds, self.shares, strict=True)
        ]

    def act(self, view: BatchView) -> Array:
        mix, results = np.zeros((view.game.moves, view.rows)), self._results(view)
        for bot, rows in zip(self.bots, self.shares, strict=True):
            mix[: self.plays, rows] = bot.mix(results[..., rows])
        return mix.T

    def observe(self, last: BatchView) -> None:
        own, faced, results = last.own(last.moves) % self.plays, last.rest, self._results(last)
        for bot, rows in zip(self.bots, self.shares, strict=True):
            bot.learn(own[rows], faced[rows], results[..., rows])

    def _results(self, view: BatchView) -> Floats:
        """(own play, faced play, rows): the payoffs, scaled to run from -1 to 1."""
        payoffs = view.payoffs[:, : self.plays].transpose(1, 2, 0)
        return np.asarray(2 * (payoffs - payoffs.min()) / np.ptp(payoffs) - 1)
