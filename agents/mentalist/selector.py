"""Models an opponent that keeps many guesses, and follows whichever has done best lately."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..arrays import Array
from .choice import Choice, Score, softmax
from .likings import Likings
from .sums import DUST, add_up, dot, lean, shares

# A plan is a way to pick a candidate. `Selector.learn` says what the signals are.
QUICK_PLAN = [  # for each of several opponents
    Score("earned", 0.85, first_weight=2.2),
    Score("played", 0.9, first_weight=1.2),
]
DIRECT_PLAN = [  # for a single opponent
    Score("earned", 0.995, first_weight=0.2),  # first, since the poll uses it
    Score("earned", 0.7, first_weight=0.8),
    Score("earned", 0.9, first_weight=1.8),
    Score("earned", 0.8, least=0.9),  # wins in a row
    Score("played", 0.9, first_weight=1.2),
]
WARY_PLAN = [  # of an opponent that expects to be read
    Score("countered", 0.85, first_weight=1.2),
    Score("countered", 0.97),
    Score("countered", 0.92, least=-0.1),  # since the last loss
]
AMONG_PLANS = [Score("earned", 0.9, first_weight=0.6), Score("played", 0.9, first_weight=3.4)]
FIRST_PLAN_LIKING = 0.6
WEIGHT_STEP, LIKING_STEP = 0.25, 2.0  # within a plan
PLAN_WEIGHT_STEP, PLAN_LIKING_STEP = 1.2, 0.3  # among plans
SETTLING = 300  # the rounds after which the steps have shrunk by the square root of 2
SETTLED = 1000  # they shrink no further, so that a late change of plan is still learnt
DOUBT = 0.1  # added to a move's chance, since the opponent may do something else entirely
LEAN_DOUBT = 0.04  # the same for the lean, which would otherwise rule a move out
POLL_SIZE = 2.2  # beside a count's lean; the mixer learns the weight of a longer lean sooner


class Selector:
    """A model of how an opponent picks a candidate.

    A candidate is a guess at the opponent's move, shifted round by some number of moves. The
    opponent is taken to choose a plan, and the plan a candidate. Gradient ascent learns both
    choices: the likings find which guesses this opponent keeps, and the weights how it scores them.
    """

    def __init__(
        self,
        moves: int,
        families: Sequence[int],
        plans: Sequence[Sequence[Score]],
        columns: int,
        polled: bool,
    ) -> None:
        self.polled = polled
        self.forecasts = 1 + polled
        self.likings = Likings(families, LIKING_STEP, columns)
        self.plans = [Choice(plan, 2 * moves * sum(families), columns) for plan in plans]
        self.among_plans = Choice(AMONG_PLANS, len(plans), columns) if len(plans) > 1 else None
        self.plan_likings = np.zeros((len(plans), columns), np.float32)
        self.plan_likings[0] = FIRST_PLAN_LIKING
        self._signals = {rule.signal for plan in plans for rule in plan}

    def leans(self, candidates: Array) -> Array:
        """Return the log of each move's chance less the mean, and then the poll if there is one.

        The result is (moves, 1 or 2, columns).
        """
        self._candidates, likings = candidates, self.likings.of(candidates.shape[1])
        self._by_plan = np.stack([plan.mix(self._candidates, likings) for plan in self.plans], 1)
        self._chances = self._by_plan[:, 0]
        if self.among_plans:
            self._chances = self.among_plans.mix(self._by_plan, self.plan_likings)
        leans = [log_lean(self._chances)]
        if self.polled:
            leans.append(self._poll(likings))
        return np.stack(leans, axis=1)

    def _poll(self, likings: Array) -> Array:
        """Return the lean of a vote among all candidates, weighted by their long-run scores.

        Some opponents choose so, and follow no single candidate.
        """
        votes = self.plans[0].scores[0] * softmax(likings) * len(self._candidates)
        return POLL_SIZE * lean(dot("moc,oc->mc", self._candidates, votes))

    def learn(self, round: int, by_move: Mapping[str, Array], telling: Array) -> None:
        """Take a step up log(`DOUBT` + the chance of the move made). `by_move` has the signals.

        Each is (moves, columns). `played` marks the move made. `earned` is 1 for a move that would
        have won, and -1 for one that would have lost. `won` counts a draw as a loss. `countered`
        is what it would have earned against our best reply to the move made.
        """
        chance = add_up(self._chances * by_move["played"])
        pull = telling / (chance + DOUBT) / settling(round)
        of_plans = {name: signal_of(by_move[name], self._by_plan) for name in ("earned", "played")}
        pulls = pull[None]
        if self.among_plans:
            slopes = self.among_plans.learn(of_plans, chance, pull, PLAN_WEIGHT_STEP)
            self.plan_likings += PLAN_LIKING_STEP * slopes
            pulls = pull * self.among_plans.picked
        signals = {name: signal_of(by_move[name], self._candidates) for name in self._signals}
        for plan, own_chance, own_pull in zip(self.plans, of_plans["played"], pulls, strict=True):
            slopes = plan.learn(signals, own_chance, own_pull, WEIGHT_STEP)
            self.likings.learn(slopes)


def candidates_of(forecasts: Array) -> Array:
    """Return the favourites of `forecasts` (moves, guesses, columns) at every shift."""
    moves, _, columns = forecasts.shape
    guesses = shares((forecasts == forecasts.max(axis=0)).astype(np.float32))
    shifts = np.arange(moves)[:, None] - np.arange(moves)  # negatives wrap
    return np.asarray(guesses[shifts].reshape(moves, -1, columns))


def log_lean(chances: Array) -> Array:
    """Return the log of each move's chance, less the mean."""
    logs = np.log(chances + LEAN_DOUBT)
    return np.asarray(logs - add_up(logs) / len(logs))


def settling(round: int) -> float:
    """Return how many times shorter the steps are than at first."""
    return float((1 + min(round, SETTLED) / SETTLING) ** 0.5)


def signal_of(by_move: Array, options: Array) -> Array:
    """Return the mean (options, columns) of a signal over each option's moves."""
    return dot("mc,moc->oc", by_move + DUST, options)
