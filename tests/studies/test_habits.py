"""What a person is told at the end: whether it was luck, and their plainest habit."""

import numpy as np
import pytest
from scipy.stats import binomtest

from arena import Outcome
from arena.studies import habits
from tests.helpers import MULTIPLES, PENNIES, game_of

SIX_HANDS = {"name": "evens-and-odds"}


@pytest.mark.parametrize("wins", range(21))
def test_luck_is_judged_by_the_binomial_test(wins):
    verdict = habits.luck((np.arange(20) < wins) * 1.0, 0.5)
    assert ("within luck" in verdict) == (binomtest(wins, 20).pvalue >= 0.05)


def test_seven_losses_and_a_draw_are_more_than_luck():
    assert "worse than luck" in habits.luck(np.array([0.0] + [-1.0] * 7), 0)
    assert "within luck" in habits.luck(np.array([0.0, 1, -1, -1, 1, -1, 0, -1]), 0)


def test_switching_after_a_loss_is_found():
    random, moves = np.random.default_rng(1), [0]
    won = random.random(80) < 0.5
    for win in won[:-1]:
        moves.append(random.integers(2) if win else 1 - moves[-1])
    losses = (~won[:-1]).sum()
    habit = habits.plainest_habit(game_of(PENNIES), np.array(moves), won, ~won)
    assert str(habit) == f"after a loss you switched in {losses} of {losses} rounds"


def test_never_repeating_a_number_is_found():
    random = np.random.default_rng(1)
    held, won = random.integers(1, 6, size=50).cumsum() % 6, random.random(50) < 0.5
    habit = habits.plainest_habit(game_of(SIX_HANDS), held, won, ~won)
    assert str(habit) == "you never held the same number twice in a row"


def told(table, hands, calls):
    """Seat 0's habit, from the hands and calls of all seats, each (seats, rounds)."""
    game = game_of(table)
    outcomes = [
        Outcome(
            held[:, None],
            (called == held.sum() % game.modulus)[:, None],
            {"calls": called[:, None], "playing": np.ones((len(held), 1), bool)},
        )
        for held, called in zip(np.transpose(hands), np.transpose(calls), strict=True)
    ]
    return habits.habit_of_seat(game, outcomes, 0, ["you", "left", "right"])


@pytest.mark.parametrize(
    "cue", ["made your call right", "opponent had just held", "when your call was"]
)
def test_a_hand_that_follows_the_call_or_the_other_hand_is_found(cue):
    random = np.random.default_rng(1)
    calls, theirs = random.integers(2, size=50), random.integers(6, size=50)
    held = {
        "made your call right": calls + 2 * random.integers(3, size=50),
        "opponent had just held": np.roll(theirs, 1),
        "when your call was": np.where(calls, 4, 1),
    }[cue]
    words = told(SIX_HANDS, [held, theirs], [calls, 1 - calls]).words
    assert cue in words


def test_whoever_is_copied_in_a_crowd_is_named():
    left, right = np.random.default_rng(1).integers(4, size=(2, 30))
    habit = told(MULTIPLES, [np.roll(right, 1), left, right], np.tile([[1], [2], [0]], 30))
    assert str(habit) == "you held what right had just held in 29 of 29 rounds"
    assert habit.by_chance == 7


def test_two_favourites_are_not_taken_for_a_habit_of_repeating():
    random = np.random.default_rng(3)
    shares = [0.02, 0.02, 0.46, 0.46, 0.02, 0.02]
    found = [
        str(habits.plainest_habit(game_of(SIX_HANDS), random.choice(6, 50, p=shares), won, ~won))
        for won in random.random((100, 50)) < 0.5
    ]
    assert sum("your number" in each or "counted" in each for each in found) <= 5


def test_someone_who_goes_by_no_cue_is_seldom_told_of_one():
    random = np.random.default_rng(4)
    draws = [(random.integers(6, size=(2, 50)), random.integers(2, size=50)) for _ in range(200)]
    assert sum(bool(told(SIX_HANDS, hands, [calls, 1 - calls])) for hands, calls in draws) <= 10


@pytest.mark.parametrize(
    ("table", "used"), [(PENNIES, 2), (MULTIPLES, 4), (SIX_HANDS, 6), (SIX_HANDS, 2)]
)
def test_a_random_player_is_seldom_told_of_a_habit(table, used):
    game, random = game_of(table), np.random.default_rng(2)
    told = [
        habits.plainest_habit(game, random.integers(used, size=50), won, ~won)
        for won in random.random((300, 50)) < 0.5
    ]
    assert np.mean([habit is not None for habit in told]) <= 0.05
