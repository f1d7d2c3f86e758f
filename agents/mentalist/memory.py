"""Counts what each opponent played, and what it faced, after every context."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .opponents import MOST_READ_APART, Opponents
from .sums import pairwise_sum

ROW_BYTES = 300_000
MOST_CELLS = 800  # for one context
WIDE = 32  # moves and faced plays together, beyond which only the first few contexts are kept
DOUBT = 0.7  # keeps a lean short while it rests on a count or two
DUST = 1e-9  # added to every count, since those that fade to subnormal numbers are slow


class Context(NamedTuple):
    """The last `order` values of one of the opponents' streams."""

    stream: str
    order: int
    decays: tuple[float, float] = (1.0, 0.8)  # of a slow and a fast count, at each visit
    by_role: bool = False  # kept apart for each call that the opponent may have now
    in_steps: bool = False  # counts the steps from the last move, and not the moves


FIRST_CONTEXTS = [
    Context("move", 0),
    Context("move", 0, decays=(0.99, 0.93)),
    Context("move", 1),
    Context("move", 2),
    Context("faced", 1),
    Context("both", 1),
    Context("step", 0, in_steps=True),
]
MORE_CONTEXTS = [
    *(Context("move", order) for order in (3, 5, 10)),
    *(Context("faced", order) for order in (2, 3, 5)),
    *(Context("both", order) for order in (2, 3)),
    Context("outcome", 1),
    Context("hand", 1),
    Context("turn", 0, by_role=True),
    Context("turn", 1, by_role=True),
    *(Context(f"neighbour {n}", 1) for n in range(1, MOST_READ_APART)),
    Context("step", 3, in_steps=True),
    Context("reaction", 1, in_steps=True),
    Context("reaction", 2, in_steps=True),
    Context("steps", 1, in_steps=True),
]


class Memory:
    """A table of fixed size for each context. When two histories meet in a cell, the later stays.

    A cell holds its history's key and then its counts, side by side so that one read gets all.
    """

    def __init__(self, opponents: Opponents) -> None:
        self.opponents = opponents
        width = opponents.moves + opponents.faces
        wanted = FIRST_CONTEXTS + (MORE_CONTEXTS if width <= WIDE else [])
        usable = (context for context in wanted if context.stream in opponents.streams)
        self.contexts = contexts = sorted(usable, key=lambda context: context.in_steps)
        self._plain = sum(not context.in_steps for context in contexts)
        self._decays = np.array([c.decays for c in contexts], np.float32).T[..., None]

        self._streams = list(dict.fromkeys(context.stream for context in contexts))
        self._bases = _column([opponents.streams[stream] for stream in self._streams])
        orders = [context.order for context in contexts]
        # _recent[order, stream]: that many last values, as the digits of a number that may wrap.
        self._recent = np.zeros((max(orders) + 1, len(self._streams), opponents.columns), np.uint32)
        self._chosen = np.array(orders), np.array([self._streams.index(c.stream) for c in contexts])
        self._by_role = _column([context.by_role for context in contexts])
        self._roles = _column([opponents.roles if c.by_role else 1 for c in contexts])

        cell = np.dtype((np.void, 4 * (1 + 2 * width)))
        histories = [
            opponents.streams[context.stream] ** context.order * int(roles)
            for context, roles in zip(contexts, self._roles[:, 0], strict=True)
        ]
        sizes = _sizes(histories, ROW_BYTES // (opponents.count * cell.itemsize))
        self._sizes = _column(sizes)
        self._columns = np.arange(opponents.columns)
        self._starts = np.cumsum([0, *sizes[:-1]])[:, None] + sum(sizes) * self._columns
        self._table = np.zeros(sum(sizes) * opponents.columns, cell)

    def recall(self, roles: Array) -> tuple[Array, Array]:
        """Which way the counts lean now: (moves, forecasts, columns) and (faces, the same)."""
        opponents = self.opponents
        keys = self._recent[self._chosen] * self._roles + self._by_role * roles.astype(np.uint32)
        self._places = self._starts + keys % self._sizes
        found = self._table.take(self._places)[..., None].view(np.float32)
        self._cells = cells = found.transpose(2, 0, 1).copy()
        cells[1:] *= (cells[0].view(np.uint32) == keys).astype(np.float32)
        cells[0] = keys.view(np.float32)
        counts = cells[1:].reshape(-1, 2, *keys.shape)
        return (
            self._lean(counts[: opponents.moves], opponents.move),
            self._lean(counts[opponents.moves :], opponents.faced),
        )

    def _lean(self, counts: Array, last: Array) -> Array:
        """Counts less their mean, scaled to a length near 1.

        Frequencies would hide a lead of one in a hundred, on which a counting opponent acts.
        """
        lean = counts - pairwise_sum(counts) / len(counts)
        lean /= np.sqrt(pairwise_sum(lean * lean) + DOUBT)
        steps = np.arange(len(counts))[:, None] - last  # negatives wrap
        in_steps = lean[:, :, self._plain :]
        in_steps[...] = in_steps[steps, :, :, self._columns].transpose(0, 2, 3, 1)
        return np.asarray(lean.reshape(len(counts), -1, len(last)))

    def learn(self, noted: Mapping[str, Array], telling: Array) -> None:
        """Count a round in the cells last recalled. Only `telling` moves count as habits."""
        moves, faces = np.arange(self.opponents.moves), np.arange(self.opponents.faces)
        counts = self._cells[1:].reshape(-1, 2, *self._places.shape)
        counts *= self._decays
        for contexts, move, faced in (
            (slice(self._plain), "move", "faced"),
            (slice(self._plain, None), "step", "faced step"),
        ):
            seen = [(moves[:, None] == noted[move]) & telling, faces[:, None] == noted[faced]]
            counts[:, :, contexts] += (np.concatenate(seen) + np.float32(DUST))[:, None, None]
        self._table.put(self._places, self._cells.transpose(1, 2, 0).copy().view(self._table.dtype))
        newest = np.array([noted[stream] for stream in self._streams], np.uint32)
        self._recent[1:] = self._recent[:-1] * self._bases + newest


def _column(numbers: list[int] | list[bool]) -> Array:
    return np.array(numbers, np.uint32)[:, None]


def _sizes(histories: list[int], room: int) -> list[int]:
    """Cells for each context: one a history, up to the largest limit that fits in `room`.

    The limit is a prime, so that the older digits of a key still have a say in its cell.
    """
    for limit in range(min(room, MOST_CELLS), 2, -1):
        fits = sum(min(count, limit) for count in histories) <= room
        if fits and all(limit % divisor for divisor in range(2, limit)):
            return [min(count, limit) for count in histories]
    return [1] * len(histories)
