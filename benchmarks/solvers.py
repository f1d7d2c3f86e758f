"""How long the solvers take, and whether a best reply that is written apart from them agrees.

python -m benchmarks.solvers time    # the CPU seconds of each game, with no solution kept
python -m benchmarks.solvers check   # the gain of that best reply, in settings drawn at random
python -m benchmarks.solvers gains   # what `arena exploit --alone` finds against simpler play
"""

import sys
import time
from typing import Any

import numpy as np

import arena
from agents.nash import Nash
from arena import BatchAgent, BatchView
from arena.arrays import Array
from arena.config.load import Config
from arena.solvers.solving import solving_of
from tests.solvers.plain_reply import Stones
from tests.solvers.test_best_replies import FORMS, drawn

EVENS: dict[str, Any] = {"name": "evens-and-odds"}
MULTIPLES: dict[str, Any] = {"name": "multiples"}
REROLL: dict[str, Any] = {"name": "even-minus-odd", "reroll": True}
MORRA = {"name": "matrix", "payoffs": [[-2, 3], [3, -4]]}
TIMED = {
    "Multiples for 12, 1 stone": MULTIPLES | {"players": 12, "max_stones": 1},
    "the default duel": EVENS | {"magic": {}},
    "the duel at mana 15": EVENS | {"magic": {"mana": 15}},
    "the duel with 20 stones": EVENS | {"max_stones": 20, "magic": {}},
    "the duel with a refill of 50": EVENS | {"magic": {"refill": 50}},
    "elimination with magic for 3": EVENS | {"players": 3, "magic": {}},
    "elimination with magic for 4": EVENS | {"players": 4, "magic": {}},
    "Multiples with magic for 3, 1 stone": MULTIPLES | {"max_stones": 1, "magic": {}},
    "rerolls for 4": REROLL | {"players": 4},
    "rerolls for 4, fewest": REROLL | {"players": 4, "wins": "fewest"},
}


def timed() -> None:
    import scipy.optimize  # noqa: F401 - so that no game pays for the import

    def fresh(table: dict[str, Any]) -> arena.Game:
        game = Config({"game": table}).rules.game
        solving_of(game).key, solving_of(game).quiet = "", True
        return game

    for name, table in TIMED.items():
        start = time.process_time()
        policy = arena.equilibrium(fresh(table))
        seconds, gain = time.process_time() - start, policy.solution(200).exploitability
        print(f"{name}: {seconds:.1f} s, gain {gain}", flush=True)
    start = time.process_time()
    ensured = arena.equilibrium(fresh(MULTIPLES | {"magic": {}})).guarantee().ensured()
    print(
        f"what a seat ensures in Multiples with magic: {time.process_time() - start:.1f} s", ensured
    )


def check() -> None:
    for seed in range(1, 4):
        for form in FORMS:
            table, noise = drawn(form, seed, most_mana=3, longest=3)
            checker = Stones(table, noise)
            gain, exact = checker.gain_and_values()[0], checker.policy.exact
            print(
                f"{form}, {table['magic']}, noise {noise}: gain {gain:.1e}, exact {exact}",
                flush=True,
            )


class Simple(Nash):
    """Plays as `nash` would in a `simpler` game, with no noise. It casts only if that has magic."""

    def __init__(self, simpler: dict[str, Any]) -> None:
        self.policy = arena.equilibrium(Config({"game": simpler}).rules.game)

    def start(self, view: BatchView) -> None:
        """Keep the simpler game's policy."""


class ByChips(BatchAgent):
    """Throws again if that would, on average, suit it better in chips."""

    def start(self, view: BatchView) -> None:
        game: Any = view.game
        self.rolls, self.counts = np.unique(game.values, return_counts=True)

    def act(self, view: BatchView) -> Array:
        game: Any = view.game
        low, high = -view.own(view.chips), view.centre
        mean = np.clip(self.rolls, low[:, None], high[:, None]) @ self.counts / self.counts.sum()
        taken = np.clip(view.roll, low, high)
        return np.asarray(taken < mean if game.wins == "most" else taken > mean)


def gains() -> None:
    magic = [
        EVENS | {"players": 3, "magic": {}},
        EVENS | {"players": 4, "magic": {}},
        *(
            MULTIPLES | {"players": n, "max_stones": s, "magic": {}}
            for n, s in ((4, 1), (4, 2), (3, 1))
        ),
        EVENS | {"magic": {"mana": 12}},
        EVENS | {"magic": {"refill": 31}},
        EVENS | {"max_stones": 20, "magic": {}},
    ]
    noisy = [MORRA, EVENS | {"max_stones": 2}]
    noisy += [EVENS | {"calls": "assigned", "max_stones": 2, "magic": {}}]
    dice = [
        REROLL | more for more in ({"players": 3}, {"players": 3, "wins": "fewest"}, {"players": 4})
    ]
    cases: list[tuple[Any, dict[str, Any], float]] = [(ByChips, table, 0) for table in dice]
    cases += [({"use": Simple, "params": {"simpler": t}}, t, 0.1) for t in noisy]
    cases += [({"use": Simple, "params": {"simpler": t | {"magic": False}}}, t, 0) for t in magic]
    for agent, table, noise in cases:
        found = arena.exploit(
            agent, {"game": table, "noise": noise}, alone=True, seed=1, quiet=True
        )
        interval = f"{found.gain_low:.3f} to {found.gain_high:.3f}"
        print(
            f"{table}, noise {noise}: {found.gain:.3f} ({interval}) by {found.method}", flush=True
        )


if __name__ == "__main__":
    {"time": timed, "check": check, "gains": gains}[sys.argv[1]]()
