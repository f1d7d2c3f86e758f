"""Round robins of all house agents, joined by selector bots."""

from math import comb
from typing import Any

import arena
from arena.hosting.installed import registry
from tests.agents.selector_bots.kinds import SET_ASIDE, TUNING

from .matches import parser

SELECTORS = 4  # the first kinds of their half
ROUNDS = 200
EVENS, MULTIPLES = {"name": "evens-and-odds"}, {"name": "multiples"}
MAGIC: dict[str, Any] = MULTIPLES | {"players": 3, "max_stones": 3, "magic": {}}
GAMES: list[dict[str, Any]] = [
    EVENS | {"calls": "caller"},
    EVENS | {"calls": "assigned"},
    EVENS | {"players": 4},
    *(MULTIPLES | {"players": n, "max_stones": most} for n in (3, 4) for most in (5, 3)),
    MULTIPLES | {"players": 3, "calls": "chosen"},
    EVENS | {"calls": "assigned", "max_stones": 2, "magic": {}},
    MAGIC,
]


def field(set_aside: bool) -> list[dict[str, Any]]:
    kinds = list(SET_ASIDE if set_aside else TUNING)[:SELECTORS]
    bots = "tests.agents.selector_bots.bots:Selectors"
    return [
        *({"use": name} for name in registry("arena.agents") if name != "pattern"),
        *({"use": bots, "name": kind, "params": {"kinds": [kind]}} for kind in kinds),
    ]


def main() -> None:
    arguments = parser(__doc__, matches=150)
    arguments.add_argument("--set-aside", action="store_true", help="seat unseen selector bots")
    options = arguments.parse_args()
    agents = field(options.set_aside)
    for game in GAMES:
        players = game.get("players", 2)
        seatings = comb(len(agents) - 1, players - 1) * players
        config = {
            "seed": options.seed,
            "rounds": ROUNDS,
            "repetitions": max(2, options.matches * (len(agents) - 1) // seatings),
            "game": game,
            "agents": agents,
        }
        print(", ".join(f"{key} = {value}" for key, value in game.items()))
        for standing in arena.run(config, jobs=1, quiet=True).standings[:3]:
            line = "  {agent:20}{score:.4f} ({low:.4f} to {high:.4f})".format(**standing)
            print(line, flush=True)


if __name__ == "__main__":
    main()
