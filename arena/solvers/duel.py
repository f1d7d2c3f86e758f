"""The two-player magic duel, by backward induction over mana.

A move is a pair of stones and cast. A state is the rounds left until the refill, who calls, and
both players' mana. A side is the remainder that seat 0 wants. Values are seat 0's points.
"""

import math
from itertools import product
from typing import Any

import numpy as np

from arena.arrays import Array, Bools, Floats, Ints, ordered_sum
from arena.games.magic import Magic
from arena.games.stones import Stones
from arena.solvers.calls import call_period
from arena.solvers.pairs import Pairs
from arena.solvers.policy import Policy, Solution
from arena.solvers.solving import Solving, Tables, solving_of
from arena.solvers.stones import intended
from arena.solvers.zero_sum import minimax
from arena.view import BatchView

MAX_MOVES = 2500
MAX_STAGES, QUICK_STAGES = 12_000, 700  # linear programs of the usual size
MAX_STATES = 40_000
GRAIN = 2**52  # steps into which `gains` cuts a chance of 1


class Moves:
    """Both seats' moves, with those of equal cost and effect joined into kinds."""

    def __init__(self, game: Stones, magic: Magic, noisy: bool) -> None:
        """If `noisy`, a hand may be forced on a seat, so only moves of one hand are joined."""
        casts = len(magic.casts)
        count = game.moves * casts
        odd = Pairs(game, (0, 1)).remainders([np.arange(count)] * 2) == 1
        hand = np.arange(count) // casts * noisy
        cost = np.tile(magic.cost, game.moves)
        firsts, self.kind = [], []
        for effects in (odd, odd.T):
            keys = np.c_[hand, cost, np.packbits(effects, axis=1)]
            _, first, kind = np.unique(keys, axis=0, return_index=True, return_inverse=True)
            firsts.append(first)
            self.kind.append(kind.reshape(game.moves, casts))
        self.cost: list[Ints] = [cost[first] for first in firsts]
        self.hand: list[Ints] = [hand[first] for first in firsts]
        self.copies: list[Ints] = [np.bincount(kind.ravel()) for kind in self.kind]
        odd = odd[np.ix_(*firsts)]
        self.wins: list[Bools] = [~odd, odd]  # by side: (seat 0's kinds, seat 1's kinds)

    def undominated(self, side: int, seat: int) -> Bools:
        """Return a mask of the seat's kinds that are worth keeping.

        Mana never hurts, so a kind can go if another that is no dearer wins wherever it does.
        """
        wins = (~self.wins[side].T if seat else self.wins[side]).astype(np.float32)
        cost, hand = self.cost[seat], self.hand[seat]
        beaten = (wins @ (1 - wins).T == 0) & (cost[:, None] >= cost) & (hand[:, None] == hand)
        np.fill_diagonal(beaten, False)
        return np.asarray(~beaten.any(axis=1))


