"""A stones game as one seat's Markov decision process, when the others' play follows the state.

The others are asked what they would do in every state that the seat can lead them to. The process
is then solved for a long match by value iteration.
"""

import math
from collections import defaultdict
from functools import reduce
from typing import NamedTuple

import numpy as np

from arena.arrays import Array, Floats, Ints
from arena.games.stones import NO_CALL, State, Stones
from arena.solvers.calls import Calling, Calls, call_period
from arena.solvers.pairs import PairMix, Pairs
from arena.solvers.questions import MAX_QUESTIONS, Ask, OutOfReach
from arena.solvers.solving import solving_of
from arena.solvers.stones import held

MAX_JOINT, MAX_WORK = 3_000_000, 150_000_000  # joint moves: in one round, and in all
MAX_CYCLES = 300
MAX_STEPS = 4000  # ways for the others to call and to play, over all moments
MAX_PLAYERS = 6


class Moment(NamedTuple):
    """All that a round starts from, but for mana."""

    round: int  # within the cycle of refills and callers
    seats: tuple[int, ...]
    stalls: int


class Candidates(NamedTuple):
    """The seat's pairs that are worth a thought against one way for the others to play."""

    pairs: Ints
    remainders: Floats  # (pairs, modulus, payments): the chance of each, with what the others pay
    payments: Ints  # (payments, players)


class _Node(NamedTuple):
    """A point in the calls of some states. It has `branches`, or else the seat's `choices`."""

    calls: Calls
    rows: Ints  # among the states
    chances: Floats | None  # (rows,): of getting here from the node before, unless the seat chose
    branches: list["_Node"]
    choices: list[tuple[Ints, Ints, slice]]  # rows, pairs, and their place among all outcomes


