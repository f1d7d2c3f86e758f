"""One seat's exact best reply in a stones game, to others whose play depends only on the state."""

import numpy as np

from arena.agent import BatchAgent
from arena.arrays import Array
from arena.games.stones import NO_CALL, Stones
from arena.solvers.decision_process import DecisionProcess
from arena.solvers.questions import Ask
from arena.view import BatchView


class StonesReply(BatchAgent):
    """Plays the best reply in one seat. `value` is its points a round in a long match."""

    def __init__(self, game: Stones, seat: int, ask: Ask) -> None:
        """Raise `OutOfReach` if the reply cannot be found in a few seconds."""
        self._game, self._seat = game, seat
        process = DecisionProcess(game, seat, ask)
        self._period = process.period
        self.value, self._calls, self._pairs = process.solve()

    def start(self, view: BatchView) -> None:
        self._state = self._game.start(view.rows)

    def observe(self, last: BatchView) -> None:
        """Follow the stalls, which no view shows."""
        game, playing = self._game, last.playing.T
        wanted = np.where(playing, game.remainder(last.calls.T), NO_CALL)
        self._state = game.settle(self._state, wanted, game.remainder(last.moves.sum(axis=1)))[0]

    def call(self, view: BatchView) -> Array:
        chosen = [self._calls.get(key, -1) for key in self._keys(view)]
        sure = np.array(chosen)[:, None] == np.arange(view.legal.shape[1])
        return np.where(sure.any(axis=1, keepdims=True), sure, view.legal)

    def act(self, view: BatchView) -> Array:
        return np.array([self._pairs.get(key, (0,))[0] for key in self._keys(view)])

    def cast(self, view: BatchView) -> Array:
        by_hand = zip(self._keys(view), view.move.tolist(), strict=True)
        return np.array(
            [self._pairs[k][1 + hand] if k in self._pairs else 0 for k, hand in by_hand]
        )

    def _keys(self, view: BatchView) -> list[tuple[int, ...]]:
        mana = view.mana if self._game.magic else 0 * view.calls
        round = np.full(view.rows, view.round % self._period)
        rows = np.c_[round, self._state.stalls, view.playing, mana, view.calls]
        return [*map(tuple, rows.tolist())]


def followed_value(game: Stones, seat: int, ask: Ask) -> float:
    """Return the seat's points a round in a long match, if it plays as the others do."""
    return DecisionProcess(game, seat, ask, free=False).solve()[0]
