"""Spells: each is given the hands and returns the hands."""

from collections import namedtuple
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from arena.arrays import Bools, Ints


class Cast(namedtuple("Cast", "spell target amount")):
    """One spell, by name, on the hand of seat `target`. Spells without an amount have 0."""

    __slots__ = ()
    spell: str
    target: int
    amount: int

    def __new__(cls, spell: str, target: int, amount: int | None = 0) -> "Cast":
        return super().__new__(cls, spell, target, 0 if amount is None else amount)


class Costs(tuple[tuple[str, int], ...]):
    """Pairs of a spell and its cost, which can also be read by name: `view.costs["split"]`."""

    __slots__ = ()

    def __getitem__(self, key: Any) -> Any:
        return dict(self)[key] if isinstance(key, str) else super().__getitem__(key)

    def __contains__(self, key: object) -> bool:
        return key in dict(self) if isinstance(key, str) else super().__contains__(key)

    def get(self, spell: str, default: Any = None) -> Any:
        return dict(self).get(spell, default)

    def items(self) -> tuple[tuple[str, int], ...]:
        return tuple(self)


@dataclass(frozen=True)
class Casts:
    """Who cast one spell in this round. Every array is (players, matches)."""

    target: Ints
    """By caster: the seat aimed at, or -1 if that caster did not cast this spell."""
    amount: Ints
    """By caster: the amount cast, or 0 if that caster did not cast this spell."""

    @property
    def hit(self) -> Bools:
        """Return, for each hand, whether anyone cast the spell on it."""
        return np.asarray(self._aimed().any(axis=0))

    @property
    def total(self) -> Ints:
        """Return, for each hand, the sum of the amounts cast on it."""
        return np.asarray((self._aimed() * self.amount[:, None]).sum(axis=0))

    @property
    def agreed(self) -> Ints:
        """Return the amount cast on each hand, or -1 if there is none or the casters differ."""
        aimed, amount = self._aimed(), self.amount[:, None]
        highest = np.where(aimed, amount, -1).max(axis=0)
        return np.where((aimed & (amount != highest)).any(axis=0), -1, highest)

    def _aimed(self) -> Bools:
        """Return a mask (caster, hand, matches) of who aimed the spell at which hand."""
        return np.asarray(self.target[:, None] == np.arange(len(self.target))[:, None])


class Spell:
    """A way to change how many stones there are. Its name is the class's, in lower case."""

    cost: int = 1

    def amounts(self, max_stones: int, modulus: int) -> Sequence[int]:
        """Return the amounts that a caster may choose from. By default there is only 0."""
        return (0,)

    def apply(self, hands: Ints, casts: Casts) -> Ints:
        """Return the hands (players, matches) after all of this round's casts of the spell."""
        raise NotImplementedError


class Tamper(Spell):
    """Creates this many stones in place of what the target chose."""

    cost = 2

    def amounts(self, max_stones: int, modulus: int) -> Sequence[int]:
        return range(max_stones + 1)

    def apply(self, hands: Ints, casts: Casts) -> Ints:
        agreed = casts.agreed
        return np.where(agreed >= 0, agreed, hands)


class Plant(Spell):
    """This many more stones appear."""

    def amounts(self, max_stones: int, modulus: int) -> Sequence[int]:
        return range(1, modulus + 1)

    def apply(self, hands: Ints, casts: Casts) -> Ints:
        return hands + casts.total


class Split(Spell):
    """Every stone becomes two."""

    cost = 2

    def apply(self, hands: Ints, casts: Casts) -> Ints:
        return np.where(casts.hit, 2 * hands, hands)


class Merge(Spell):
    """The stones fuse into one; an empty hand stays empty."""

    def apply(self, hands: Ints, casts: Casts) -> Ints:
        return np.where(casts.hit, np.minimum(hands, 1), hands)


class Illusion(Tamper):
    """The hand is counted as this many, whatever it holds."""

    cost = 3


HOUSE_SPELLS: dict[str, type[Spell]] = {
    "tamper": Tamper,
    "plant": Plant,
    "split": Split,
    "merge": Merge,
    "illusion": Illusion,
}
