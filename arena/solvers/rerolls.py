"""Shares of the win in Even Minus Odd with rerolls, by sweeps over all positions.

A position lists the chips in turn order from the player about to roll. Positions in which the
others hold the same chips form a *group*. A roll leads from any of them to one of the group's
*rows*, which differ only in the roller's chips. A *table* has every row's shares, by place in the
turn order, with the roller at place 0. A *decision* is a position and a row that a roll led to.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from arena.arrays import Array, Bools, Floats, Ints
from arena.games.dice import EvenMinusOdd
from arena.solvers.dice_odds import list_positions, rolls
from arena.solvers.solving import solving_of

MAX_SWEEPS, MIXING_SWEEPS = 1000, 40
TIE = 1e-12
SURE = 255  # a chance of 1, in the byte that holds a decision


class Level(NamedTuple):
    """The groups whose others hold the same total, which leaves the roller `room` chips to win."""

    groups: slice
    room: int
    moves: Floats  # (room, room + 1): the chance that one throw leads from these chips to those
    target: tuple[Ints, Ints]  # each (groups, room): where each position stands in the table
    decisions: slice

    def part_of(self, by_decision: Array) -> Array:
        """Return this level's part of a list of all decisions, as (groups, room, room + 1)."""
        return by_decision[self.decisions].reshape(-1, *self.moves.shape)


Rule = Callable[[Level, Floats], Floats]
"""From a level's rows (groups, room + 1, places), its positions' shares (groups, room, places)."""


class Positions:
    """All positions of one game, and sweeps over them."""

    def __init__(self, game: EvenMinusOdd) -> None:
        self.game, self.total = game, game.players * game.chips
        others = list_positions(game.players - 1, self.total)
        self.others = others[:, others.sum(axis=0).argsort(kind="stable")]
        """(players - 1, groups): the chips of those who roll next."""
        self._digits = self.total ** np.arange(game.players - 1)
        codes = self._digits @ self.others
        self._order = codes.argsort()
        self._codes = codes[self._order]
        self._room = self.total - self.others.sum(axis=0)
        self._starts = np.r_[0, (self._room * (self._room + 1)).cumsum()]
        self.decisions = int(self._starts[-1])

    def decision(self, chips: Ints, roll: Ints) -> Ints:
        """Number the decisions for `chips` (players, ...), the roller's first, and `roll`."""
        group = self._group(chips[1:])
        room = self._room[group]
        own = np.minimum(chips[0], room - 1)  # a game that is over may be among the rows
        return np.asarray(self._starts[group] + own * (room + 1) + np.clip(own + roll, 0, room))

    def _group(self, others: Ints) -> Ints:
        place = np.searchsorted(self._codes, np.tensordot(self._digits, others, 1))
        return np.asarray(self._order[place.clip(max=len(self._order) - 1)])

    def levels(self) -> Iterator[Level]:
        """Yield the levels, those nearest the end first."""
        values, chances = rolls(self.game)
        starts = np.searchsorted(self.others.sum(axis=0), np.arange(self.total + 1))
        for held in reversed(range(self.total)):
            groups, room = slice(starts[held], starts[held + 1]), self.total - held
            own, moves = np.arange(room), np.zeros((room, room + 1))
            np.add.at(moves, (own[:, None], np.clip(own[:, None] + values, 0, room)), chances)
            chips = np.stack(np.broadcast_arrays(own, *self.others[:, groups, None]))
            decisions = slice(self._starts[groups.start], self._starts[groups.stop])
            yield Level(groups, room, moves, (self._group(chips[:-1]), chips[-1]), decisions)

    def first_table(self) -> Floats:
        """Return a table that is right where the game has ended, and even elsewhere."""
        players = self.game.players
        table = np.full((len(self._room), self.total + 1, players), 1 / players)
        ended = self.game.shares(np.vstack([self._room, self.others]))
        table[np.arange(len(table)), self._room] = ended.T
        return table

    def sweeps(self, rule: Rule, table: Floats) -> Iterator[float]:
        """Update `table` by the rule again and again, and yield each sweep's largest change."""
        levels, noise = [*self.levels()], solving_of(self.game).noise
        rotated = np.arange(-1, self.game.players - 1)  # the last roller goes first in a row
        for _ in range(MAX_SWEEPS):
            change = 0.0
            for level in levels:
                rows = table[level.groups, : level.room + 1]
                shares = rule(level, rows)
                if noise:  # to decide by a coin is worth just what one throw is
                    shares = (1 - noise) * shares + noise * (level.moves @ rows)
                shares = shares[..., rotated]
                change = max(change, np.abs(table[level.target] - shares).max())
                table[level.target] = shares
            yield change

    def settled(self, rule: Rule, table: Floats, goal: float) -> Floats:
        """Return a copy of `table` after sweeps, the last of which changed less than `goal`."""
        table = table.copy()
        any(change < goal for change in self.sweeps(rule, table))
        return table

    def decided(self, shares: Floats) -> Array:
        """Return a byte for each decision: whether a new throw raises `shares` (groups, rows)."""
        again = np.zeros(self.decisions, np.uint8)
        for level in self.levels():
            level.part_of(again)[wanted(level, shares[level.groups, : level.room + 1])] = SURE
        return again


