"""The two-player magic duel, by backward induction over mana.

A move is a pair of stones and cast. A state is the rounds left until the refill, who calls, and
both players' mana. A side is the remainder that seat 0 wants. Values are seat 0's points.
"""

import numpy as np

from arena.arrays import Array, Bools, Floats, Ints, ordered_sum
from arena.games.magic import Magic
from arena.games.stones import Stones
from arena.solvers import stones  # noqa: F401 - registered first, so that it is the fall-back
from arena.solvers.policy import Policy, Solution
from arena.solvers.registry import register_solver
from arena.solvers.zero_sum import minimax
from arena.view import BatchView

MAX_MOVES = 2000
MAX_STAGES = 3000
GRAIN = 2**52  # steps into which `gains` cuts a chance of 1


class Moves:
    """Both seats' moves, with those of equal cost and effect joined into kinds."""

    def __init__(self, game: Stones, magic: Magic) -> None:
        casts = len(magic.casts)
        count = game.moves * casts
        hands, cast = np.divmod(np.indices((count, count)).reshape(2, -1), casts)
        odd = game.remainder(magic.resolve(hands, cast).sum(axis=0)).reshape(count, count) == 1
        cost = np.tile(magic.cost, game.moves)
        firsts, self.kind = [], []
        for effects in (odd, odd.T):
            keys = np.c_[cost, np.packbits(effects, axis=1)]
            _, first, kind = np.unique(keys, axis=0, return_index=True, return_inverse=True)
            firsts.append(first)
            self.kind.append(kind.reshape(game.moves, casts))
        self.cost: list[Ints] = [cost[first] for first in firsts]
        self.copies: list[Ints] = [np.bincount(kind.ravel()) for kind in self.kind]
        odd = odd[np.ix_(*firsts)]
        self.wins: list[Bools] = [~odd, odd]  # by side: (seat 0's kinds, seat 1's kinds)

    def undominated(self, side: int, seat: int) -> Bools:
        """Return a mask of the seat's kinds that are worth keeping.

        Mana never hurts, so a kind can go if another that is no dearer wins wherever it does.
        """
        wins = (~self.wins[side].T if seat else self.wins[side]).astype(np.float32)
        cost = self.cost[seat]
        beaten = (wins @ (1 - wins).T == 0) & (cost[:, None] >= cost)
        np.fill_diagonal(beaten, False)
        return np.asarray(~beaten.any(axis=1))


