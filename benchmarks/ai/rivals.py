"""Rock-paper-scissors against strong bots: generated selectors, or public contest bots.

With no folder, it plays one half of the selector bots.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from agents.mentalist import Mentalist
from arena.arrays import Floats
from tests.agents.selector_bots.bots import Selectors
from tests.agents.selector_bots.kinds import ROTATING_SET_ASIDE, ROTATING_TUNING, SET_ASIDE, TUNING

from .contest_bots import contest_bots
from .matches import Maker, mean_of, parser, play
from .roshambo import RULES, THROWS

TUNING_FILES = [
    "dllu1.py",
    "IOU2.py",
    "centrifugal_bumblepuppy_v4.py",
    "testing_please_ignore.py",
]


def expected_wins(agent: Maker, bots: Maker, count: int, matches: int, seed: int) -> Floats:
    """(bots, matches): expected wins less losses, against `count` bots that take rows in turn."""
    scores = play(RULES, [agent, bots], THROWS, range(count * matches), seed)
    return scores.score[0].reshape(matches, count).T * THROWS


def print_wins(names: Sequence[str], bots: Maker, matches: int, seed: int) -> None:
    wins = expected_wins(Mentalist, bots, len(names), matches, seed)
    for name, against_one in zip(names, wins, strict=True):
        print(f"{name:32}{mean_of(against_one, 1):>16}")
    print(f"{'mean':32}{mean_of(wins, 1):>16}")


def main() -> None:
    arguments = parser(__doc__, matches=30)
    arguments.add_argument("--set-aside", action="store_true", help="play the half not tuned on")
    arguments.add_argument("--rotating", action="store_true", help="play the kinds that rotate")
    arguments.add_argument("folder", type=Path, nargs="?", help="of contest bots")
    arguments.add_argument("files", nargs="*", default=TUNING_FILES, help="in that folder")
    options = arguments.parse_args()
    if options.folder:
        names = options.files
        bots: Maker = contest_bots([options.folder / name for name in names], options.seed)
    else:
        halves = (ROTATING_TUNING, ROTATING_SET_ASIDE) if options.rotating else (TUNING, SET_ASIDE)
        names = list(halves[options.set_aside])
        bots = partial(Selectors, names)
    print_wins(names, bots, options.matches, options.seed)


if __name__ == "__main__":
    main()
