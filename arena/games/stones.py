"""What Evens and Odds and Multiples share: call, hold, cast, count."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from arena.arrays import Array, Bools, Floats, Ints, frozen
from arena.errors import require_range
from arena.games.field import Field
from arena.games.game import MAX_PLAYERS, Dealer, Game, Outcome, RowFields
from arena.games.magic import MAX_HAND, Magic, MagicOptions
from arena.games.spells import Costs

MAX_STONES = 1000
NO_CALL = -1


@dataclass(frozen=True)
class State:
    """What a stones game carries from one round to the next."""

    playing: Bools  # (players, matches)
    mana: Ints  # (players, matches)
    stalls: Ints  # (matches,): rounds in a row in which nobody left the bout
    assigned: Ints  # (players, matches): the calls, where they are assigned
    wanted: Ints  # (players, matches): the remainders of the assigned calls


class Stones(Game):
    """A call is right when it equals the count of all stones, modulo `modulus`."""

    calls: str
    has_bouts = False
    """Whether a wrong call puts a seat out, so that a point takes several rounds."""

    def __init__(
        self, players: int, max_stones: int, modulus: int, calls: range, magic: MagicOptions | None
    ) -> None:
        require_range("players", players, 2, MAX_PLAYERS)
        require_range("max_stones", max_stones, 1, MAX_STONES)
        self.players = players
        self.max_stones = max_stones
        self.moves = max_stones + 1
        self.modulus = modulus
        self.lowest = 0.0
        self.magic = Magic(magic, players, max_stones, modulus) if magic else None
        self._rounds_are_linked = bool(magic)
        self.options = {"call": range(calls.stop), "act": range(self.moves)}
        self.labels = {"calls": (*range(calls.stop), None)}  # NO_CALL indexes the last
        self.call_names: Sequence[str] = [str(call) for call in range(calls.stop)]
        if self.magic:
            self.options["cast"] = self.labels["casts"] = self.magic.casts

    def calling_order(self, round: int) -> list[int]:
        """Return the seats in the order in which they call, or none if the calls are assigned."""
        raise NotImplementedError

    def make_calls(self, state: State, dealer: Dealer, public: dict[str, Array]) -> Ints:
        """Ask for the calls and return them (players, matches), with NO_CALL for seats out."""
        raise NotImplementedError

    def settle(self, state: State, wanted: Ints, remainder: Ints) -> tuple[State, Floats]:
        """Return the next state and the points, given the remainder that each seat wanted."""
        return state, np.asarray(wanted == remainder, dtype=float)

    def expect(self, state: State, wanted: Ints, chances: Floats) -> Floats:
        """Return the expected points, given the chances (modulus, matches) of each remainder."""
        if wanted is state.wanted:  # assigned calls are the same in every match
            return np.asarray(chances.take(wanted[:, 0], axis=0))
        matches = chances.shape[1]
        return np.asarray(chances.ravel().take(wanted * matches + np.arange(matches)))

    def start(self, matches: int) -> State:
        nothing = np.zeros((self.players, matches), np.int64)
        # Seat 0 has number 1 in Multiples, and odds in Evens and Odds.
        numbers = nothing + np.arange(1, self.players + 1)[:, None]
        calls = frozen(numbers % len(self.options["call"]))
        return State(frozen(nothing == 0), nothing, nothing[0], calls, self.remainder(calls))

    def play(self, state: State, dealer: Dealer) -> tuple[State, Outcome]:
        public: dict[str, Array] = {"playing": state.playing}
        if self.magic:
            public["mana"] = self.magic.refilled(state.mana, dealer.round)
        calls, wanted = state.assigned, state.wanted
        if self.calls != "assigned":
            calls = self.make_calls(state, dealer, public)
            wanted = np.where(state.playing, self.remainder(calls), NO_CALL)
        public["calls"] = calls
        asked = None if state.playing.all() else state.playing
        hands, mixes = dealer.ask("act", asked=asked, public=public)
        expected = neutralised = held = None
        if self.magic:
            legal = self.magic.legal(public["mana"], state.playing)
            casts = dealer.ask(
                "cast", asked=asked, legal=legal, public=public, private={"move": hands}
            ).chosen
            held, hands = hands, self.magic.resolve(hands, casts) * state.playing
            state = replace(state, mana=public["mana"] - self.magic.cost[casts])
            public["casts"] = casts
        elif dealer.takes_scores:
            chances = self._remainder_chances(mixes)
            expected = self.expect(state, wanted, chances)
            neutralised = chances.max(axis=0) < 1 / self.modulus + 1e-9
        state, points = self.settle(state, wanted, self.remainder(hands.sum(axis=0)))
        return state, Outcome(hands, points, public, expected, neutralised, held)

    def remainder(self, stones: Ints) -> Ints:
        """Return `stones % modulus`. numpy vectorises `//` but not `%`, so this is much faster."""
        if self.modulus == 2:
            return stones & 1
        return stones - stones // self.modulus * self.modulus

    def _remainder_chances(self, mixes: Floats) -> Floats:
        """Return the chances (modulus, matches) of each remainder of the total.

        They are the cyclic convolution of all seats' mixes.
        """
        modulus = self.modulus
        folded = mixes
        if self.moves != modulus:
            folded = np.zeros((modulus, *mixes.shape[1:]))
            for low in range(0, self.moves, modulus):
                part = mixes[low : low + modulus]
                folded[: len(part)] += part
        chances = folded[:, 0]
        for seat in range(1, self.players):
            twice = np.concatenate([chances, chances])
            chances = chances * folded[0, seat]
            for held in range(1, min(modulus, self.moves)):
                chances += twice[modulus - held : 2 * modulus - held] * folded[held, seat]
        return chances

    def describe_fields(self) -> list[Field]:
        by_seat, magic = partial(Field, by_seat=True), self.magic
        calls = (*self.call_names, None)
        fields = [by_seat("playing", 0, 1, kind="bool", show="never", marks_playing=True)]
        if magic:
            fields.append(by_seat("mana", 0, int(magic.mana.max()), show="before"))
        fields.append(by_seat("calls", NO_CALL, len(calls) - 2, labels=calls, show="before"))
        if magic:
            last, names = len(magic.casts) - 1, tuple(magic.names)
            fields.append(Field("move", 0, self.max_stones, in_round=False, show="never"))
            fields.append(by_seat("casts", 0, last, labels=names, title="Spells", in_view=False))
        most = MAX_HAND if magic else self.max_stones
        return [
            *fields,
            by_seat("moves", 0, most, title="Hands", in_view=False),
            by_seat("points", 0, 1, kind="float", in_view=False, show="never"),
        ]

    def played_as_chosen(self, outcome: Outcome) -> Bools:
        playing: Bools = outcome.public["playing"]
        return playing & ~self.magic.touched(outcome.public["casts"]) if self.magic else playing

    def constants(self, seat: int) -> dict[str, Any]:
        constants: dict[str, Any] = {"modulus": self.modulus, "max_stones": self.max_stones}
        if self.magic:
            constants |= {"refill": self.magic.refill, "costs": Costs(self.magic.costs.items())}
        return constants

    @cached_property
    def payoffs(self) -> Floats:
        """Return the points by wanted remainder (the role), hand, and the others' remainder."""
        wanted, held, rest = np.ogrid[: self.modulus, : self.moves, : self.modulus]
        return np.asarray((held + rest) % self.modulus == wanted, dtype=float)

    def __getstate__(self) -> dict[str, Any]:
        """Pickle without the payoffs, which are quicker to list again than to send."""
        return {key: value for key, value in vars(self).items() if key != "payoffs"}

    def roles(self, view: RowFields) -> Ints:
        return self.remainder(view.calls)

    def rest(self, last: RowFields) -> Ints:
        return self.remainder(last.moves.sum(axis=1) - last.own(last.moves))

    def _option_names(self, method: str) -> Sequence[str]:
        if method == "cast" and self.magic:
            return [name or "no spell" for name in self.magic.names]
        return self.call_names if method == "call" else super()._option_names(method)

    def _with_magic(self, lines: Sequence[str]) -> str:
        """Join the lines of the rules, adding the rules of magic if the game has it."""
        return "\n".join([*lines, self.magic.describe()] if self.magic else lines)
