"""One [game] table for each form of each game. The conformance suites run over all of them."""

from tests.helpers import ROOT

EVENS, MULTIPLES = {"name": "evens-and-odds", "max_stones": 2}, {"name": "multiples"}
FEW_SPELLS = {"mana": [2, 1], "refill": 3, "spells": ["plant", "split", "merge"]}

STONES = {
    "caller": EVENS,
    "assigned": EVENS | {"calls": "assigned"},
    "simultaneous-elimination": EVENS | {"players": 4},
    "simultaneous-points": EVENS | {"players": 3, "scoring": "points"},
    "ordered-elimination": EVENS | {"players": 4, "calls": "ordered", "order": [2, 0, 3, 1]},
    "ordered-points": EVENS | {"players": 3, "calls": "ordered", "scoring": "points"},
    "multiples": MULTIPLES | {"players": 3, "max_stones": 9},
    "multiples-chosen": MULTIPLES | {"players": 4, "max_stones": 1, "calls": "chosen"},
    "duel": EVENS | {"magic": FEW_SPELLS},
    "duel-chosen": MULTIPLES | {"players": 2, "calls": "chosen", "magic": FEW_SPELLS},
    "magic-elimination": EVENS
    | {"players": 4, "magic": {"mana": [3, 1, 2, 1], "refill": 2, "costs": {"illusion": 1}}},
    "magic-multiples": MULTIPLES | {"players": 3, "max_stones": 3, "magic": {"refill": 2}},
}
DICE = {
    "dice": {"name": "even-minus-odd", "players": 3},
    "reroll": {"name": "even-minus-odd", "chips": 4, "reroll": True},
    "reroll-fewest": {"name": "even-minus-odd", "players": 3, "chips": 3, "reroll": True}
    | {"dice": "white-minus-black", "wins": "fewest"},
}
OTHERS = {
    "morra": {"name": "matrix", "payoffs": [[-2, 3], [3, -4]]},
    "oblong": {"name": "matrix", "payoffs": [[1, 0, 2], [0, 3, 1]]}
    | {"column_payoffs": [[0, 2, 1], [3, 0, 1]]},
    "own-game": {"name": str(ROOT / "configs" / "lowest_unique.py")},
}
FORMS = STONES | DICE | OTHERS
