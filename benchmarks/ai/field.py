"""Round robins of all house agents, with their default options."""

from math import comb
from typing import Any

import arena
from arena.entrants.installed import registry

from .matches import parser

ROUNDS = 200
EVENS, MULTIPLES = {"name": "evens-and-odds"}, {"name": "multiples"}
GAMES: list[dict[str, Any]] = [
    EVENS | {"calls": "caller"},
    EVENS | {"calls": "assigned"},
    EVENS | {"players": 4},
    *(MULTIPLES | {"players": n, "max_stones": most} for n in (3, 4, 5) for most in (5, 3, 2)),
    MULTIPLES | {"players": 3, "calls": "chosen"},
    EVENS | {"calls": "assigned", "max_stones": 2, "magic": {}},
    MULTIPLES | {"players": 3, "max_stones": 3, "magic": {}},
]


def main() -> None:
    options = parser(__doc__, matches=100).parse_args()
    house = list(registry("arena.agents"))
    for game in GAMES:
        players = game.get("players", 2)
        seatings = comb(len(house) - 1, players - 1) * players
        config = {
            "seed": options.seed,
            "rounds": ROUNDS,
            "repetitions": max(2, options.matches * (len(house) - 1) // seatings),
            "game": game,
            "agents": [{"use": name} for name in house],
        }
        print(", ".join(f"{key} = {value}" for key, value in game.items()))
        for standing in arena.run(config, jobs=1, quiet=True).standings[:2]:
            print("  {agent:20}{score:.3f} ({low:.3f} to {high:.3f})".format(**standing))


if __name__ == "__main__":
    main()