def opening(table: Floats) -> Floats:
    """Return the shares at the start of a game, in turn order."""
    return np.asarray(np.roll(table[0, 0], -1))


def find_equilibrium(positions: Positions) -> tuple[Array, float]:
    """Return a byte for each decision, and the most that a roller gains by its best reply.

    In a long game, who should throw again can go round in a circle. Those few decisions get mixes:
    the mean of what was best in each of some further sweeps.
    """
    table, changes = positions.first_table(), list[float]()
    for change in positions.sweeps(_each_for_itself, table):
        changes.append(change)
        if change < 1e-14 or (len(changes) > 40 and change > 0.9 * min(changes[-20:-10])):
            break
    again = positions.decided(table[..., 0])
    if changes[-1] > 1e-12:
        chances, visits = again / SURE, Counter[int]()

        def averaging(level: Level, rows: Floats) -> Floats:
            own = level.part_of(chances)
            own += (wanted(level, rows[..., 0]) - own) * 4 / (visits[level.room] + 8)
            visits[level.room] += 1
            return as_decided(level, rows, own)

        list(islice(positions.sweeps(averaging, table), MIXING_SWEEPS))
        again = np.rint(chances * SURE).astype(np.uint8)
    chances = again / SURE
    table = positions.settled(following(chances), table, 1e-11)
    replied = positions.settled(replying_to(chances), table, 1e-11)
    return again, max(0.0, float((opening(replied) - opening(table)).max()))


def wanted(level: Level, shares: Floats) -> Bools:
    """Return a mask (groups, room, room + 1) of the rolls that a new throw beats in `shares`."""
    return np.asarray((shares @ level.moves.T)[..., None] > shares[:, None] + TIE)


def as_decided(level: Level, rows: Floats, again: Array) -> Floats:
    """Return the positions' shares, if each decision is to throw again with the chance `again`."""
    dropped = again * level.moves
    return np.asarray((level.moves @ rows) * (1 + dropped.sum(2, keepdims=True)) - dropped @ rows)


def following(chances: Floats) -> Rule:
    """Return the rule by which every roller throws again with the `chances`, by decision."""
    return lambda level, rows: as_decided(level, rows, level.part_of(chances))


def replying_to(chances: Floats) -> Rule:
    """Return the rule for what each place can get, if the others throw again with the `chances`."""

    def rule(level: Level, rows: Floats) -> Floats:
        shares = as_decided(level, rows, level.part_of(chances))
        shares[..., 0] = _raised(level, rows[..., 0])
        return shares

    return rule


def ganging_up_on(chances: Floats | None) -> Rule:
    """Return the rule for what each place is left, if every other roller lowers its share.

    That place itself throws again with the `chances`, or if there are none, as is best for it.
    """

    def rule(level: Level, rows: Floats) -> Floats:
        if chances is None:
            own = _raised(level, rows[..., 0])
        else:
            own = as_decided(level, rows[..., :1], level.part_of(chances))[..., 0]
        lowered = [-_raised(level, -rows[..., place]) for place in range(1, rows.shape[2])]
        return np.stack([own, *lowered], axis=2)

    return rule


def _each_for_itself(level: Level, rows: Floats) -> Floats:
    return as_decided(level, rows, wanted(level, rows[..., 0]))


def _raised(level: Level, shares: Floats) -> Floats:
    """Return the positions' shares (groups, room) for one place, if the roller raises them."""
    best = np.maximum((shares @ level.moves.T)[..., None], shares[:, None])
    return np.asarray(np.einsum("gca,ca->gc", best, level.moves))
