"""Random streams that depend on who plays, and never on where or when."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.arrays import Bools, Floats, Ints

FEW_STREAMS = 8


class Match(NamedTuple):
    """One match to play. With the seed, `seating` and `repetition` fix all of its luck."""

    seating: tuple[str, ...]
    repetition: int
    forced: Mapping[str, Ints] | None = None
    """By method, the options (first rounds, players) that replace the answers; -1 keeps one."""
    twin: int = 0
    """Under self-play, how many of its sitting's earlier rotations have the very same seating."""

    @property
    def key(self) -> tuple[int, tuple[str, ...], int]:
        """Return the key by which a tournament's matches are sorted."""
        return self.repetition, self.seating, self.twin

    @property
    def id(self) -> str:
        """Return the name by which users refer to the match. It is the same in every run."""
        twin = [self.twin] if self.twin else []
        return f"{digest(4, 'id', self.seating, *twin).hex()}-{self.repetition}"


def twin_of(seating: tuple[str, ...], rotation: int) -> int:
    """Return a match's `twin`: how many rotations before `rotation` have the same seating."""
    if len(set(seating)) == len(seating):
        return 0
    return sum(seating[-turn:] + seating[:-turn] == seating for turn in range(1, rotation + 1))


class Keys(NamedTuple):
    """The seeds of a batch.

    They are separate parts of one hash, so an agent's tells nothing of the rest.
    """

    chance: NDArray[np.uint64]  # (matches,)
    draws: NDArray[np.uint64]  # (players, matches)
    agents: NDArray[np.uint64]  # (players, matches)


def digest(size: int, *parts: object) -> bytes:
    """Return a one-way hash of JSON values, `size` bytes long."""
    return hashlib.shake_256(json.dumps(parts).encode()).digest(size)


def derive(*parts: object) -> int:
    """Derive a 64-bit seed from JSON values."""
    return int.from_bytes(digest(8, *parts), "little")


def match_keys(
    seed: int, matches: Sequence[Match], seed_names: Mapping[str, str] | None = None
) -> Keys:
    """Derive each match's seeds from the run's seed and its seating, repetition and twin."""
    players, names = len(matches[0].seating), seed_names or {}
    tables = {
        seating: digest(32, "match", seed, [names.get(name, name) for name in seating])
        for seating in {m[0] for m in matches}
    }
    size = 8 * (1 + 2 * players)
    hashes = b"".join(
        hashlib.shake_256(b"%b%d%b" % (tables[seating], repetition, b"'" * twin)).digest(size)
        for seating, repetition, _, twin in matches
    )
    words = np.frombuffer(hashes, "<u8").reshape(len(matches), -1).T.copy()
    return Keys(words[0], words[1 : 1 + players], words[1 + players :])


class Streams:
    """An array of SplitMix64 generators (Steele, Lea and Flood 2014)."""

    _STEP = np.uint64(0x9E3779B97F4A7C15)

    def __init__(self, keys: NDArray[np.uint64]) -> None:
        self._state = keys.copy()
        self._ahead: list[Floats] = []  # the next numbers of all streams, the last one first

    def uniform(self, advancing: Bools | None = None) -> Floats:
        """Draw a number in [0, 1) from every stream. A stream not `advancing` repeats its last."""
        self._state += self._STEP if advancing is None else self._STEP * advancing
        if advancing is not None or self._state.size > FEW_STREAMS:
            self._ahead = []
            return _scramble(self._state)
        if not self._ahead:  # for so few, 32 numbers each take no longer than one
            steps = self._STEP * np.arange(32, dtype=np.uint64)[::-1]
            self._ahead = [*_scramble(np.add.outer(steps, self._state))]
        return self._ahead.pop()

    def uniform_at(self, places: Ints | None) -> Floats:
        """Draw the next number from only the streams at `places`, or from all if it is None."""
        if places is None:
            return self.uniform()
        self._state[places] += self._STEP
        self._ahead = []
        return _scramble(self._state[places])


def _scramble(state: NDArray[np.uint64]) -> Floats:
    """Turn SplitMix64 states into numbers in [0, 1)."""
    bits = state >> np.uint64(30)
    bits ^= state
    bits *= np.uint64(0xBF58476D1CE4E5B9)
    bits ^= (shifted := bits >> np.uint64(27))
    bits *= np.uint64(0x94D049BB133111EB)
    bits ^= np.right_shift(bits, np.uint64(31), out=shifted)
    bits >>= np.uint64(11)
    numbers: Floats = np.multiply(bits.view(np.int64), 2.0**-53, out=shifted.view(float))
    return numbers
