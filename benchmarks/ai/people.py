"""Next-move accuracy on recorded games of matching pennies.

The file has the columns person, sitting, round, call, move and opponent_move. An agent takes the
opponent's seat and is shown both recorded moves. Its guess is the move that its mix would beat.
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
from agents.shannon import Shannon
from arena import BatchAgent, Dealer, Outcome
from arena.arrays import Floats, Ints
from arena.games.evens_and_odds import EvensAndOdds

from .matches import play


class Replay(EvensAndOdds):
    """One sitting, with the person in seat 1. A right guess counts 1, and no guess a half."""

    def __init__(self, sitting: Ints) -> None:
        super().__init__(max_stones=1, calls="assigned")
        self.sitting = sitting

    def play(self, state: Any, dealer: Dealer) -> tuple[Any, Outcome]:
        call, move, opponent_move = self.sitting[dealer.round]
        calls, moves = np.array([[1 - call], [call]]), np.array([[opponent_move], [move]])
        public = {"calls": calls, "playing": state.playing}
        mix = dealer.ask("act", public=public).mixes[:, 0, 0]
        winning = (1 - call - move) % 2
        right = np.full((2, 1), (1 + np.sign(mix[winning] - mix[1 - winning])) / 2)
        return state, Outcome(moves, (calls == moves.sum() % 2).astype(float), public, right)


def read(path: Path) -> list[list[Ints]]:
    """For each person, their sittings, each (rounds, 3)."""
    people: dict[str, dict[str, list[list[int]]]] = defaultdict(lambda: defaultdict(list))
    with path.open(newline="", encoding="utf-8") as file:
        for line in sorted(csv.DictReader(file), key=lambda line: int(line["round"])):
            numbers = [int(line[name]) for name in ("call", "move", "opponent_move")]
            people[line["person"]][line["sitting"]].append(numbers)
    return [[np.array(rounds) for rounds in person.values()] for person in people.values()]


def fit(people: list[list[Ints]]) -> list[float]:
    """How often these people repeated a move, in each of the situations of mentalist's prior."""
    counts = np.ones((8, 2))
    for call, move, opponent_move in (sitting.T for person in people for sitting in person):
        won, changed = (move + opponent_move) % 2 == call, np.diff(move) % 2
        np.add.at(counts, (4 * won[:-2] + 2 * changed[:-1] + won[1:-1], changed[1:]), 1)
    return list(counts[:, 0] / counts.sum(axis=1))


def right_guesses(person: list[Ints], agent: Callable[[], BatchAgent]) -> float:
    return sum(
        len(sitting) * play(Replay(sitting), [agent, Markov], len(sitting), range(1), 0).score[0, 0]
        for sitting in person
    )


def accuracy(right: Floats, moves: Ints) -> str:
    """With a 95% interval that takes people, not moves, as independent."""
    share = right.sum() / moves.sum()
    error = (right - share * moves).std(ddof=1) / moves.mean() / np.sqrt(len(moves))
    return f"{share:.1%} ± {1.96 * error:.1%}"


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("csv", type=Path)
    people = read(arguments.parse_args().csv)
    moves = np.array([sum(map(len, person)) for person in people])
    priors = [fit(people[:n] + people[n + 1 :]) for n in range(len(people))]
    contenders: dict[str, list[Callable[[], BatchAgent]]] = {
        "mentalist, prior from the other people": [partial(Mentalist, prior=p) for p in priors],
        "mentalist, no prior": [partial(Mentalist, prior=[0.5] * 8)] * len(people),
        "shannon": [Shannon] * len(people),
        "markov": [Markov] * len(people),
    }
    print(f"{moves.sum():,} moves by {len(people)} people")
    for name, agents in contenders.items():
        right = np.array(list(map(right_guesses, people, agents)))
        print(f"{name:40}{accuracy(right, moves)}")
    print("The prior from all of them:", ", ".join(f"{chance:.2f}" for chance in fit(people)))


if __name__ == "__main__":
    main()
