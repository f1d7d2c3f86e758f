"""No seat gains against `nash` by an exact best reply, in settings drawn at random."""

import random

import numpy as np
import pytest

import arena
from tests.solvers.plain_reply import Stones, dice_shares

EVENS, MULTIPLES = {"name": "evens-and-odds"}, {"name": "multiples"}
REROLL = {"name": "even-minus-odd", "reroll": True}
FORMS = {
    "duel": (EVENS, 2),
    "duel-assigned": (EVENS | {"calls": "assigned"}, 2),
    "duel-one-caller": (EVENS | {"caller": 1}, 2),
    "duel-chosen": (MULTIPLES | {"players": 2, "calls": "chosen"}, 2),
    "elimination": (EVENS | {"players": 3}, 1),
    "elimination-ordered": (EVENS | {"players": 3, "calls": "ordered", "order": [1, 2, 0]}, 1),
    "points": (EVENS | {"players": 3, "scoring": "points"}, 1),
    "multiples": (MULTIPLES, 2),
    "short": (MULTIPLES, 1),
    "short-chosen": (MULTIPLES | {"calls": "chosen"}, 1),
    "short-four": (MULTIPLES | {"players": 4}, 1),
}


def drawn(form, seed, most_mana=2, longest=2):
    """A small game of that form with magic, and its noise."""
    luck, (table, stones) = random.Random(f"{form} {seed}"), FORMS[form]
    players = table.get("players", 3 if table["name"] == "multiples" else 2)
    most_mana = most_mana + 1 if players == 2 else most_mana - (players == 4)
    magic = {
        "mana": [luck.randint(0, most_mana) for _ in range(players - 1)] + [most_mana],
        "refill": luck.randint(2, longest),
        "spells": [luck.choice(["plant", "merge"]), luck.choice(["tamper", "split", "illusion"])],
    }
    magic["costs"] = {magic["spells"][1]: min(most_mana, luck.randint(1, 2))}
    return table | {"max_stones": stones, "magic": magic}, luck.choice([0.0, 0.1, 0.3])


def assert_equilibrium(table, noise=0.0):
    checker = Stones(table, noise)
    solution = checker.policy.solution(200)
    gain, values = checker.gain_and_values()
    assert solution.exact and gain < 1e-6
    assert solution.values == pytest.approx(values, abs=1e-6)


@pytest.mark.parametrize("form", FORMS)
def test_magic(form):
    assert_equilibrium(*drawn(form, 0, most_mana=1 if "elimination" in form else 2))


@pytest.mark.parametrize(
    ("table", "noise"),
    [
        (EVENS | {"max_stones": 2}, 0.1),
        (EVENS | {"max_stones": 2}, 0.9),
        (EVENS | {"max_stones": 2, "caller": 0}, 0.9),
        (EVENS | {"max_stones": 2, "players": 3}, 0.5),
        (EVENS | {"max_stones": 2, "players": 3, "scoring": "points"}, 0.9),
        (EVENS | {"max_stones": 1, "players": 4, "calls": "ordered", "order": [2, 0, 3, 1]}, 0),
        (MULTIPLES | {"max_stones": 3}, 0.2),
        (MULTIPLES | {"max_stones": 3}, 0.8),
        (MULTIPLES | {"max_stones": 1, "players": 4, "calls": "chosen"}, 0.1),
        (MULTIPLES | {"max_stones": 2, "players": 5}, 0.1),
    ],
)
def test_stones_without_magic(table, noise):
    assert_equilibrium(table, noise)


def test_planting_in_turn():
    magic = {"mana": [2, 1, 2, 1], "refill": 2, "spells": ["plant", "merge"]}
    assert_equilibrium(MULTIPLES | {"players": 4, "max_stones": 1, "magic": magic})


@pytest.mark.parametrize("seed", range(6))
def test_rerolls(seed):
    luck = random.Random(seed)
    table = REROLL | {"players": 2 + seed % 3, "chips": luck.randint(1, 3)}
    table |= {"wins": ["most", "fewest"][seed % 2]}
    table |= {"dice": luck.choice(["even-minus-odd", "white-minus-black"])}
    noise = luck.choice([0.0, 0.2])
    followed, best = dice_shares(table, noise)
    assert (best - followed).max() < 1e-9
    assert arena.solve({"game": table, "noise": noise})["values"] == pytest.approx(followed)


@pytest.mark.parametrize("seed", range(6))
def test_matrices_under_noise(seed):
    luck, noise = np.random.default_rng(seed), 0.05 + seed / 10
    first, second = luck.integers(-4, 5, (2, 2 + seed % 2, 3))
    second = -first if seed < 3 else second
    table = {"name": "matrix", "payoffs": first.tolist(), "column_payoffs": second.tolist()}
    solution = arena.solve({"game": table, "noise": noise})
    row, column = ((1 - noise) * np.array(mix) + noise / len(mix) for mix in solution["strategies"])
    for seat, (own, earned) in enumerate([(row, first @ column), (column, row @ second)]):
        assert (1 - noise) * earned.max() + noise * earned.mean() - own @ earned < 1e-6
        assert solution["values"][seat] == pytest.approx(own @ earned)
