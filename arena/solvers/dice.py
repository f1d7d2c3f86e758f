"""Even Minus Odd: exact odds from its Markov chain, and perfect rerolls for two."""

from dataclasses import replace
from math import comb

import numpy as np

from arena.arrays import Array, Bools, Floats, Ints
from arena.games.dice import EvenMinusOdd
from arena.games.game import Outcome
from arena.solvers.policy import FALL_BACK, Policy, Solution
from arena.solvers.registry import register_solver
from arena.view import BatchView

MAX_STATES = 300_000
MAX_WORK = 15_000_000  # states * chips in all: the turns to follow grow with the chips
MAX_REROLL_CHIPS = {"most": 50, "fewest": 20}


class DicePolicy(Policy):
    """A policy that throws again if another throw would, on average, suit it better in chips."""

    game: EvenMinusOdd

    def __init__(self, game: EvenMinusOdd) -> None:
        super().__init__(game)
        values, chances = _rolls(game)
        self._reach = np.abs(values).max()  # more chips than this make no difference to one roll
        chips, centre, _ = np.ogrid[: self._reach + 1, : self._reach + 1, :1]
        self._mean = np.clip(values, -chips, centre) @ chances

    def act(self, view: BatchView) -> Array:
        chips, centre = np.minimum([view.own(view.chips), view.centre], self._reach)
        mean = self._mean[chips, centre]
        taken = np.clip(view.roll, -chips, centre)
        return np.asarray(taken < mean if self.game.wins == "most" else taken > mean)

    def solution(self, rounds: int) -> Solution:
        game = self.game
        total = game.players * game.chips
        states = comb(total - 1 + game.players, game.players)
        if not game.reroll and states <= MAX_STATES and states * total <= MAX_WORK:
            return odds(game)
        if game.reroll:
            better = "more" if game.wins == "most" else "fewer"
            note = FALL_BACK + f"reroll if that brings {better} chips on average."
        else:
            note = "The game is pure chance, but it has too many positions to count."
        turns = 60 + total * (4 if game.reroll else 1)
        solution = self.estimate(rounds, note, _by_turn_order, max(1, turns // game.players))
        return replace(solution, places=_places(game))


class PerfectRerolls(DicePolicy):
    """A policy for two that throws again exactly when that raises its share of the win."""

    def __init__(self, game: EvenMinusOdd) -> None:
        super().__init__(game)
        self.share, self.rerolls = best_rerolls(game)
        self._lowest_roll = game.values.min()

    def act(self, view: BatchView) -> Array:
        mine = view.own(view.chips)
        theirs = view.chips.sum(axis=1) - mine
        return np.asarray(self.rerolls[mine, theirs, view.roll - self._lowest_roll])

    def solution(self, rounds: int) -> Solution:
        first = best_rerolls(self.game, against=self.rerolls)[0][0, 0] - self.share[0, 0]
        rolls = _rolls(self.game)[0][self.rerolls[0, 0]]
        opening = ", ".join(map(str, rolls)) or "none"
        if len(rolls) > 2 and np.ptp(rolls) == len(rolls) - 1:
            opening = f"{rolls[0]} to {rolls[-1]}"
        return replace(
            odds(self.game, self.rerolls),
            exploitability=max(0.0, float(first)),
            notes=[f"Both reroll perfectly. The opening rolls to throw again: {opening}."],
        )


@register_solver(EvenMinusOdd)
def solve(game: EvenMinusOdd) -> Policy:
    small = game.players == 2 and game.chips <= MAX_REROLL_CHIPS[game.wins]
    return PerfectRerolls(game) if game.reroll and small else DicePolicy(game)


def odds(game: EvenMinusOdd, rerolls: Bools | None = None) -> Solution:
    """Compute exact odds by running the chain from the opening until every game has ended.

    A state lists the chips in turn order from the player about to roll, so it needs no turn.
    """
    from scipy.sparse import csr_array

    players, total = game.players, game.players * game.chips
    chips = _positions(players, total)  # (players, states), in lexical order
    states = chips.shape[1]
    values, chances = _rolls(game)
    chance = np.broadcast_to(chances, (states, len(values)))
    if rerolls is not None:
        again = rerolls[*chips]
        chance = chance * (~again + (chance * again).sum(axis=1, keepdims=True))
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
        places=_places(game),
        notes=["The game is pure chance: there is nothing to decide."],
    )


def best_rerolls(game: EvenMinusOdd, against: Bools | None = None) -> tuple[Floats, Bools]:
    """Solve rerolls for two by value iteration, indexed by the roller's chips, then the other's.

    Returns the roller's share of the win, and for each roll whether to throw again.
    The other player rerolls perfectly too, or as `against` says.
    """
    total = 2 * game.chips
    values, chances = _rolls(game)
    mine, theirs, _ = np.indices((total + 1, total + 1, len(values)))
    after = np.clip(mine + values, 0, total - theirs)
    ends, final = after + theirs == total, game.shares(np.stack([after, theirs]))[0]
    own = other = np.full((total + 1, total + 1), 0.5)
    for _turn in range(game.max_turns):
        kept = np.where(ends, final, 1 - other[theirs, after])
        thrown = (kept @ chances)[..., None]
        before, own = own, np.maximum(kept, thrown) @ chances
        if against is None:
            other = own
        else:
            fixed = np.where(ends, final, 1 - own[theirs, after])
            other = np.where(against, (fixed @ chances)[..., None], fixed) @ chances
        if np.abs(own - before).max() < 1e-14:
            break
    return own, thrown > kept + 1e-12


def _rolls(game: EvenMinusOdd) -> tuple[Ints, Floats]:
    """Return every value of a roll from the lowest to the highest, and its chance."""
    lowest = game.values.min()
    counts = np.bincount(game.values - lowest)
    return lowest + np.arange(len(counts)), counts / counts.sum()


def _positions(players: int, total: int) -> Ints:
    """List every way to hold fewer than `total` chips between the players."""
    chips = np.zeros((0, 1), np.int64)
    for _ in range(players):
        parent, own = np.nonzero(chips.sum(axis=0)[:, None] + np.arange(total) < total)
        chips = np.vstack([chips[:, parent], own])
    return chips


def _by_turn_order(outcome: Outcome) -> Floats:
    """Return the round's points in turn order, starting with the first roller."""
    players = len(outcome.points)
    seats = (outcome.public["first"] + np.arange(players)[:, None]) % players
    return np.take_along_axis(outcome.points, seats, axis=0)


def _places(game: EvenMinusOdd) -> list[str]:
    """Name the places in turn order: "roller 1", "roller 2" and so on."""
    return [f"roller {place + 1}" for place in range(game.players)]
