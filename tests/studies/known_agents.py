"""Agents whose strength is known, and measures of how `compare` judges them."""

import random
from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np

import arena
from arena.config.load import Config
from arena.engine.recorders import Scores
from arena.engine.seeds import Match
from arena.matches.play import play_matches
from tests.helpers import PENNIES

EVENS = {"name": "evens-and-odds"}


class Leaning(arena.Agent):
    """Throwing away draws changes its luck, but not how it plays."""

    def __init__(self, skips: int = 0) -> None:
        self.skips = skips

    def act(self, view):
        return int([self.rng.random() for _ in range(self.skips + 1)][-1] < 0.7)


class Counting(arena.Agent):
    """A student's agent: it replies to the commonest total, forgets, and sometimes explores."""

    def __init__(self, explore: float = 0.1, decay: float = 0.95) -> None:
        self.explore, self.decay, self.seen = explore, decay, Counter()

    def act(self, view):
        if view.history:
            last = view.history[-1].moves
            for total in self.seen:
                self.seen[total] *= self.decay
            self.seen[(sum(last) - last[view.seat]) % view.modulus] += 1
        if not self.seen or self.rng.random() < self.explore:
            return self.rng.choice(view.legal)
        return (view.calls[view.seat] - self.seen.most_common(1)[0][0]) % view.modulus


class Scrambled(arena.Agent):
    """Deterministic, and with no pattern that a learner could find."""

    def __init__(self, key: int = 0) -> None:
        self.stream = random.Random(key)

    def call(self, view):
        return self.stream.choice(view.legal)

    def act(self, view):
        seen = sum(view.history[-1].moves) if view.history else 0
        return (self.stream.choice(view.legal) + seen) % len(view.legal)


class Coin(arena.Agent):
    def act(self, view):
        return self.rng.randrange(2)


def false_alarms(runs: int, most: int = 256) -> float:
    """The share of comparisons of two equal agents that say better or worse."""
    field = ["markov", "copycat", "biased", "win-stay-lose-shift"]
    config = {"game": PENNIES, "rounds": 20, "max_repetitions": most, "agents": field}
    compare = partial(arena.compare, Leaning, config=config, within=1e-6, jobs=1, quiet=True)
    found = [compare(param={"skips": [0, 1]}, seed=seed).candidates[0] for seed in range(runs)]
    return sum(each["verdict"] in ("better", "worse") for each in found) / runs


def saving(config, use, key: str, values: tuple, repetitions: int = 16) -> float:
    """How many times fewer matches give an equally narrow interval, with shared luck."""
    checked = Config(config)
    field = {each.name: each for each in checked.entrants(trust=True)}
    players, names = checked.rules.game.players, sorted(field)
    tables = [[*np.roll(names, -start)[: players - 1].tolist()] for start in range(len(names))]
    matches = [Match(("it", *table), n) for table in tables for n in range(repetitions)]

    def scores(value, shares_luck: bool, in_step: bool) -> np.ndarray:
        version = replace(
            checked.agent(use, params={key: value}), name="it", shares_luck=shares_luck
        )
        setup = replace(
            checked.seeded([]).prepared_for([version, *field.values()]), in_step=in_step
        )
        found = Scores(players, len(matches), setup.rounds)
        play_matches(setup, field | {"it": version}, matches, [found])
        return found.score[0].reshape(len(tables), -1)

    paired = scores(values[0], True, True) - scores(values[1], True, True)
    unpaired = scores(values[0], True, False) - scores(values[1], False, False)
    return float(unpaired.var(axis=1).sum() / paired.var(axis=1).sum())