class Duel(Policy):
    """The mix over stones and casts for every state of the duel."""

    game: Stones
    exact = True

    def __init__(self, game: Stones, solving: Solving, every_state: bool = False) -> None:
        """With `every_state`, also solve for mana that no play could have spent so soon."""
        super().__init__(game)
        assert game.magic
        self.magic, self._noise = game.magic, solving.noise
        self.moves = Moves(game, self.magic, bool(self._noise))
        self._sides, self._most = _sides(game), self.magic.useful_mana
        orders = map(game.calling_order, range(call_period(game)))
        self._callers = [order[0] if order else 0 for order in orders]  # by turn
        slow = _work(game, every_state) > QUICK_STAGES
        tables = solving.tables("duel", lambda: self._induct(solving, every_state), slow)
        self.value = tables["value"]  # (left, turn, mana 0, mana 1): points until the refill
        self._side_value = tables["side_value"]
        self._mixes = [tables["mixes_0"], tables["mixes_1"]]
        self._exploitability = float(tables["gain"])
        # The first edition knew no noise, and left larger duels to a fallback.
        moves = game.moves * len(self.magic.casts)
        stages = self.magic.refill * len(self._sides) ** 2 * np.prod(self._most + 1)
        if self._noise or moves > 2000 or stages * max(1, moves / 300) > 3000:
            self.revised = frozenset({"call", "act", "cast"})

    def _induct(self, solving: Solving, every_state: bool) -> Tables:
        """Fill the tables. Each seat's best reply to the mixes is tracked as a certificate."""
        magic, moves = self.magic, self.moves
        shape = (magic.refill + 1, len(self._callers), *(self._most + 1))
        value, side_value = np.zeros(shape), np.zeros((2, *shape))
        mixes = [np.zeros((2, *shape, len(cost))) for cost in moves.cost]
        replies = np.zeros((2, *shape))  # seat 0's points when this seat deviates
        useful = [[moves.undominated(side, seat) for seat in (0, 1)] for side in (0, 1)]
        states: list[Any] = [
            (left, turn, *mana)
            for left in range(1, magic.refill + 1)
            for turn in range(len(self._callers))
            for mana in product(*_amounts(magic, left, every_state))
        ]
        dearest, solved = int(magic.cost.max()), dict[tuple[int, ...], Any]()
        for state in solving.counted(states, len(states)):
            left, turn, *mana = state
            # Mana that cannot be spent in time changes nothing.
            same = solved.setdefault((left, turn, *(min(m, left * dearest) for m in mana)), state)
            if same != state:
                for table in (side_value, replies, *mixes):
                    table[:, *state] = table[:, *same]
                value[state] = value[same]
                continue
            can = [cost <= own for cost, own in zip(moves.cost, mana, strict=True)]
            best = np.zeros((2, 2))  # (deviating seat, side)
            for side in self._sides:
                stage = self._stage(value, side, state)
                kept = [can[seat] & useful[side][seat] for seat in (0, 1)]
                row, column = (each[side, *state] for each in mixes)
                hands = (moves.hand[0][kept[0]], moves.hand[1][kept[1]])
                row[kept[0]], column[kept[1]] = minimax(stage[np.ix_(*kept)], hands, self._noise)
                side_value[side, *state] = row @ stage @ column
                best[0, side] = self._best(self._stage(replies[0], side, state) @ column, 0, can[0])
                best[1, side] = -self._best(-row @ self._stage(replies[1], side, state), 1, can[1])
            caller = self._callers[turn]
            called = self._called(side_value[:, *state], np.array(caller))
            value[state] = side_value[called, *state].mean()
            replies[:, *state] = best[:, called].mean(axis=1)
            replies[caller, *state] = (min if caller else max)(best[caller, self._sides])
        gain = np.abs(replies - value)[:, -1].max() / magic.refill
        by_seat = {f"mixes_{seat}": each for seat, each in enumerate(mixes)}
        return {"value": value, "side_value": side_value, "gain": gain} | by_seat

    def _best(self, earned: Floats, seat: int, can: Bools) -> float:
        """Return what the seat's best reply earns, when noise may force any hand on it."""
        hand = self.moves.hand[seat]
        by_hand = np.full(hand.max() + 1, -np.inf)
        np.maximum.at(by_hand, hand[can], earned[can])
        return float((1 - self._noise) * by_hand.max() + self._noise * by_hand.mean())

    def _stage(self, value: Floats, side: int, state: tuple[int, ...]) -> Floats:
        """Return this round's point plus the worth of the mana left, for every pair of kinds."""
        left, turn, *mana = state
        kept = [np.maximum(own - cost, 0) for own, cost in zip(mana, self.moves.cost, strict=True)]
        onward = value[left - 1, (turn + 1) % len(self._callers)]
        return np.asarray(self.moves.wins[side] + onward[np.ix_(*kept)])

    def _called(self, side_value: Floats, caller: Array) -> Bools:
        """Return a mask (2, ...) of the sides that suit the caller best."""
        if len(self._sides) == 1:
            return np.array([False, True])
        worth = side_value * (1 - 2 * caller)
        return np.asarray(worth >= worth.max(axis=0) - 1e-9)

    def state(self, view: BatchView) -> tuple[int, int, Ints, Ints]:
        """Return each row's index into `value`. The match's end cuts the last stretch short."""
        left = self.magic.rounds_left(view.round, view.rounds)
        mana = np.minimum(view.mana, self._most)
        return left, view.round % len(self._callers), mana[:, 0], mana[:, 1]

    def pairs(self, view: BatchView, seat: Ints) -> Floats:
        """Return the given seat's mix over moves in each row, as (stones, casts, rows)."""
        return self.pairs_at((self.game.remainder(view.calls[:, 0]), *self.state(view)), seat)

    def pairs_at(self, index: tuple[Ints | int, ...], seat: Array) -> Floats:
        """Return the same as `pairs`, for the side and the state of each row."""
        first, second = (self._spread(each, self._mixes[each][index].T) for each in (0, 1))
        return np.where(seat == 0, first, second)

    def gains(self, view: BatchView, seat: Ints, other: Floats) -> Floats:
        """Return what each move of `seat` gains against the mix `other`: (stones, casts, rows).

        A gain is this round's point plus what the mana left is worth, less the value of the state.
        So an agent can reply to its own forecast. Moves that cannot be paid for mean nothing.
        """
        left, turn, first, second = self.state(view)
        mana = (first, second)
        side = self.game.remainder(view.calls[:, 0])
        onward = self.value[left - 1, (turn + 1) % len(self._callers)]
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
            worth -= self._side_value[side, left, turn, *mana][rows]
            gains[..., rows] = (-worth if own else worth)[self.moves.kind[own]]
        return gains

    def _spread(self, seat: int, mix: Floats) -> Floats:
        """Turn a mix over kinds into one over (stones, casts), sharing each kind's weight."""
        return np.asarray((mix / self.moves.copies[seat][:, None])[self.moves.kind[seat]])

    def call(self, view: BatchView) -> Array:
        return self.best_calls(self.state(view), view.legal)

    def best_calls(self, state: tuple[int, Ints | int, Ints, Ints], legal: Bools) -> Bools:
        """Return a mask of the `legal` calls that suit the caller best in each row's state."""
        caller = np.array(self._callers)[state[1]]
        called = self._called(self._side_value[:, *state], caller)
        own = np.where(caller, called[::-1], called)  # by the remainder that the caller wants
        wanted = own[np.arange(legal.shape[1]) % 2].T & legal
        return np.where(wanted.any(axis=1, keepdims=True), wanted, legal)

    def act(self, view: BatchView) -> Array:
        return intended(ordered_sum(self.pairs(view, view.seat).swapaxes(0, 1)).T, self._noise)

    def cast(self, view: BatchView) -> Array:
        weights = self.pairs(view, view.seat)[view.move, :, np.arange(view.rows)]
        weights[:, 0] += ~weights.any(axis=1)  # stones that the solver would not have held
        return weights

    def solution(self, rounds: int) -> Solution:
        refill = self.magic.refill
        # With an odd refill the stretches begin with each caller in turn.
        turns = [0, refill % len(self._callers)]
        value = float(self.value[refill][turns][:, self._most[0], self._most[1]].mean()) / refill
        opening = (refill, 0, *self._most)
        side = int(self._called(self._side_value[:, *opening], np.array(self._callers[0])).argmax())
        pairs = [self._spread(s, self._mixes[s][side, *opening, :, None])[..., 0] for s in (0, 1)]
        notes = [
            "Values are for whole stretches between refills. The mixes are for the first round, "
            f"with seat 0 wanting an {'odd' if side else 'even'} total; later ones depend on mana."
        ]
        for seat, pair in enumerate(pairs):
            notes.append(f"Seat {seat} opens with: {self._name_casts(pair.sum(axis=0))}.")
        return Solution(
            values=[value, 1 - value],
            strategies=[intended(pair.sum(axis=1), self._noise).tolist() for pair in pairs],
            exploitability=self._exploitability,
            ensured=[value, 1 - value],
            notes=notes,
        )

    def _name_casts(self, chances: Floats) -> str:
        """List the likely casts with their chances, for a note."""
        likely = [cast for cast in np.argsort(-chances, kind="stable") if chances[cast] > 0.005]
        named = [f"{self.magic.names[cast] or 'no spell'} ({chances[cast]:.0%})" for cast in likely]
        return ", ".join(named[:8] + ["and others"] * (len(named) > 8))