class Duel(Policy):
    """The mix over stones and casts for every state of the duel."""

    game: Stones

    def __init__(self, game: Stones, magic: Magic) -> None:
        super().__init__(game)
        self.magic = magic
        self.moves = Moves(game, magic)
        self._sides = _sides(game)
        self._most = _useful_mana(magic)
        shape = (magic.refill + 1, len(self._sides), *(self._most + 1))
        self.value = np.zeros(shape)  # (left, caller, mana 0, mana 1): points until the refill
        self._side_value = np.zeros((2, *shape))
        self._mixes = [np.zeros((2, *shape, len(cost))) for cost in self.moves.cost]
        self._exploitability = self._induct()

    def _induct(self) -> float:
        """Fill the tables. Each seat's best reply to the mixes is tracked as a certificate."""
        useful = [[self.moves.undominated(side, seat) for seat in (0, 1)] for side in (0, 1)]
        replies = np.zeros((2, *self.value.shape))  # seat 0's points when this seat deviates
        for state in np.ndindex(self.value.shape):
            left, caller, *mana = state
            if not left:
                continue
            can = [cost <= own for cost, own in zip(self.moves.cost, mana, strict=True)]
            best = np.zeros((2, 2))  # (deviating seat, side)
            for side in self._sides:
                stage = self._stage(self.value, side, state)
                kept = [can[seat] & useful[side][seat] for seat in (0, 1)]
                row, column = (mixes[side, *state] for mixes in self._mixes)
                row[kept[0]], column[kept[1]] = minimax(stage[np.ix_(*kept)])
                self._side_value[side, *state] = row @ stage @ column
                best[0, side] = (self._stage(replies[0], side, state) @ column)[can[0]].max()
                best[1, side] = (row @ self._stage(replies[1], side, state))[can[1]].min()
            called = self._called(self._side_value[:, *state], np.array(caller))
            self.value[state] = self._side_value[called, *state].mean()
            replies[:, *state] = best[:, called].mean(axis=1)
            replies[caller, *state] = (min if caller else max)(best[caller, self._sides])
        return max(0.0, float(np.abs(replies - self.value)[:, -1].max()) / self.magic.refill)

    def _stage(self, value: Floats, side: int, state: tuple[int, ...]) -> Floats:
        """Return this round's point plus the worth of the mana left, for every pair of kinds."""
        left, caller, *mana = state
        kept = [np.maximum(own - cost, 0) for own, cost in zip(mana, self.moves.cost, strict=True)]
        onward = value[left - 1, (caller + 1) % len(self._sides)]
        return np.asarray(self.moves.wins[side] + onward[np.ix_(*kept)])

    def _called(self, side_value: Floats, caller: Array) -> Bools:
        """Return a mask (2, ...) of the sides that suit the caller best."""
        if len(self._sides) == 1:
            return np.array([False, True])
        worth = side_value * (1 - 2 * caller)
        return np.asarray(worth >= worth.max(axis=0) - 1e-9)

    def state(self, view: BatchView) -> tuple[int, int, Ints, Ints]:
        """Return each row's index into `value`. The match's end cuts the last stretch short."""
        left = min(self.magic.refill - view.round % self.magic.refill, view.rounds - view.round)
        mana = np.minimum(view.mana, self._most)
        return left, view.round % len(self._sides), mana[:, 0], mana[:, 1]

    def pairs(self, view: BatchView, seat: Ints) -> Floats:
        """Return the given seat's mix over moves in each row, as (stones, casts, rows)."""
        index = (self.game.remainder(view.calls[:, 0]), *self.state(view))
        first, second = (self._spread(each, self._mixes[each][index].T) for each in (0, 1))
        return np.where(seat == 0, first, second)

    def gains(self, view: BatchView, seat: Ints, other: Floats) -> Floats:
        """Return what each move of `seat` gains against the mix `other`: (stones, casts, rows).

        A gain is this round's point plus what the mana left is worth, less the value of the state.
        So an agent can reply to its own forecast. Moves that cannot be paid for mean nothing.
        """
        left, caller, first, second = self.state(view)
        mana = (first, second)
        side = self.game.remainder(view.calls[:, 0])
        onward = self.value[left - 1, (caller + 1) % len(self._sides)]
        gains = np.empty(other.shape)
        for own in np.unique(seat).tolist():
            rows = np.flatnonzero(seat == own)
            # Whole numbers add up to the same bits in any order, and so in any batch.
            kinds = np.zeros((len(rows), len(self.moves.cost[1 - own])), np.int64)
            weights = np.rint(other[..., rows] * GRAIN).astype(np.int64)
            np.add.at(kinds.T, self.moves.kind[1 - own], weights)
            odd = (self.moves.wins[1] if own else self.moves.wins[1].T).astype(np.int64, order="F")
            worth = np.where(side[rows], 1, -1) * ((kinds @ odd).T / GRAIN - 0.5) + 0.5
            kept = np.maximum(mana[own][rows] - self.moves.cost[own][:, None], 0)
            for cost in np.unique(self.magic.cost):
                chance = kinds[:, self.moves.cost[1 - own] == cost].sum(axis=1) / GRAIN
                theirs = np.maximum(mana[1 - own][rows] - cost, 0)
                worth += chance * (onward[theirs, kept] if own else onward[kept, theirs])
            worth -= self._side_value[side, left, caller, *mana][rows]
            gains[..., rows] = (-worth if own else worth)[self.moves.kind[own]]
        return gains

    def _spread(self, seat: int, mix: Floats) -> Floats:
        """Turn a mix over kinds into one over (stones, casts), sharing each kind's weight."""
        return np.asarray((mix / self.moves.copies[seat][:, None])[self.moves.kind[seat]])

    def call(self, view: BatchView) -> Array:
        state = self.state(view)
        called = self._called(self._side_value[:, *state], np.array(state[1]))
        remainders = np.arange(view.legal.shape[1]) % 2
        wanted = called[remainders ^ state[1]].T & view.legal
        return np.where(wanted.any(axis=1, keepdims=True), wanted, view.legal)

    def act(self, view: BatchView) -> Array:
        return ordered_sum(self.pairs(view, view.seat).swapaxes(0, 1)).T

    def cast(self, view: BatchView) -> Array:
        weights = self.pairs(view, view.seat)[view.move, :, np.arange(view.rows)]
        weights[:, 0] += ~weights.any(axis=1)  # stones that the solver would not have held
        return weights

    def solution(self, rounds: int) -> Solution:
        refill = self.magic.refill
        # With an odd refill the stretches begin with each caller in turn.
        callers = [0, refill % len(self._sides)]
        value = float(self.value[refill][callers][:, self._most[0], self._most[1]].mean()) / refill
        opening = (refill, 0, *self._most)
        side = int(self._called(self._side_value[:, *opening], np.array(0)).argmax())
        pairs = [self._spread(s, self._mixes[s][side, *opening, :, None])[..., 0] for s in (0, 1)]
        notes = [
            "Values are for whole stretches between refills. The mixes are for the first round, "
            f"with seat 0 wanting an {'odd' if side else 'even'} total; later ones depend on mana."
        ]
        for seat, pair in enumerate(pairs):
            notes.append(f"Seat {seat} opens with: {self._name_casts(pair.sum(axis=0))}.")
        return Solution(
            values=[value, 1 - value],
            strategies=[pair.sum(axis=1).tolist() for pair in pairs],
            exploitability=self._exploitability,
            notes=notes,
        )

    def _name_casts(self, chances: Floats) -> str:
        """List the likely spells and targets with their chances, for a note."""
        totals: dict[str, float] = {}
        for cast, chance in zip(self.magic.casts, chances, strict=True):
            name = f"{cast.spell} on seat {cast.target}" if cast else "no spell"
            totals[name] = totals.get(name, 0) + chance
        return ", ".join(
            f"{name} {chance:.0%}" for name, chance in totals.items() if chance > 0.005
        )


@register_solver(Stones)
def solve(game: Stones) -> Duel | None:
    """Solve the duel. Return None if the game is no duel, or too large to solve in seconds."""
    magic = game.magic
    if not magic or game.players != 2:
        return None
    moves = game.moves * len(magic.casts)
    stages = magic.refill * len(_sides(game)) ** 2 * int(np.prod(_useful_mana(magic) + 1.0))
    small = moves <= MAX_MOVES and stages * max(1, moves / 300) <= MAX_STAGES
    return Duel(game, magic) if small else None


def _sides(game: Stones) -> list[int]:
    """Return the sides that seat 0 can end up with."""
    return [1] if game.calls == "assigned" else [0, 1]


def _useful_mana(magic: Magic) -> Ints:
    """Return each seat's mana, capped at what the dearest spell in every round would spend."""
    return np.asarray(np.minimum(magic.mana, magic.refill * magic.cost.max()))
