"""Completes what a user's game says of its fields, by watching a few rounds of it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from arena.arrays import Array
from arena.engine.batch import Batch, view_name
from arena.engine.players.player import Player
from arena.engine.seeds import Match
from arena.games.field import Field
from arena.games.game import Choices, Game

TRIAL_ROUNDS, SPAN_ROUNDS = 3, 30
_KINDS: dict[str, Any] = {"b": "bool", "f": "float"}


class _TrialBatch(Batch):
    """Random play that notes the layout of every field that the game shows."""

    def __init__(self, game: Game, rounds: int = TRIAL_ROUNDS) -> None:
        matches = [Match(("",) * game.players, number) for number in range(game.players + 20)]
        super().__init__(game, rounds, 0, matches, lambda *_: Player())
        self.in_views: dict[str, Field] = {}

    def ask(self, method: str, **question: Any) -> Choices:
        for name, array in (question.get("public") or {}).items():
            self.in_views[name] = self.layout(name, array.shape[:-1], array)
        for name, array in (question.get("private") or {}).items():
            self.in_views[name] = replace(
                self.layout(name, (), array), shape=array.shape[:-2], by_seat=False
            )
        return super().ask(method, **question)

    def layout(self, name: str, shape: tuple[int, ...], array: Array) -> Field:
        """Infer a field's description from its shape and the type of its array."""
        kind = _KINDS.get(array.dtype.kind, "int")
        by_seat = shape == (self.game.players,)
        low, high = (0, 1) if kind == "bool" else (None, None)
        return Field(name, low, high, by_seat, () if by_seat else shape, kind)


def infer_fields(game: Game) -> list[Field]:
    """Return every field of a user's game. A faulty game fails here, before anything is stored.

    Trial rounds give names, shapes and kinds. They cannot prove a range, so one is known only
    where the game states it.
    """
    batch, in_rounds = _TrialBatch(game), dict[str, Field]()
    for outcome in batch.play():
        game.require_sound(outcome, batch.matches)
        arrays = {**outcome.public, "moves": outcome.moves, "points": outcome.points}
        in_rounds |= {name: batch.layout(name, a.shape[:-1], a) for name, a in arrays.items()}
    stated = {field.name: field for field in (*Game.describe_fields(game), *game.describe_fields())}
    fields = []
    for name, field in batch.in_views.items():
        alike = in_rounds.get(name) == field and view_name(name) == name
        if alike:
            del in_rounds[name]
        field = _with_statement(field, stated)
        fields.append(replace(field, name=view_name(name), title=field.heading, in_round=alike))
    fields += [replace(_with_statement(f, stated), in_view=False) for f in in_rounds.values()]
    # A question that the trial rounds never reached may show more.
    seen = {*batch.in_views, *in_rounds}
    return fields + [replace(f, in_round=False) for f in stated.values() if f.name not in seen]


def span_of_points(game: Game) -> float:
    """Return a round's most points less its fewest, from random play if they are not known."""
    if game._highest is not None:
        return game._highest - game.lowest
    points = [outcome.points.copy() for outcome in _TrialBatch(game, SPAN_ROUNDS).play()]
    return float(np.ptp(points))


def spread_of_points(game: Game, seat: int, fair: float) -> tuple[float, bool]:
    """Return the standard deviation of a seat's points in random play.

    A second value says whether all the points are 0 or 1.
    """
    batch = _TrialBatch(game, SPAN_ROUNDS)
    points = np.array([outcome.points[seat].copy() for outcome in batch.play()])
    all_or_nothing = bool(np.isin(points, (0, 1)).all()) and 0 < fair < 1
    return float(np.sqrt(fair * (1 - fair)) if all_or_nothing else points.std()), all_or_nothing


def _with_statement(seen: Field, stated: Mapping[str, Field]) -> Field:
    """Combine a field's observed layout with what the game states of its meaning."""
    if (field := stated.get(seen.name)) is None:
        return seen
    # An array as long as the table is not always by seat, so there the game's word counts.
    by_seat = seen.by_seat and not field.shape
    shape = field.shape if seen.by_seat else seen.shape
    return replace(field, by_seat=by_seat, shape=shape, kind=seen.kind, in_view=True, in_round=True)