def solve(game: Stones) -> Duel | None:
    """Solve the duel. Return None if that would take over a minute."""
    return Duel(game, solving_of(game)) if is_in_reach(game, MAX_STAGES) else None


def is_in_reach(game: Stones, stages: int, every_state: bool = False) -> bool:
    """Say whether the tables fit in memory, and take no more work than so many usual `stages`."""
    magic = game.magic
    assert magic
    states = magic.refill * math.prod((magic.useful_mana + 1).tolist())
    fits = game.moves * len(magic.casts) <= MAX_MOVES and states <= MAX_STATES
    return fits and _work(game, every_state) <= stages


def _work(game: Stones, every_state: bool) -> float:
    """Return the number of linear programs to solve, with a large one counted as several."""
    magic = game.magic
    assert magic
    stages = 0
    for left in range(1, magic.refill + 1):
        most = left * int(magic.cost.max())
        amounts = _amounts(magic, left, every_state)
        stages += math.prod(min(each[-1], most) - min(each[0], most) + 1 for each in amounts)
    size = game.moves * len(magic.casts) / 500 * (3 if solving_of(game).noise else 1)
    return stages * call_period(game) * len(_sides(game)) * max(1, size)


def _amounts(magic: Magic, left: int, every_state: bool) -> list[range]:
    """Return the mana that each seat can have with `left` rounds to go."""
    spent = math.inf if every_state else (magic.refill - left) * int(magic.cost.max())
    return [range(int(max(0, most - spent)), most + 1) for most in magic.useful_mana.tolist()]


def _sides(game: Stones) -> list[int]:
    """Return the sides that seat 0 can end up with."""
    return [1] if game.calls == "assigned" else [0, 1]
