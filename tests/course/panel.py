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


class KnowsCycles(arena.Agent):
    """Knows seven fixed opponents by heart, and takes each seat for the one that fits best."""

    CYCLES = ((0, 1, 2, 3), (0, 1, 2), (2, 1, 0), (0, 2, 1, 1, 2, 0), (1,))

    def __init__(self) -> None:
        self.hits, self.seen, self.said = (
            [[0] * 7 for _ in range(3)],
            [[0] * 3 for _ in range(3)],
            {},
        )

    def act(self, view):
        total = 0
        for seat in {0, 1, 2} - {view.seat}:
            hits, seen, stay = self.hits[seat], self.seen[seat], 0
            if view.history:
                last = view.history[-1]
                move = last.moves[seat]
                for number, said in enumerate(self.said[seat]):
                    hits[number] += said % 3 == move % 3
                seen[(sum(last.moves) - move) % 3] += 1
                stay = move if last.points[seat] else (move + 1) % 4
            reply = (view.calls[seat] - seen.index(max(seen))) % 3
            self.said[seat] = [each[view.round % len(each)] for each in self.CYCLES] + [stay, reply]
            total += self.said[seat][hits.index(max(hits))]
        return (view.calls[view.seat] - total) % 3


class Repeating(arena.Agent):
    """Replies to the others' total of `lag` rounds ago."""

    def __init__(self, lag: int) -> None:
        self.lag = lag

    def act(self, view):
        moves = view.history[-self.lag].moves if view.round >= self.lag else (0, 0, 0)
        return (view.calls[view.seat] - sum(moves) + moves[view.seat]) % 3


def coin(view):
    return {0: 1, 1: 1, 2: 1}


def known_kinds() -> dict[str, dict]:
    exec(starter_code(), starter := {})
    kinds = {"coin": {"use": coin}, "starter": {"use": starter["Starter"]}}
    kinds |= {"knows cycles": {"use": KnowsCycles}}
    kinds |= {"lag 12": {"use": Repeating, "params": {"lag": 12}}}
    return kinds | {f"order {n}": {"use": Following, "params": {"order": n}} for n in (1, 2, 3)}


def play(kinds: dict[str, dict], **settings) -> arena.Results:
    config = tomllib.loads(CONFIG.read_text("utf-8")) | {"seed": 1, "challengers": [*kinds]}
    config["agents"][:1] = [{"name": name, **entry} for name, entry in kinds.items()]
    return arena.run(config | settings, jobs=1, quiet=True)
