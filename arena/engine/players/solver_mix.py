"""Lets a plain agent borrow the solver's play, which is written for batches."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from arena.arrays import Array
from arena.engine.mixes import as_mixes
from arena.errors import InputError
from arena.games.game import Game
from arena.view import BatchView, View


def solver_mix(view: View) -> dict[Any, float]:
    """Return the mix that the solver would answer this view with, in `call`, `act` or `cast`.

    Its chances add up to 1, and it lists only the choices that have one.
    """
    if not (advise := getattr(type(view), "_advise", None)):
        raise InputError("solver_mix needs the view that call, act or cast was given.")
    mix: dict[Any, float] = advise(view)
    return dict(mix)


class Advisor:
    """Gives the solver's mix for one method's views. `solve` returns a policy with its `game`."""

    def __init__(self, solve: Callable[[], Any], method: str) -> None:
        self._solve, self._method = solve, method
        self._round, self._known = -1, dict[object, dict[Any, float]]()

    def __call__(self, view: Any) -> dict[Any, float]:
        if view.round != self._round:
            self._round, self._known = view.round, {}
        if (key := view[:-1]) not in self._known:  # all but the history
            policy = self._solve()
            options = policy.game.options[self._method]
            answers = getattr(policy, self._method)(_one_row(view, policy.game, options))
            weights = as_mixes(np.asarray(answers), len(options))[:, 0].astype(float)
            chances = zip(options, (weights / weights.sum()).tolist(), strict=True)
            self._known[key] = {option: chance for option, chance in chances if chance}
        return self._known[key]


def _one_row(view: Any, game: Game, options: Sequence[Any]) -> BatchView:
    """Present a plain agent's view as a `BatchView` of one row."""

    def fetch(name: str) -> Array:
        if name in ("active", "legal"):
            legal = set(view.legal)
            return np.array([name == "active" or [option in legal for option in options]])
        if not hasattr(view, name):
            raise KeyError(name)
        return np.array([_numbered(getattr(view, name), game.labels.get(name))])

    return BatchView(game, view.round, view.rounds, np.array([view.seat]), fetch)


def _numbered(value: Any, labels: Sequence[Any] | None) -> Any:
    """Turn a plain view's labels back into the engine's numbers. A last label of None is -1."""
    if labels is None:
        return value
    if value in labels:
        return -1 if value is None is labels[-1] else labels.index(value)
    return [_numbered(item, labels) for item in value]
