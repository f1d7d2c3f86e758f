"""How to play Even Minus Odd: perfect rerolls where the positions can be listed."""

from dataclasses import replace
from math import comb

import numpy as np

from arena.agent import BatchAgent
from arena.arrays import Array, Floats, Ints
from arena.games.dice import EvenMinusOdd
from arena.games.game import Outcome
from arena.solvers import rerolls
from arena.solvers.dice_odds import odds, places, rolls
from arena.solvers.policy import EXACT, FALL_BACK, Policy, Solution
from arena.solvers.rerolls import SURE, Positions
from arena.solvers.solving import Tables, solving_of
from arena.view import BatchView

MAX_STATES = 300_000
MAX_WORK = 15_000_000  # states * chips in all: the turns to follow grow with the chips
MAX_FEWEST_CHIPS = 40  # in all: with more, those who reroll every gain may meet the turn limit
QUICK_WORK = 1_000_000


class RuleOfThumb(Policy):
    """Throws again if another throw would, on average, suit it better in chips.

    A roll that ends the game is kept if it wins, and thrown again if it loses. `boldness` is how
    many chips worse the next throw may be.
    """

    game: EvenMinusOdd

    def __init__(self, game: EvenMinusOdd, boldness: int = 0) -> None:
        super().__init__(game)
        values, chances = rolls(game)
        self._reach = np.abs(values).max()  # more chips than this make no difference to one roll
        chips, centre, _ = np.ogrid[: self._reach + 1, : self._reach + 1, :1]
        self._mean, self._boldness = np.clip(values, -chips, centre) @ chances, boldness
        self.exact, self.revised = not game.reroll, frozenset({"act"})

    def act(self, view: BatchView) -> Array:
        chips, centre = np.minimum([view.own(view.chips), view.centre], self._reach)
        lead = self._mean[chips, centre] - np.clip(view.roll, -chips, centre)
        again = (lead if self.game.wins == "most" else -lead) > -self._boldness
        own = np.arange(view.players) == view.seat[:, None]
        final = view.own(self.game.shares((view.chips + own * view.centre[:, None]).T).T)
        return np.asarray(np.where(view.roll >= view.centre, final == 0, again))

    def solution(self, rounds: int) -> Solution:
        game = self.game
        if not game.reroll and _work(game) <= MAX_WORK:
            exact = odds(game)
            return replace(exact, exploitability=0.0, ensured=exact.values)
        if game.reroll:
            better = "more" if game.wins == "most" else "fewer"
            note = f"reroll if that brings {better} chips on average, and never end a lost game."
            note = FALL_BACK + note
        else:
            note = "The game is pure chance, but it has too many positions to count."
        solution = self.estimate(rounds, note, _by_turn_order, turns_a_seat(game))
        return replace(solution, places=places(game), exploitability=None if game.reroll else 0.0)


class TabledRerolls(Policy):
    """Throws again with the chance that a byte for each decision gives."""

    game: EvenMinusOdd

    def __init__(self, game: EvenMinusOdd, again: Array) -> None:
        super().__init__(game)
        self._positions, self._again = Positions(game), again

    def act(self, view: BatchView) -> Array:
        order = (view.seat + np.arange(view.players)[:, None]) % view.players
        chance = self.chance(view.chips[np.arange(view.rows), order], view.roll)
        return np.stack([1 - chance, chance], axis=1)

    def chance(self, chips: Ints, roll: Ints) -> Floats:
        """Return the chance of throwing again. `chips` is (players, ...), the roller's first."""
        return np.asarray(self._again[self._positions.decision(chips, roll)] / SURE)


class GangedRerolls(BatchAgent):
    """Plays every seat but the `victim`'s, with a table for each place that the victim is at."""

    def __init__(self, game: EvenMinusOdd, by_place: list[Array], victim: int) -> None:
        self._by_place, self._victim = [TabledRerolls(game, each) for each in by_place], victim

    def act(self, view: BatchView) -> Array:
        mixes = np.array([each.act(view) for each in self._by_place])
        return np.asarray(mixes[(self._victim - view.seat) % view.players, np.arange(view.rows)])


class PerfectRerolls(TabledRerolls):
    """Throws again exactly when that raises its share of the win."""

    def __init__(self, game: EvenMinusOdd) -> None:
        solving = solving_of(game)
        tables = solving.tables("rerolls", lambda: _search(game), _work(game) > QUICK_WORK)
        super().__init__(game, tables["again"])
        self._gain = float(tables["gain"])
        self.exact = self._gain < EXACT
        # The first edition knew only two players, with up to 50 chips each, and no noise.
        known = game.players == 2 and game.chips <= 50 and not solving.noise
        self.revised = frozenset(() if known else {"act"})

    def solution(self, rounds: int) -> Solution:
        game = self.game
        values, noise = rolls(game)[0], solving_of(game).noise

        def chance_of_reroll(chips: Ints) -> Floats:
            return np.asarray((1 - noise) * self.chance(chips[..., None], values) + noise / 2)

        thrown = values[chance_of_reroll(np.zeros((game.players, 1), np.int64))[0] > 0.5]
        opening = ", ".join(map(str, thrown)) or "none"
        if len(thrown) > 2 and np.ptp(thrown) == len(thrown) - 1:
            opening = f"{thrown[0]} to {thrown[-1]}"
        return replace(
            odds(game, chance_of_reroll),
            exact=self.exact,
            exploitability=self._gain if self.exact else None,
            notes=[f"All reroll perfectly. The opening rolls to throw again: {opening}."],
        )


def solve(game: EvenMinusOdd) -> Policy:
    return PerfectRerolls(game) if is_in_reach(game) else RuleOfThumb(game)


def is_in_reach(game: EvenMinusOdd) -> bool:
    """Say whether the game has rerolls, and few enough positions to solve them."""
    long = game.wins == "fewest" and game.players * game.chips > MAX_FEWEST_CHIPS
    return game.reroll and not long and _work(game) <= MAX_WORK / 2


def turns_a_seat(game: EvenMinusOdd) -> int:
    """Return roughly how many turns each seat gets in a long game."""
    return max(1, 60 // game.players + game.chips * (4 if game.reroll else 1))


def _search(game: EvenMinusOdd) -> Tables:
    again, gain = rerolls.find_equilibrium(Positions(game))
    return {"again": again, "gain": np.array(gain)}


def _work(game: EvenMinusOdd) -> float:
    """Return the positions times the chips, or infinity if the positions are too many to list."""
    total = game.players * game.chips
    states = comb(total - 1 + game.players, game.players)
    return states * total if states <= MAX_STATES else np.inf


def _by_turn_order(outcome: Outcome) -> Floats:
    """Return the round's points in turn order, starting with the first roller."""
    players = len(outcome.points)
    seats = (outcome.public["first"] + np.arange(players)[:, None]) % players
    return np.take_along_axis(outcome.points, seats, axis=0)
