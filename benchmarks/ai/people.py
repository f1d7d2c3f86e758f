"""Right guesses and expected wins on recorded games of matching pennies.

The file has the columns person, sitting, round, call, move and opponent_move. An agent takes the
opponent's seat and is shown both recorded moves. Its guess is the move that its mix would beat,
and its expected wins are the chance that its mix gave to the winning move.
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from agents.markov import Markov
from agents.mentalist import Mentalist
from agents.mentalist.people import CUES, Cues
from agents.shannon import Shannon
from arena import BatchAgent, Dealer, Outcome
from arena.arrays import Floats, Ints
from arena.games.evens_and_odds import EvensAndOdds

from .matches import play

OPENING = 50  # rounds, as in a game in the browser
RIDGE = 30.0  # pulls the fitted weights towards 0


class Replay(EvensAndOdds):
    """One sitting, with the person in seat 1. A right guess counts 1, and no guess a half."""

    def __init__(self, sitting: Ints) -> None:
        super().__init__(max_stones=1, calls="assigned")
        self.sitting = sitting
        self.marks = np.zeros((2, len(sitting)))  # the right guesses, and the expected wins

    def play(self, state: Any, dealer: Dealer) -> tuple[Any, Outcome]:
        call, move, opponent_move = self.sitting[dealer.round]
        calls, moves = np.array([[1 - call], [call]]), np.array([[opponent_move], [move]])
        public = {"calls": calls, "playing": state.playing}
        mix = dealer.ask("act", public=public).mixes[:, 0, 0]
        winning = (1 - call - move) % 2
        guess = (1 + np.sign(mix[winning] - mix[1 - winning])) / 2
        self.marks[:, dealer.round] = guess, mix[winning]
        return state, Outcome(moves, (calls == moves.sum() % 2).astype(float), public)


def read(path: Path) -> list[list[Ints]]:
    """For each person, their sittings, each (rounds, 3)."""
    people: dict[str, dict[str, list[list[int]]]] = defaultdict(lambda: defaultdict(list))
    with path.open(newline="", encoding="utf-8") as file:
        for line in sorted(csv.DictReader(file), key=lambda line: int(line["round"])):
            numbers = [int(line[name]) for name in ("call", "move", "opponent_move")]
            people[line["person"]][line["sitting"]].append(numbers)
    return [[np.array(rounds) for rounds in person.values()] for person in people.values()]


def features(sitting: Ints) -> Floats:
    """(rounds, features): what mentalist's model of people sees before each move."""
    cues, seen = Cues(1), []
    for call, move, faced in sitting:
        wins = (np.add.outer(range(2), range(2)) % 2 == call).astype(float)[..., None]
        seen.append(cues.features(wins)[:, 0])
        cues.learn({"move": np.array([move]), "faced": np.array([faced])}, 2 * wins[faced] - 1)
    return np.array(seen, float)


def fit(seen: Floats, moves: Ints) -> Floats:
    """A ridge logistic regression, by Newton's method."""
    # Which move the experiment's people liked better says nothing about stones or another screen.
    used = seen * (np.arange(seen.shape[1]) > 0)
    weights = np.zeros(used.shape[1])
    for _ in range(8):
        chances = 1 / (1 + np.exp(-used @ weights))
        curvature = (used.T * chances * (1 - chances)) @ used + RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, used.T @ (moves - chances) - RIDGE * weights)
    return weights


def mentalist_with(weights: Floats) -> Mentalist:
    agent = Mentalist()
    agent.people = weights.tolist()
    return agent


def totals(person: list[Ints], agent: Callable[[], BatchAgent]) -> Floats:
    """Right guesses and expected wins in all rounds, and then both in the opening."""
    sums = np.zeros(4)
    for sitting in person:
        replay = Replay(sitting)
        play(replay, [agent, Markov], len(sitting), range(1), 0)
        sums += [*replay.marks.sum(axis=1), *replay.marks[:, :OPENING].sum(axis=1)]
    return sums


def share(marks: Floats, moves: Ints) -> str:
    """With a 95% interval that takes people, not moves, as independent."""
    mean = marks.sum() / moves.sum()
    error = (marks - mean * moves).std(ddof=1) / moves.mean() / np.sqrt(len(moves))
    return f"{mean:.1%} ± {1.96 * error:.1%}"


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("csv", type=Path)
    people = read(arguments.parse_args().csv)
    lengths = [[len(sitting) for sitting in person] for person in people]
    counted = np.array([[sum(each), np.minimum(each, OPENING).sum()] for each in lengths]).T
    sittings = [sitting for person in people for sitting in person]
    seen, moves = np.vstack(list(map(features, sittings))), np.vstack(sittings)[:, 1]
    whose, everyone = np.repeat(range(len(people)), counted[0]), range(len(people))
    fitted = [fit(seen[whose != n], moves[whose != n]) for n in everyone]
    contenders: dict[str, list[Callable[[], BatchAgent]]] = {
        "mentalist": [partial(mentalist_with, weights) for weights in fitted],
        "shannon": [Shannon] * len(people),
        "markov": [Markov] * len(people),
    }
    marks = {
        name: np.array(list(map(totals, people, agents))).T for name, agents in contenders.items()
    }
    print(f"{len(moves):,} moves by {len(people)} people, each left out of the fit that meets them")
    titles = ["guesses", "wins", f"guesses in {OPENING}", f"wins in {OPENING}"]
    print(" " * 30 + "".join(f"{title:>16}" for title in titles))
    for name, columns in marks.items():
        cells = map(share, columns, counted.repeat(2, axis=0))
        print(f"{name:30}" + "".join(f"{cell:>16}" for cell in cells))
    print("The weights from all of them:")
    for line in fit(seen, moves).reshape(CUES, -1):
        print("   ", *(f"{weight:.2f}," for weight in line))


if __name__ == "__main__":
    main()
