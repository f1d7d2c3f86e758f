"""Plays agents of known kinds against the panel of configs/graded.toml."""

import tomllib
from collections import Counter
from pathlib import Path

import arena
from arena.uploads.starter import starter_code

CONFIG = Path(__file__).parents[2] / "configs" / "graded.toml"


class Following(arena.Agent):
    """Replies to the total that has most often followed the others' last `order` totals."""

    def __init__(self, order: int) -> None:
        self.order, self.totals, self.followed = order, [], Counter()

    def act(self, view):
        if view.history:
            last = view.history[-1].moves
            self.totals.append((sum(last) - last[view.seat]) % 3)
            self.followed[tuple(self.totals[-self.order - 1 :])] += 1
        recent = self.totals[-self.order :]
        guess = max(range(3), key=lambda n: (self.followed[*recent, n], self.rng.random()))
        return (view.calls[view.seat] - guess) % 3


def coin(view):
    return {0: 1, 1: 1, 2: 1}


def play(repetitions: int = 10) -> arena.Results:
    exec(starter_code(), starter := {})
    kinds = {"coin": {"use": coin}, "starter": {"use": starter["Starter"]}}
    kinds |= {f"order {n}": {"use": Following, "params": {"order": n}} for n in (1, 2, 3)}
    config = tomllib.loads(CONFIG.read_text("utf-8")) | {"seed": 1, "challengers": [*kinds]}
    config["agents"][:1] = [{"name": name, **entry} for name, entry in kinds.items()]
    return arena.run(config, repetitions=repetitions, quiet=True)
