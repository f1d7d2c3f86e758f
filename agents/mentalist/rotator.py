"""Models a selector that also shifts its final choice, to counter whoever has read it."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..arrays import Array
from .choice import Choice, Score, add_round, softmax
from .likings import Likings
from .selector import DOUBT, log_lean, settling, signal_of
from .sums import add_up, dot, shares

# Each rule picks a candidate on its own. `Selector.learn` says what the signals are.
RULES = [
    *(Score("earned", decay, first_weight=3.6) for decay in (0.75, 0.88, 0.96)),
    Score("earned", 0.995, first_weight=2.4),
    Score("earned", 0.9, first_weight=3.6, least=0.9),  # wins in a row
    Score("earned", 0.95, first_weight=3.6, least=-0.1),  # since the last loss
    Score("won", 0.8, first_weight=3.6),
    *(Score("countered", decay, first_weight=3.6) for decay in (0.8, 0.94)),
    Score("countered", 0.9, first_weight=3.6, least=0.9),
]
AMONG_PLANS = [
    Score("earned", 0.9, first_weight=1.7),
    Score("earned", 0.97, first_weight=0.6),
    Score("played", 0.6, first_weight=1.0),
    Score("played", 0.95, first_weight=1.2),
]
WEIGHT_STEP, LIKING_STEP = 0.8, 2.5  # within a rule
PLAN_WEIGHT_STEP, RULE_LIKING_STEP = 0.5, 1.2  # among plans
ADVICE_DOUBT, SHIFT_DOUBT = 0.02, 0.4  # added to their chances, in hindsight


class Rotator:
    """A model of an opponent whose plans are each scoring rule's advice, at every shift.

    A `Selector` cannot follow such a one: it sees the best candidates lose their say all at once.
    """

    def __init__(self, moves: int, families: Sequence[int], columns: int) -> None:
        # With two moves, the other signals tell no more than what was earned.
        self.rules = [rule for rule in RULES if moves > 2 or rule.signal == "earned"]
        self.likings = Likings(families, LIKING_STEP, columns)
        self.scores = np.zeros((len(self.rules), 2 * moves * sum(families), columns), np.float32)
        first = np.array([[rule.first_weight] for rule in self.rules], np.float32)
        self.weights = first.repeat(columns, axis=1)
        self._scales = np.array([[rule.scale] for rule in self.rules], np.float32)
        self.among_plans = Choice(AMONG_PLANS, moves * len(self.rules), columns)
        self.rule_likings = np.zeros_like(self.weights)
        self._shifts = np.arange(moves)[:, None] - np.arange(moves)  # negatives wrap
        self._shifted = (np.arange(moves)[:, None] + np.arange(moves)) % moves

    def lean(self, candidates: Array) -> Array:
        """Return the log (moves, columns) of each move's chance, less the mean."""
        moves, self._candidates = len(candidates), candidates
        merits = self.scores * (self.weights * self._scales)[:, None]
        merits += self.likings.of(candidates.shape[1])
        self._picked = softmax(merits, axis=1)
        self._advice = dot("moc,roc->mrc", candidates, self._picked)
        self._plans = self._at_every_shift(self._advice)
        self._chances = self.among_plans.mix(
            self._plans, np.concatenate([self.rule_likings] * moves)
        )
        return log_lean(self._chances)

    def _at_every_shift(self, advice: Array) -> Array:
        """Turn the rules' advice (moves, rules, columns) into plans (moves, plans, columns)."""
        return np.asarray(advice[self._shifts].reshape(len(advice), -1, advice.shape[-1]))

    def learn(self, round: int, by_move: Mapping[str, Array], telling: Array) -> None:
        """Take a step up the chance of the move made, and score the round, as `Selector` does."""
        played, advice = by_move["played"], self._advice
        chance = add_up(self._chances * played)
        pull = telling / (chance + DOUBT) / settling(round)
        # The chance that a rule is followed, at the shift from each advice to the move made.
        followed = self.among_plans.picked.reshape(advice.shape)
        leading = dot("sac,src->arc", played[self._shifted], followed)

        # The move made shows what the advice was, and so what each shift of it really earned.
        hindsight = shares((advice + ADVICE_DOUBT) * (shares(leading) + SHIFT_DOUBT))
        of_plans = {
            "played": signal_of(played, self._plans),
            "earned": signal_of(by_move["earned"], self._at_every_shift(hindsight)),
        }
        slopes = self.among_plans.learn(of_plans, chance, pull, PLAN_WEIGHT_STEP)
        self.rule_likings += RULE_LIKING_STEP * add_up(slopes.reshape(advice.shape))

        by_advice = (leading - add_up(leading * advice)) * pull
        slopes = dot("arc,aoc->roc", by_advice, self._candidates)
        slopes *= self._picked
        self.weights += WEIGHT_STEP * self._scales * dot("roc,roc->rc", self.scores, slopes)
        self.likings.learn(slopes)
        names = {rule.signal for rule in self.rules}
        signals = {name: signal_of(by_move[name], self._candidates) for name in names}
        add_round(self.rules, self.scores, signals)
