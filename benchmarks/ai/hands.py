"""The share of 50 rounds that mentalist wins against made-up people with habits in their hands."""

from collections.abc import Callable, Sequence
from functools import partial

from agents.mentalist import Mentalist
from arena import BatchAgent, Game
from arena.arrays import Floats
from arena.games.evens_and_odds import EvensAndOdds
from arena.games.multiples import Multiples
from tests.agents.made_up_people import SET_ASIDE, TUNING, MadeUpPeople

from .matches import mean_of, parser, play

ROUNDS = 50  # as in a game in the browser
GAMES: dict[str, Game] = {
    "caller": EvensAndOdds(),
    "assigned": EvensAndOdds(calls="assigned"),
    "three, 0 to 5": Multiples(players=3),
    "three, 0 to 3": Multiples(players=3, max_stones=3),
}


def percent_won(
    agent: Callable[[], BatchAgent], game: Game, habits: Sequence[str], matches: int, seed: int
) -> Floats:
    """Return the expected wins (habits, matches). A third seat has the next habit in the list."""
    seats = range(game.players - 1)
    people = [partial(MadeUpPeople, [*habits[seat:], *habits[:seat]]) for seat in seats]
    scores = play(game, [agent, *people], ROUNDS, range(len(habits) * matches), seed)
    return 100 * scores.score[0].reshape(matches, len(habits)).T


def main() -> None:
    arguments = parser(__doc__, matches=100)
    arguments.add_argument("--set-aside", action="store_true", help="play the half not tuned on")
    options = arguments.parse_args()
    habits = SET_ASIDE if options.set_aside else TUNING
    won = [
        percent_won(Mentalist, game, habits, options.matches, options.seed)
        for game in GAMES.values()
    ]
    print(" " * 40 + "".join(f"{name:>16}" for name in GAMES))
    for index, habit in enumerate(habits):
        print(f"{habit:40}" + "".join(f"{mean_of(each[index], 1):>16}" for each in won))
    print(f"{'mean':40}" + "".join(f"{mean_of(each, 1):>16}" for each in won))


if __name__ == "__main__":
    main()