class DecisionProcess:
    """Explores the states, and then finds the best choice in each."""

    def __init__(self, game: Stones, seat: int, ask: Ask, free: bool = True) -> None:
        """Unless it is `free`, the seat is asked as the others are, and has no choice."""
        self._game, self._scorer, self._ask_others = game, seat, ask
        self._seat = seat if free else -1
        self._magic, self._noise = game.magic, solving_of(game).noise
        self._refill = game.magic.refill if game.magic else 1
        self._full = game.magic.mana if game.magic else np.zeros(game.players, np.int64)
        self.period = math.lcm(self._refill, call_period(game))
        self._questions = self._work = self._steps = self._outcomes = 0
        self._numbers: dict[tuple[Moment, tuple[int, ...]], int] = {}
        self._waiting: dict[Moment, list[tuple[int, ...]]] = defaultdict(list)
        self._known: dict[tuple[object, ...], Candidates] = {}
        self._all_pairs: dict[tuple[int, ...], Pairs] = {}
        self._points: list[Floats] = []
        self._onward: list[tuple[Ints, Ints, Floats]] = []  # outcome, next state, chance
        self._trees: list[tuple[Moment, Ints, Ints, _Node]] = []
        if self.period * self._full.max() > MAX_STEPS or game.players > MAX_PLAYERS:
            raise OutOfReach
        self._states(Moment(0, tuple(range(game.players)), 0), self._full[None])
        while self._waiting:
            moment = next(iter(self._waiting))
            mana = np.array(self._waiting.pop(moment))
            calling = Calling.of(game, moment.round, moment.seats)
            if calling.at_once:  # the seat hears no other call, as if it were first
                callers = sorted(calling.callers, key=lambda other: other != seat)
                calling = calling._replace(callers=tuple(callers))
            tree = self._explore(moment, mana, calling, calling.start, np.arange(len(mana)))
            self._trees.append((moment, mana, self._states(moment, mana), tree))

    def _states(self, moment: Moment, mana: Ints) -> Ints:
        """Return the numbers of the states, and queue those that are new."""
        distinct, inverse = np.unique(mana, axis=0, return_inverse=True)
        numbers = []
        for amounts in map(tuple, distinct.tolist()):
            if (moment, amounts) not in self._numbers:
                self._numbers[moment, amounts] = len(self._numbers)
                self._waiting[moment].append(amounts)
            numbers.append(self._numbers[moment, amounts])
        return np.array(numbers)[inverse.ravel()]

    def _explore(
        self, moment: Moment, mana: Ints, calling: Calling, calls: Calls, rows: Ints
    ) -> _Node:
        if (caller := calling.next_caller(calls)) is None:
            calls = calling.completed(calls)
            return _Node(calls, rows, None, [], self._choices(moment, mana, calls, rows))
        branches, nodes = calling.branches(calls, caller), []
        if caller == self._seat:
            nodes = [self._explore(moment, mana, calling, c, rows) for c in branches.values()]
            return _Node(calls, rows, None, nodes, [])
        legal = np.isin(self._game.options["call"], [*branches])
        heard = calling.start if calling.at_once else calls
        mixes = self._ask("call", moment, caller, mana[rows], heard, legal)
        for call, after in branches.items():
            if (made := mixes[:, call] > 0).any():
                node = self._explore(moment, mana, calling, after, rows[made])
                nodes.append(node._replace(chances=mixes[made, call]))
        return _Node(calls, rows, None, nodes, [])

    def _ask(
        self,
        method: str,
        moment: Moment,
        seat: int,
        mana: Ints,
        calls: Calls,
        legal: Array,
        **more: Array,
    ) -> Floats:
        """Return the mixes of one of the others, for each amount of `mana`."""
        self._questions += len(mana)
        if self._questions > MAX_QUESTIONS:
            raise OutOfReach
        playing = np.isin(np.arange(self._game.players), moment.seats)
        alike = {"seat": seat, "active": True, "playing": playing, "calls": calls}
        fields = {name: np.repeat([each], len(mana), axis=0) for name, each in alike.items()}
        fields["legal"] = np.broadcast_to(legal, (len(mana), legal.shape[-1]))
        return self._ask_others(
            method, moment.round, fields | more | ({"mana": mana} if self._magic else {})
        )

    def _pair_mixes(self, moment: Moment, seat: int, mana: Ints, calls: Calls) -> Floats:
        """Return one of the others' chances (rows, pairs), after noise."""
        moves, magic = self._game.moves, self._magic
        hands = held(self._ask("act", moment, seat, mana, calls, np.ones(moves, bool)), self._noise)
        if not magic:
            return hands
        playing = np.isin(np.arange(self._game.players), moment.seats)[:, None]
        row, hand = np.nonzero(hands)
        legal = magic.legal(mana[row].T, playing)[:, seat].T
        mixes = np.zeros((*hands.shape, len(magic.cost)))
        casts = self._ask("cast", moment, seat, mana[row], calls, legal, move=hand)
        mixes[row, hand] = hands[row, hand, None] * casts
        return mixes.reshape(len(hands), -1)

    def _choices(
        self, moment: Moment, mana: Ints, calls: Calls, rows: Ints
    ) -> list[tuple[Ints, Ints, slice]]:
        """List the seat's choices after these calls, for rows in which the others play alike."""
        pairs = self._all_pairs.get(moment.seats) or Pairs(self._game, moment.seats)
        self._all_pairs[moment.seats] = pairs
        if len(rows) * len(pairs.hand) > 10 * MAX_JOINT:
            raise OutOfReach
        others = [seat for seat in moment.seats if seat != self._seat]
        mixes = [self._pair_mixes(moment, seat, mana[rows], calls) for seat in others]
        alike: dict[bytes, list[int]] = defaultdict(list)
        for place, joined in enumerate(np.hstack(mixes)):
            alike[joined.tobytes()].append(place)
        ends = [self._settle(moment, calls, left) for left in range(self._game.modulus)]
        wanted = (
            calls[self._scorer] % self._game.modulus if len({e[0] for e in ends}) == 1 else None
        )
        found, self._steps = [], self._steps + len(alike)
        if self._steps > MAX_STEPS:
            raise OutOfReach
        for key, places in alike.items():
            if (key, moment.seats, wanted) not in self._known:
                theirs = [
                    PairMix(np.flatnonzero(m[places[0]]), m[places[0]][m[places[0]] > 0])
                    for m in mixes
                ]
                self._known[key, moment.seats, wanted] = self._against(pairs, theirs, wanted)
            choices = self._known[key, moment.seats, wanted]
            span = self._add_outcomes(pairs, choices, mana[rows[places]], ends)
            found.append((rows[places], choices.pairs, span))
        return found

    def _settle(self, moment: Moment, calls: Calls, remainder: int) -> tuple[Moment, float]:
        """Return the next moment and the seat's points, if the total leaves this remainder."""
        game, called = self._game, np.array(calls)[:, None]
        wanted = np.where(called >= 0, game.remainder(called), NO_CALL)
        state = State(called >= 0, called, np.array([moment.stalls]), called, wanted)
        after, points = game.settle(state, wanted, np.array([remainder]))
        seats, round = tuple(np.flatnonzero(after.playing).tolist()), moment.round + 1
        return Moment(round % self.period, seats, int(after.stalls[0])), points[self._scorer, 0]

    def _against(self, pairs: Pairs, theirs: list[PairMix], wanted: int | None) -> Candidates:
        """Work out where each of the seat's pairs leads, and keep those that may be best.

        If only the chance of the `wanted` remainder matters, one pair of each hand and price does.
        """
        plays, modulus = self._seat in pairs.seats, self._game.modulus
        own, chosen = pairs.usable if plays else np.zeros(1, np.int64), [m.pairs for m in theirs]
        size = len(own) * math.prod(map(len, chosen))
        self._work += size * pairs.effort
        if size > MAX_JOINT or self._work > MAX_WORK:
            raise OutOfReach
        place = pairs.seats.index(self._seat) if plays else 0
        remainders = pairs.remainders([*chosen[:place], *[own] * plays, *chosen[place:]])
        remainders = (np.moveaxis(remainders, place, 0) if plays else remainders).reshape(
            len(own), -1
        )
        joint = reduce(np.multiply.outer, [mix.chances for mix in theirs]).ravel()
        paid = np.zeros((self._game.players, *map(len, chosen)), np.int64)
        others = [seat for seat in pairs.seats if seat != self._seat]
        for seat, each in zip(others, np.ix_(*chosen), strict=True):
            paid[seat] = pairs.prices[pairs.level[each]]
        payments, way = np.unique(paid.reshape(len(paid), -1).T, axis=0, return_inverse=True)
        cells = (np.arange(len(own))[:, None] * modulus + remainders) * len(payments) + way.ravel()
        shape = (len(own), modulus, len(payments))
        chances = np.bincount(cells.ravel(), np.tile(joint, len(own)), math.prod(shape)).reshape(
            shape
        )
        kind = np.c_[pairs.hand[own] * bool(self._noise), pairs.level[own]]
        if wanted is None:
            kind = np.c_[kind, chances.reshape(len(own), -1).round(13)]
        order = np.argsort(-chances[:, wanted or 0].sum(axis=1).round(13), kind="stable")
        kept = order[np.unique(kind[order], axis=0, return_index=True)[1]]
        return Candidates(own[kept], chances[kept].astype(float), payments)

    def _add_outcomes(
        self, pairs: Pairs, choices: Candidates, mana: Ints, ends: list[tuple[Moment, float]]
    ) -> slice:
        """Note the points and the next states for each of the choices with each amount of mana."""
        cost = pairs.prices[pairs.level[choices.pairs]]
        can = cost <= mana[:, [self._scorer]]  # (rows, choices)
        span = slice(self._outcomes, self._outcomes + can.size)
        self._outcomes = span.stop
        points = choices.remainders.sum(axis=2) @ [points for _, points in ends]
        self._points.append(np.where(can, points, -np.inf).ravel())
        own = cost[:, None] * (np.arange(self._game.players) == self._seat)
        for after in dict.fromkeys(moment for moment, _ in ends):
            chances = choices.remainders[:, [moment == after for moment, _ in ends]].sum(axis=1)
            row, choice, way = np.nonzero(can[..., None] & (chances > 0))
            if row.size:
                left = mana[row] - own[choice] - choices.payments[way]
                left[:] = left if after.round % self._refill else self._full
                outcome = span.start + row * len(cost) + choice
                self._onward.append((outcome, self._states(after, left), chances[choice, way]))
        return span

    def solve(self) -> tuple[float, dict[tuple[int, ...], int], dict[tuple[int, ...], list[int]]]:
        """Return the points a round, then by key the best call, and the best hand and casts."""
        from scipy.sparse import csr_array

        outcome, state, chance = map(np.concatenate, zip(*self._onward, strict=True))
        onward = csr_array((chance, (outcome, state)), (self._outcomes, len(self._numbers)))
        points, worth = np.concatenate(self._points), np.zeros(len(self._numbers))
        by_round = [[t for t in self._trees if t[0].round == r] for r in range(self.period)]
        starts = np.concatenate([numbers for _, _, numbers, _ in by_round[0]])
        for _ in range(MAX_CYCLES):
            before = worth[starts]
            for trees in reversed(by_round):
                earned = points + onward @ worth
                for _, mana, numbers, tree in trees:
                    worth[numbers] = self._worth(tree, earned, len(mana))
            gained = worth[starts] - before
            if np.ptp(gained) < 1e-11:
                break
            worth[starts] = before + 0.8 * gained  # a little less than a full step ends any cycling
        calls: dict[tuple[int, ...], int] = {}
        pairs: dict[tuple[int, ...], list[int]] = {}
        worth[starts] = before
        for trees in reversed(by_round):
            earned = points + onward @ worth
            for moment, mana, numbers, tree in trees:
                playing = np.isin(np.arange(self._game.players), moment.seats).tolist()
                keys = [(moment.round, moment.stalls, *playing, *m) for m in mana.tolist()]
                worth[numbers] = self._worth(tree, earned, len(mana), (keys, calls, pairs))
        return float(gained.max()) / self.period, calls, pairs

    def _worth(
        self, node: _Node, earned: Floats, count: int, notes: "_Notes | None" = None
    ) -> Floats:
        """Return a node's worth in each of `count` states, and note the best choices if asked."""
        worth = np.zeros(count)
        for rows, pairs, span in node.choices:
            by_pair, casts = (
                earned[span].reshape(len(rows), -1),
                len(self._magic.cost) if self._magic else 1,
            )
            best = by_pair.max(axis=1)
            hands = pairs // casts
            by_hand = [np.where(hands == hand, by_pair, -np.inf) for hand in np.unique(hands)]
            forced = np.mean([each.max(axis=1) for each in by_hand], axis=0) if self._noise else 0
            worth[rows] = (1 - self._noise) * best + self._noise * forced
            if notes:
                plans = np.zeros((len(rows), 1 + self._game.moves), np.int64)
                plans[:, 0] = hands[by_pair.argmax(axis=1)]
                for hand, each in zip(np.unique(hands), by_hand, strict=True):
                    plans[:, 1 + hand] = pairs[each.argmax(axis=1)] % casts
                keys = ((*notes[0][row], *node.calls) for row in rows.tolist())
                notes[2].update(zip(keys, plans.tolist(), strict=True))
        worths = [self._worth(branch, earned, count, notes) for branch in node.branches]
        if worths and node.branches[0].chances is None:
            worth = np.max(worths, axis=0)
            for row in node.rows.tolist() if notes else ():
                assert notes
                best_branch = node.branches[int(np.argmax([each[row] for each in worths]))]
                notes[1][*notes[0][row], *node.calls] = best_branch.calls[self._seat]
            return np.asarray(worth)
        for branch, each in zip(node.branches, worths, strict=True):
            assert branch.chances is not None
            worth[branch.rows] += branch.chances * each[branch.rows]
        return worth


_Notes = tuple[list[tuple[int, ...]], dict[tuple[int, ...], int], dict[tuple[int, ...], list[int]]]
