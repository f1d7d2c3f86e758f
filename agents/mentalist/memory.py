"""Counts what each opponent played, and what it faced, after every context."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .opponents import MOST_READ_APART, Opponents
from .sums import DUST, add_up, lean, modulo

ROW_BYTES = 300_000
MOST_CELLS = 800  # for one context
WIDE = 32  # moves and faced plays together, beyond which only the first few contexts are kept


class Context(NamedTuple):
    """The last `order` values of one of the opponents' streams."""

    stream: str
    order: int
    decays: tuple[float, float] = (1.0, 0.8)  # of its two counts, at each visit
    by_role: bool = False  # kept apart for each call that the opponent may have now
    origin: str | None = None  # counts the steps from one of `ORIGINS`, and not the plays
    followed: bool = False  # its counts' favourites are among the selector's guesses
    pooled: bool = False  # the first count is part of a sum, which is one more forecast


# A side's own last play, the other side's, and their sum: how many of each an origin takes.
ORIGINS = {"own": (1, 0), "other": (0, 1), "sum": (1, 1)}
FIRST_CONTEXTS = [
    Context("move", 0, followed=True, pooled=True),
    Context("move", 1, followed=True, pooled=True),
    Context("move", 2, followed=True, pooled=True),
    Context("faced", 1, followed=True, pooled=True),
    Context("both", 1, followed=True),
]
FIRST_LONE_CONTEXTS = [  # only where there is one opponent to read
    Context("move", 0, decays=(0.93, 0.99), followed=True),
    Context("move", 0, origin="own"),
]
MORE_CONTEXTS = [
    Context("faced", 2, followed=True, pooled=True),
    Context("outcome", 1),
    Context("turn", 0, by_role=True),
    Context("turn", 1, by_role=True),
    *(Context(f"neighbour {n}", 1) for n in range(1, MOST_READ_APART)),
]
MORE_LONE_CONTEXTS = [
    Context("hand", 1),
    Context("reaction", 1, origin="own"),
    Context("move", 3, pooled=True),
    Context("faced", 3, pooled=True),
    Context("both", 2, followed=True),
    Context("both", 3),
    Context("steps", 1, origin="own"),
    Context("faced reaction", 2, decays=(0.8, 0.5), origin="own"),
    Context("clock", 1, origin="own"),
    Context("move", 0, decays=(0.99, 0.9), origin="other"),
    Context("move", 0, decays=(0.99, 0.9), origin="sum"),
]


class Memory:
    """A table of fixed size for each context. When two histories meet in a cell, the later stays.

    A cell holds its history's key and then its counts, side by side so that one read gets all.
    """

    def __init__(self, opponents: Opponents) -> None:
        self.opponents = opponents
        width = opponents.moves + opponents.faces
        lone = opponents.count == 1
        wanted = FIRST_CONTEXTS + FIRST_LONE_CONTEXTS * lone
        if width <= WIDE:
            wanted += MORE_CONTEXTS + MORE_LONE_CONTEXTS * lone
        usable = (context for context in wanted if context.stream in opponents.streams)
        contexts = sorted(usable, key=lambda context: context.origin is not None)
        self.forecasts = 2 * len(contexts) + 1
        self._pooled = [index for index, context in enumerate(contexts) if context.pooled]
        families = [
            [first + index for index, c in enumerate(contexts) if c.followed and c.order == order]
            for first in (0, len(contexts))
            for order in sorted({context.order for context in contexts if context.followed})
        ]
        self.followed = families if lone else []
        self._plain = sum(context.origin is None for context in contexts)
        takes = [ORIGINS[context.origin] for context in contexts if context.origin]
        self._takes = np.array(takes, np.int64).reshape(-1, 2).T[..., None]
        self._origins = np.zeros((2, len(takes), opponents.columns), np.int64)  # for each side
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
        columns = np.arange(opponents.columns)
        self._starts = np.cumsum([0, *sizes[:-1]])[:, None] + sum(sizes) * columns
        self._table = np.zeros(sum(sizes) * opponents.columns, cell)

    def recall(self, roles: Array) -> list[Array]:
        """Return how the counts lean now: (moves, forecasts, columns) and (faces, the same)."""
        opponents = self.opponents
        keys = self._recent[self._chosen] * self._roles + self._by_role * roles.astype(np.uint32)
        self._places = self._starts + keys % self._sizes
        found = self._table.take(self._places)[..., None].view(np.float32)
        self._cells = cells = found.transpose(2, 0, 1).copy()
        cells[1:] *= (cells[0].view(np.uint32) == keys).astype(np.float32)
        cells[0] = keys.view(np.float32)
        counts = cells[1:].reshape(-1, 2, *keys.shape)
        move, faced = opponents.move, opponents.faced
        sides = (counts[: opponents.moves], move, faced), (counts[opponents.moves :], faced, move)
        leans = []
        for index, (side, own, other) in enumerate(sides):
            pooled = add_up(side[:, 0].take(self._pooled, axis=1), axis=1)
            together = np.concatenate([side[:, 0], side[:, 1], pooled[:, None]], axis=1)
            leans.append(lean(together))
            if self._takes.size:
                origins = self._takes[0] * own + self._takes[1] * other
                self._origins[index] = modulo(origins, len(side))
                by_step = leans[-1][:, :-1].reshape(side.shape)[:, :, self._plain :]
                by_step[...] = _shifted(by_step, self._origins[index])
        return leans

    def learn(self, noted: Mapping[str, Array], telling: Array) -> None:
        """Count a round in the cells last recalled. Only `telling` moves count as habits."""
        moves = self.opponents.moves
        counts = self._cells[1:].reshape(-1, 2, *self._places.shape)
        counts *= self._decays
        sides = (counts[:moves], noted["move"], telling), (counts[moves:], noted["faced"], True)
        for (side, play, counted), origins in zip(sides, self._origins, strict=True):
            plays = np.arange(len(side))[:, None, None, None]
            side[:, :, : self._plain] += ((plays == play) & counted) + np.float32(DUST)
            if origins.size:
                steps = modulo(play - origins, len(side))
                side[:, :, self._plain :] += ((plays == steps) & counted) + np.float32(DUST)
        self._table.put(self._places, self._cells.transpose(1, 2, 0).copy().view(self._table.dtype))
        newest = np.array([noted[stream] for stream in self._streams], np.uint32)
        self._recent[1:] = self._recent[:-1] * self._bases + newest


def _shifted(by_step: Array, origins: Array) -> Array:
    """Turn values by step from `origins` (contexts, columns) into values by play.

    Both are (plays, 2, contexts, columns).
    """
    places = np.arange(by_step[0].size).reshape(by_step.shape[1:])
    steps = np.arange(len(by_step))[:, None, None, None] - origins  # negatives wrap
    return np.asarray(by_step.ravel().take(steps * places.size + places))


def _column(numbers: list[int] | list[bool]) -> Array:
    return np.array(numbers, np.uint32)[:, None]


def _sizes(histories: list[int], room: int) -> list[int]:
    """Return each context's cells: one a history, up to the largest limit that fits in `room`.

    The limit is a prime, so that the older digits of a key still have a say in its cell.
    """
    for limit in range(min(room, MOST_CELLS), 2, -1):
        fits = sum(min(count, limit) for count in histories) <= room
        if fits and all(limit % divisor for divisor in range(2, limit)):
            return [min(count, limit) for count in histories]
    return [1] * len(histories)
