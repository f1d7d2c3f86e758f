"""Mentalist's forecasters, each against a plain computation of what it should give."""

from types import SimpleNamespace

import numpy as np
import pytest

from arena_agents.mentalist.choice import Choice, Score
from arena_agents.mentalist.longest_match import LongestMatch
from arena_agents.mentalist.people import Cues, People
from arena_agents.mentalist.tallies import Tallies

ONE_OPPONENT = SimpleNamespace(
    moves=3, faces=3, columns=1, streams={"move": 3, "faced": 3, "both": 9}
)
TELLING = np.ones(1, bool)


def random_rounds(count):
    pairs = np.random.default_rng(1).integers(3, size=(count, 2)).tolist()
    return [{"move": move, "faced": faced, "both": 3 * move + faced} for move, faced in pairs]


def noted(round):
    return {stream: np.array([value]) for stream, value in round.items()}


def after_longest_copy(rounds, stream, limit, window):
    text = "".join(str(round[stream]) for round in rounds)
    for length in range(min(limit, len(text) - 1), 0, -1):
        start = text.rfind(text[-length:], max(0, len(text) - window - length + 1), len(text) - 1)
        if start >= 0:
            return rounds[start + length]
    return rounds[-1]


@pytest.mark.parametrize("window", [1000, 16])
def test_longest_matches_agree_with_a_text_search(window):
    matches, rounds = LongestMatch(ONE_OPPONENT, window, limits=[2]), random_rounds(100)
    matches.learn(noted(rounds[0]), TELLING)
    for seen, round in enumerate(rounds[1:], 2):
        matches.learn(noted(round), TELLING)
        expected = [
            after_longest_copy(rounds[:seen], stream, limit, window)
            for limit in (24, 2)
            for stream in ("move", "faced", "both")
        ]
        for side, marks in zip(("move", "faced"), matches.recall(None), strict=True):
            assert marks[..., 0].argmax(axis=0).tolist() == [r[side] for r in [*expected, round]]


def test_tallies_agree_with_counting_by_hand():
    tallies, rounds = Tallies(ONE_OPPONENT), random_rounds(150)
    for round in rounds:
        tallies.recall(None)
        tallies.learn(noted(round), TELLING)
    padded = [{"move": 0, "faced": 0, "both": 0}] * 10 + rounds

    def counts(stream, lag, fade):
        total = np.zeros(3)
        for now in range(10, len(padded)):
            same = stream is None or padded[now - lag][stream] == padded[-lag][stream]
            total[padded[now]["move"]] += same
            total *= fade
        return total

    lagged = [counts("both", lag, 1) for lag in range(1, 11)]
    by_lags = sum(each / (each.sum() + 1) for each in lagged)
    fading = [counts(stream, 1, 0.98) for stream in (None, "move", "faced", "both")]
    surest = max(fading, key=lambda each: each.max() / each.sum())
    for lean, expected in zip(tallies.recall(None)[0][..., 0].T, (by_lags, surest), strict=True):
        assert np.corrcoef(lean, expected)[0, 1] == pytest.approx(1, abs=1e-4)


def test_a_choice_steps_along_the_slope_of_the_chance_of_the_move_made():
    draw = np.random.default_rng(2)
    choice = Choice([Score("earned", 0.6, 1.0), Score("played", 0.8, -0.5)], options=5, columns=1)
    choice.scores[...] = draw.normal(size=choice.scores.shape)
    options, likings = draw.dirichlet([1] * 3, 5).T[..., None], draw.normal(size=(5, 1))

    def slopes_in(numbers):
        slopes = []
        for number in numbers:
            chances = []
            for change in (0.01, -0.02):
                number += change
                chances.append(choice.mix(options, likings)[0, 0])
            number += 0.01
            slopes.append([(chances[0] - chances[1]) / 0.02])
        return pytest.approx(np.array(slopes), abs=1e-4)

    by_weight, by_liking = slopes_in(choice.weights), slopes_in(likings)
    before, chance = choice.weights.copy(), choice.mix(options, likings)[0]
    signals = {"played": options[0], "earned": np.zeros((5, 1))}
    assert choice.learn(signals, chance, pull=np.ones(1), step=1) == by_liking
    assert choice.weights - before == by_weight


def test_a_streak_starts_again_after_a_loss():
    choice, scores = Choice([Score("played", 0.5, least=0)], options=1, columns=1), []
    for signal in (1, 1, 0, -1, 1):
        choice.mix(np.ones((1, 1, 1)), np.zeros((1, 1)))
        choice.learn({"played": np.full((1, 1), signal)}, np.zeros(1), np.zeros(1), step=0)
        scores.append(choice.scores.item())
    assert scores == [1, 1.5, 0.75, 0, 1]


MATCHING = np.eye(2)[..., None]  # the replies of an opponent who wins by playing the same


def test_cues_are_the_last_moves_and_the_moves_that_would_have_won():
    cues = Cues(1)
    for move, faced in [(0, 0), (1, 0)]:
        cues.features(MATCHING)
        cues.learn(noted({"move": move, "faced": faced}), 2 * MATCHING[faced] - 1)
    matching, differing = (cues.features(r).reshape(5, 5) for r in (MATCHING, 1 - MATCHING))
    assert matching[:, 0].tolist() == [1, 1, -1, -1, -1]
    assert differing[:, 0].tolist() == [1, 1, -1, 1, 1]
    # Repeating was not followed in the second round, and would have won it.
    assert np.sign(matching[1]).tolist() == [1, -1, -1, 1, 1]


def test_trust_in_the_model_of_people_follows_bayes_rule():
    people, mixed = People([0.0] * 25, columns=1), np.array([[0.1], [0.9]])
    assert people.blend(mixed, MATCHING)[1] == pytest.approx(0.9 * 0.5 + 0.1 * 0.9)
    people.learn(noted({"move": 1, "faced": 1}), 2 * MATCHING[1] - 1, TELLING)
    assert people.trust.chance == pytest.approx(0.45 / 0.54, abs=0.01)
