"""Exact best replies, worked out slowly from the plain rules and sharing no code with a solver."""

from collections import defaultdict
from functools import cache
from itertools import product
from math import lcm, prod

import numpy as np

import arena
from arena.config.load import Config
from tests import plain_rules


def solved(table, noise=0.0):
    """The game of a [game] table, and what `nash` plays in it."""
    game = Config({"game": table, "noise": noise}).rules.game
    return game, arena.equilibrium(game)


def mixes(game, policy, method, round, seat, legal, **fields):
    """The policy's mixes for rows of one seat, in a match that is far from its end."""
    arrays = {name: np.array(value) for name, value in (fields | {"legal": legal}).items()}
    seats = np.full(len(legal), seat)
    answers = getattr(policy, method)(
        arena.BatchView(game, round, 10**6, seats, arrays.__getitem__)
    )
    if answers.ndim == 1:
        answers = answers[:, None] == np.arange(len(legal[0]))
    assert not (answers * ~arrays["legal"]).any() and answers.min() >= 0
    return answers / answers.sum(axis=1, keepdims=True)


class Stones:
    """One seat's points in a stones game, with its best reply to a policy or by following it."""

    def __init__(self, table, noise=0.0, policy=None):
        self.game, nash = solved(table, noise)
        self.table, self.noise, self.policy = table, noise, policy or nash
        self.players, self.top = self.game.players, table.get("max_stones", 5)
        self.modulus = self.players if table["name"] == "multiples" else 2
        self.bouts = self.modulus < self.players and table.get("scoring") != "points"
        self.magic = "magic" in table
        magic = table.get("magic", {"spells": [], "refill": 1})
        spells = magic.get("spells", plain_rules.COSTS)
        self.costs = {name: plain_rules.COSTS[name] for name in spells} | magic.get("costs", {})
        self.refill, mana = magic.get("refill", 5), magic.get("mana", 4)
        self.full = tuple(mana) if isinstance(mana, list) else (mana,) * self.players
        turns = (
            1 if table.get("calls") == "assigned" or self.players > self.modulus else self.players
        )
        self.period = lcm(self.refill, turns)
        for name in ("ask", "pairs", "outcomes", "remainder", "worth"):
            setattr(self, name, cache(getattr(self, name)))

    def gain_and_values(self):
        """The most that any seat gains a round in a long match, and each seat's points a round."""
        last = lcm(self.period, 2) if self.bouts else self.period  # a bout may always take two
        span = last * (-(-44 // last) if self.bouts else 1)
        start, values = (tuple(range(self.players)), 0, self.full), {}
        for seat, free in product(range(self.players), (False, True)):
            totals = [self.worth(seat, free, n, *start) for n in range(0, span + 1, last)]
            values[seat, free] = (totals[-1] - totals[-2]) / last
        followed = [values[seat, False] for seat in range(self.players)]
        return max(values[seat, True] - value for seat, value in enumerate(followed)), followed

    def ask(self, method, round, seat, left, mana, calls, legal, move=0):
        options = [*self.game.options[method]]
        fields = {"playing": [[s in left for s in range(self.players)]], "mana": [mana]}
        fields |= {"calls": [[-1 if call is None else call for call in calls]], "move": [move]}
        mask = [[option in legal for option in options]]
        mix = mixes(self.game, self.policy, method, round, seat, mask, **fields)[0]
        return {option: chance for option, chance in zip(options, mix, strict=True) if chance}

    def casts(self, seat, left, mana):
        return tuple(plain_rules.affordable(mana[seat], left, self.top, self.modulus, self.costs))

    def pairs(self, round, seat, left, mana, calls):
        if seat not in left:
            return ((0, None, 1.0),)
        hands, found = tuple(range(self.top + 1)), []
        meant = self.ask("act", round, seat, left, mana, calls, hands)
        for hand in hands:
            if held := (1 - self.noise) * meant.get(hand, 0) + self.noise / len(hands):
                legal = self.casts(seat, left, mana)
                asked = ("cast", round, seat, left, mana, calls, legal, hand)
                casts = self.ask(*asked) if self.magic else {None: 1}
                found += [(hand, cast, held * chance) for cast, chance in casts.items()]
        return tuple(found)

    def remainder(self, hands, casts):
        return sum(plain_rules.counted(hands, casts)) % self.modulus

    def outcomes(self, by_seat):
        """The chance of each remainder, with what each seat pays."""
        chances = defaultdict(float)
        for joint in product(*by_seat):
            hands, casts, weights = zip(*joint, strict=True)
            paid = tuple(self.costs[cast[0]] if cast else 0 for cast in casts)
            chances[self.remainder(hands, casts), paid] += prod(weights)
        return chances

    def worth(self, me, free, rounds, left, stalls, mana):
        """The seat's points in the last `rounds` of a match that is a whole number of periods."""
        if not rounds:
            return 0.0
        round = -rounds % self.period
        state = (left, stalls, mana)
        if self.table["name"] == "multiples":
            chosen = self.table.get("calls") == "chosen"
            order = [(round + turn) % self.players for turn in range(self.players * chosen)]
            calls = (None,) * self.players if chosen else tuple(range(1, self.players + 1))
        elif self.table.get("calls") == "assigned":
            order, calls = [], (1, 0)
        else:
            first = self.table.get("caller", round % 2)
            order = self.table.get("order", range(self.players))
            order = [s for s in (order if self.players > 2 else [first, 1 - first]) if s in left]
            order, calls = order[: 1 if len(order) == 2 else None], (None,) * self.players
            if self.table.get("calls") != "ordered":
                order.sort(key=lambda seat: seat != me)
        return self.calling(me, free, rounds, state, order, calls)

    def calling(self, me, free, rounds, state, order, calls):
        left, _, mana = state
        if not order:
            made = max(call for call in calls if call is not None)
            calls = tuple(1 - made if c is None and s in left else c for s, c in enumerate(calls))
            return self.holding(me, free, rounds, state, calls)
        seat, multiples = order[0], self.table["name"] == "multiples"
        legal = (
            tuple(c for c in range(1, self.players + 1) if c not in calls) if multiples else (0, 1)
        )

        def after(call):
            more = (*calls[:seat], call, *calls[seat + 1 :])
            return self.calling(me, free, rounds, state, order[1:], more)

        if seat == me and free:
            return max(map(after, legal))
        heard = calls if multiples or self.table.get("calls") == "ordered" else (None,) * len(calls)
        mix = self.ask("call", -rounds % self.period, seat, left, mana, heard, legal)
        return sum(chance * after(call) for call, chance in mix.items())

    def holding(self, me, free, rounds, state, calls):
        (left, stalls, mana), round = state, -rounds % self.period
        by_seat = [self.pairs(round, seat, left, mana, calls) for seat in range(self.players)]

        @cache
        def after(remainder, paid):
            right = tuple(s for s in left if calls[s] % self.modulus == remainder)
            points, stay, stalled = float(me in right), left, 0
            if self.bouts:
                stay, stalled, points = right or left, stalls + 1 if right in ((), left) else 0, 0
                if len(stay) == 1 or stalled == 3:
                    points, stay, stalled = (me in stay) / len(stay), tuple(range(len(mana))), 0
            kept = tuple(own - cost for own, cost in zip(mana, paid, strict=True))
            kept = kept if (round + 1) % self.refill else self.full
            return points + self.worth(me, free, rounds - 1, stay, stalled, kept)

        def earned(own):
            chances = self.outcomes((*by_seat[:me], own, *by_seat[me + 1 :]))
            return sum(chance * after(*outcome) for outcome, chance in chances.items())

        if not (free and me in left):
            return earned(by_seat[me])
        casts = self.casts(me, left, mana)
        by_hand = [max(earned(((hand, c, 1.0),)) for c in casts) for hand in range(self.top + 1)]
        return (1 - self.noise) * max(by_hand) + self.noise * np.mean(by_hand)


def dice_shares(table, noise=0.0, policy=None):
    """Each place's share of the win: if all follow the policy, and with its own best reply."""
    game, nash = solved(table, noise)
    players, total = game.players, game.players * game.chips
    faces = product(range(1, 7), repeat=5 if table.get("dice") == "white-minus-black" else 6)
    throws = [
        sum(f[:3]) - sum(f[3:]) if len(f) == 5 else sum(-n if n % 2 else n for n in f)
        for f in faces
    ]
    rolls, counts = np.unique(throws, return_counts=True)
    chance = counts / counts.sum()
    held = np.array([c for c in product(range(total), repeat=players) if sum(c) < total])
    number = np.zeros((total + 1,) * players, int)
    number[tuple(held.T)] = range(len(held))
    centre = total - held.sum(axis=1)
    own = held[:, :1] + np.clip(rolls, -held[:, :1], centre[:, None])
    after = np.stack(np.broadcast_arrays(*held.T[1:, :, None], own))  # the roller goes last
    best = after.min(axis=0) if table.get("wins") == "fewest" else after.max(axis=0)
    final, ended = (after == best) / (after == best).sum(axis=0), after.sum(axis=0) == total
    fields = {"chips": held.repeat(len(rolls), 0), "centre": centre.repeat(len(rolls))}
    fields["roll"], legal = np.tile(rolls, len(held)), np.ones((own.size, 2), bool)
    again = mixes(game, policy or nash, "act", 0, 0, legal, **fields)[:, 1].reshape(own.shape)
    onward, found = number[tuple(after)], []
    for free in (False, True):
        shares, change = np.full((players, len(held)), 1 / players), 1
        while change > 1e-13:
            kept = np.roll(np.where(ended, final, shares[:, onward]), 1, axis=0)
            thrown = (kept @ chance)[..., None]
            rerolls = np.repeat(again[None], players, axis=0)
            if free:
                rerolls[0] = thrown[0] > kept[0]
            rerolls = (1 - noise) * rerolls + noise / 2
            new = (kept + rerolls * (thrown - kept)) @ chance
            shares, change = new, np.abs(new - shares).max()
        found.append(shares[:, 0])
    return found
