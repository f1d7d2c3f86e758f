"""Mana and casting, for any stones game."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from arena.arrays import Bools, Ints
from arena.errors import InputError, require_range, suggest
from arena.games.spells import HOUSE_SPELLS, Cast, Casts, Spell

MAX_MANA = 1_000_000
MAX_CASTS = 20_000
MAX_HAND = 1_000_000_000


@dataclass(frozen=True)
class MagicOptions:
    """A config's `[game.magic]` table, with its spells loaded."""

    mana: int | list[int] = 4
    refill: int = 5
    spells: Mapping[str, Spell] = field(
        default_factory=lambda: {name: spell() for name, spell in HOUSE_SPELLS.items()}
    )
    costs: Mapping[str, int] = field(default_factory=dict)

    @property
    def prices(self) -> dict[str, int]:
        """Return what each spell costs: its own price, unless `costs` gives another."""
        return {name: self.costs.get(name, spell.cost) for name, spell in self.spells.items()}


class Magic:
    """The casts of one game, numbered from 0 for no spell, and what they do."""

    def __init__(self, options: MagicOptions, players: int, max_stones: int, modulus: int) -> None:
        mana = [options.mana] * players if isinstance(options.mana, int) else options.mana
        if len(mana) != players:
            raise InputError(f"magic.mana must be one number, or {players}: one for each seat.")
        for amount in mana:
            require_range("magic.mana", amount, 0, MAX_MANA)
        require_range("magic.refill", options.refill, 1, MAX_MANA)
        for name in options.costs.keys() - options.spells.keys():
            hint = suggest(name, options.spells)
            raise InputError(f"magic.costs names {name!r}, which is not in spells. {hint}")
        self.mana = np.array(mana)
        self.refill = options.refill
        # A user's spells change what is held, so they come before illusion changes the count.
        rank = {name: place for place, name in enumerate(HOUSE_SPELLS)} | {"illusion": 99}
        self.spells = dict(sorted(options.spells.items(), key=lambda item: rank.get(item[0], 50)))
        self.costs = {name: options.prices[name] for name in self.spells}
        casts: list[Cast] = []
        self.names: list[str | None] = [None]
        for name, spell in self.spells.items():
            require_range(f"the cost of {name}", self.costs[name], 0, MAX_MANA)
            amounts = spell.amounts(max_stones, modulus)
            if len(casts) + players * len(amounts) > MAX_CASTS:
                raise InputError(
                    f"magic allows at most {MAX_CASTS:,} different casts. "
                    "Use fewer players, stones or spells."
                )
            casts += [Cast(name, seat, int(n)) for seat in range(players) for n in amounts]
            words = [f"{name} {n}" if any(amounts) else name for n in amounts]
            self.names += [f"{word} on seat {seat}" for seat in range(players) for word in words]
        self.casts: tuple[Cast | None, ...] = (None, *casts)
        self.cost = np.array([0, *(self.costs[cast.spell] for cast in casts)])
        self._spell = np.array([-1, *(list(self.spells).index(cast.spell) for cast in casts)])
        self.target = np.array([-1, *(cast.target for cast in casts)])
        self.changes_only_targets = all(
            type(spell) in HOUSE_SPELLS.values() for spell in self.spells.values()
        )
        """Whether every spell is known to leave alone the hands that it is not aimed at."""
        self._amount = np.array([0, *(cast.amount for cast in casts)])

    def refilled(self, mana: Ints, round: int) -> Ints:
        """Return the mana (players, matches) at the start of `round`."""
        return mana if round % self.refill else np.broadcast_to(self.mana[:, None], mana.shape)

    def rounds_left(self, round: int, rounds: int) -> int:
        """Return the rounds until the refill or the match's end, with `round` itself."""
        return min(self.refill - round % self.refill, rounds - round)

    @property
    def useful_mana(self) -> Ints:
        """Each seat's mana, capped at what the dearest spell in every round would spend."""
        return np.asarray(np.minimum(self.mana, self.refill * self.cost.max()))

    def legal(self, mana: Ints, playing: Bools) -> Bools:
        """Return a mask (casts, players, matches) of affordable casts aimed at a seat in play."""
        legal: Bools = (self.cost[:, None, None] <= mana) & playing[self.target][:, None]
        legal[0] = True
        return legal

    def resolve(self, hands: Ints, casts: Ints) -> Ints:
        """Apply each seat's cast, and return the hands to count. Arrays are (players, matches)."""
        hands = hands.copy()
        spell_cast = self._spell[casts]
        for index, (name, spell) in enumerate(self.spells.items()):
            # A spell sees only the matches in which it was cast, and only copies.
            where = np.flatnonzero((spell_cast == index).any(axis=0))
            if where.size:
                casting, own = spell_cast[:, where] == index, casts[:, where]
                aim = Casts(np.where(casting, self.target[own], -1), casting * self._amount[own])
                hands[:, where] = _checked(name, spell, hands[:, where], aim)
        return hands

    def touched(self, casts: Ints) -> Bools:
        """Return a mask (players, matches) of the hands that some spell was aimed at."""
        aimed = self.target[casts]
        return np.asarray((aimed[:, None] == np.arange(len(casts))[:, None]).any(axis=0))

    def describe(self) -> str:
        mana = " / ".join(map(str, self.mana)) if np.ptp(self.mana) else self.mana[0]
        lines = [
            f"Magic: with your stones you may secretly cast one spell on any hand. Mana is {mana}, "
            f"reset every {self.refill} rounds. Spells resolve in this order:"
        ]
        for name, spell in self.spells.items():
            effect = inspect.cleandoc(type(spell).__doc__ or "").partition("\n")[0]
            lines.append(f"  {name} (costs {self.costs[name]}): {effect}")
        return "\n".join(lines)


def _checked(name: str, spell: Spell, hands: Ints, casts: Casts) -> Ints:
    """Apply a spell, and refuse its result unless that is a valid array of hands."""
    shape = hands.shape
    after = np.asarray(spell.apply(hands, casts))
    whole = after.shape == shape and after.dtype.kind in "iub"
    if not whole or after.min() < 0 or after.max() > MAX_HAND:
        raise InputError(
            f"the spell {name!r} must return the hands: whole numbers from 0 to {MAX_HAND:,}, "
            "in an array shaped like the one that it was given."
        )
    return after
