"""The matches that give everyone at a table every seat."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from arena.engine.seeds import Match, digest, twin_of


class Sitting(NamedTuple):
    """One repetition at one table: a match in every seat rotation."""

    table: tuple[str, ...]
    repetition: int

    def order(self, seed: int, seed_names: Mapping[str, str] | None = None) -> list[int]:
        """Return the seating of rotation 0, as places in `table`.

        Two can sit round a table in only one way, and three in two, which they take in turn.
        """
        if len(self.table) == 2:
            return [0, 1]
        if len(self.table) == 3 and len(set(self.table)) < 3:  # its mirror image is the same
            return [0, 1, 2]
        pair, mirrored = divmod(self.repetition, 2 if len(self.table) == 3 else 1)
        shared = seed_names or {}
        # Whoever shares its luck goes first, wherever its name puts it in the table.
        places = sorted(range(len(self.table)), key=lambda place: self.table[place] not in shared)
        names = [shared.get(self.table[place], self.table[place]) for place in places]
        keys = digest(8 * len(places), "seating", seed, names, pair)
        order = [places[n] for n in sorted(range(len(places)), key=lambda n: keys[8 * n :][:8])]
        return order[::-1] if mirrored else order

    def matches(self, order: Sequence[int]) -> list[Match]:
        players, twice = len(order), tuple(map(self.table.__getitem__, order)) * 2
        matches = [Match(twice[turn : turn + players], self.repetition) for turn in range(players)]
        if len(set(self.table)) < players:
            return [m._replace(twin=twin_of(m.seating, turn)) for turn, m in enumerate(matches)]
        return matches
