"""What a game is. In every array here the last axis runs over the matches of a batch."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from arena.arrays import Array, Bools, Floats, Ints, ordered_sum
from arena.errors import InputError
from arena.games.field import Field

MAX_PLAYERS = 100
MAX_TABULATED = 50_000  # joint moves
MAX_EXPECTED = 10_000  # joint moves that are still cheap to average over every round
MAX_RESTS = 128  # joint moves of the other seats that a learner can tell apart
# A subclass may replace these, and whatever begins with `describe`, and still play the same game.
ONLY_SHOWN = frozenset({"constants", "labels", "move_names", "played_as_chosen"})

Line = Callable[[Sequence[str]], str]  # what a game announces, given the seats' names


class Choices(NamedTuple):
    """The answers to one question. A seat that was not asked has option 0."""

    chosen: Ints  # (players, matches)
    mixes: Floats  # (options, players, matches), the chances that `chosen` was drawn from


class Dealer(Protocol):
    """The engine as a game sees it: it asks the agents and rolls the dice."""

    round: int
    matches: int
    takes_scores: bool
    """Whether scores are kept. If not, a game need not work out `Outcome.expected`."""

    def ask(
        self,
        method: str,
        *,
        asked: Bools | None = None,
        legal: Bools | None = None,
        public: Mapping[str, Array] | None = None,
        private: Mapping[str, Array] | None = None,
    ) -> Choices:
        """Ask the `asked` seats (players, matches) at once; by default all of them.

        `legal` broadcasts to (options, players, matches). `public` fields (..., matches) go
        into every view, and of `private` fields (..., players, matches) each seat gets its own.
        """

    def roll(self, sides: int, matches: Ints | None = None) -> Ints:
        """Draw a number below `sides` for each of the given matches; by default for all."""

    def announce(self, line: Line) -> None:
        """Tell a watching person what just happened in match 0, given the seats' names."""


class RowFields(Protocol):
    """A view of many rows as a game reads it: each field is an attribute, with the rows first."""

    rows: int
    seat: Ints

    def __getattr__(self, name: str) -> Any: ...


class Throws(NamedTuple):
    """One throw of the dice in each of some matches."""

    matches: Ints
    seat: Ints
    throw: Ints  # its number among all possible throws
    kept: Ints  # 0 if it was thrown again, and otherwise 1
    taken: Ints  # the chips that it took, or paid in if negative


@dataclass(frozen=True)
class Outcome:
    """One round of every match. `moves`, `points` and `public` enter the agents' history."""

    moves: Ints  # (players, matches)
    points: Floats  # (players, matches)
    public: Mapping[str, Array] = field(default_factory=dict)  # each (..., matches)
    expected: Floats | None = None  # the points before the luck of the last draw
    neutralised: Bools | None = None  # (matches,): every result was equally likely
    # These two are only for the viewer, so no agent sees them.
    held: Ints | None = None  # (players, matches): the hands before the spells
    throws: Sequence[Throws] = ()


class Game:
    """The rules of a game. The keyword arguments of `__init__` are its config keys.

    If everyone moves once and at once, set `players` and `moves` and write `points`.
    For turns, chance or state between rounds, write `start` and `play` instead.
    """

    players: int
    moves: int
    """The number of moves. Agents play 0 to `moves` - 1."""

    _solving: Any = None  # belongs to `solvers`, since `equilibrium` is given only the game
    _rounds_are_linked = False  # whether one round's play changes the next one's game
    _seats_alike = False  # whether the rules treat all seats the same
    _unlisted_if_unset: tuple[str, ...] = ()  # config keys that a store names only if they are set

    def points(self, moves: Ints) -> Array:
        """Return each seat's points (players, matches) for the moves (players, matches)."""
        raise NotImplementedError

    def start(self, matches: int) -> Any:
        """Return the state before the first round."""
        return None

    def play(self, state: Any, dealer: Dealer) -> tuple[Any, Outcome]:
        """Play one round of every match, and return the next state with the outcome."""
        moves, mixes = dealer.ask("act")
        return state, Outcome(
            moves, self._checked_points(moves), expected=self._expect(mixes, dealer)
        )

    def chosen_defaults(self) -> dict[str, Any]:
        """Return the values of those config keys whose default depends on other keys."""
        return {}

    def describe(self) -> str:
        """Return the rules in a few lines, for a person about to play; by default the docstring."""
        return inspect.cleandoc(type(self).__doc__ or "")

    def describe_round(self, outcome: Outcome) -> str:
        """Return a line that tells a person how the round of match 0 came out, if one is needed."""
        return ""

    def describe_fields(self) -> list[Field]:
        """Describe the fields, for prompts, replays and pages. What is left out is inferred."""
        # Both are by seat in finished rounds. The points have a line of their own.
        by_seat = partial(Field, by_seat=True, in_view=False)
        return [
            by_seat("moves", 0, self.moves - 1, labels=tuple(self.move_names)),
            by_seat("points", self.lowest, kind="float", show="never"),
        ]

    def played_as_chosen(self, outcome: Outcome) -> Bools:
        """Return a mask (players, matches) of where `outcome.moves` is the seat's own choice."""
        return np.ones(outcome.moves.shape, bool)

    def require_sound(self, outcome: Outcome, matches: int) -> None:
        """Refuse points that no tournament could rank by."""
        name, points = type(self).__name__, outcome.points
        if points.shape != (self.players, matches) or not np.isfinite(points).all():
            raise InputError(
                f"{name} must give finite points in an array shaped like moves: (players, matches)."
            )
        self.require_not_below_lowest(points.min())

    def require_not_below_lowest(self, points: float) -> None:
        """Refuse a game in which honest play can score less than a forfeit does."""
        if points < self.lowest - 1e-9 * max(1, abs(self.lowest)):
            raise InputError(
                f"{type(self).__name__} can give {points:g} points, so a forfeit at "
                f"{self.lowest:g} would pay. Set lowest to the fewest that a round can give."
            )

    def constants(self, seat: int) -> dict[str, Any]:
        """Return the fields that every view of that seat has. The values must be immutable."""
        return {}

    @cached_property
    def options(self) -> dict[str, Sequence[Any]]:
        """Return what the option numbers stand for, for each method that is asked."""
        return {"act": range(self.moves)}

    @cached_property
    def labels(self) -> dict[str, Sequence[Any]]:
        """Return, by field, what a plain agent sees in place of the field's option numbers."""
        return {}

    @cached_property
    def move_names(self) -> Sequence[str]:
        """Return the moves' names as they are shown to people."""
        return [str(move) for move in range(self.moves)]

    def _option_names(self, method: str) -> Sequence[str]:
        """Return the names of the answers to `method` as they are shown to people."""
        return self.move_names if method == "act" else [*map(str, self.options[method])]

    @cached_property
    def lowest(self) -> float:
        """Return the fewest points that a round can give, which is the score for a forfeit."""
        return 0.0 if self._table is None else float(self._table.min())

    @cached_property
    def total(self) -> float | None:
        """Return the sum of all seats' points if it is the same in every round, or else None."""
        if self._table is None:
            return None
        points = self._table.reshape(self.players, -1)
        sizes, spans = np.abs(points).max(axis=1), np.ptp(points, axis=1)
        # What is rounding error beside one seat's points may be all that another plays for.
        least_stake = spans[spans > 1e-14 * sizes].min(initial=np.inf)
        drift = np.ptp((points - points[:, :1]).sum(axis=0))
        constant = drift <= min(1e-12 * sizes.max(), 1e-6 * least_stake)
        return float(points[:, 0].sum()) if constant else None

    @cached_property
    def payoffs(self) -> Floats | None:
        """Return one seat's points against the rest (roles, moves, rests), if a table fits."""
        if self._table is None or self.moves ** (self.players - 1) > MAX_RESTS:
            return None
        own_first = [np.moveaxis(table, seat, 0) for seat, table in enumerate(self._table)]
        return np.reshape(own_first, (self.players, self.moves, -1))

    def roles(self, view: RowFields) -> Ints:
        """Return each seat's role in this round (rows, players), as an index into `payoffs`."""
        return np.repeat(np.arange(self.players)[:, None], view.rows, axis=1).T

    def rest(self, last: RowFields) -> Ints:
        """Return the other seats' moves (rows,) as an index into the last axis of `payoffs`."""
        rest = np.zeros(last.rows, dtype=np.int64)
        for seat in range(self.players):
            rest = np.where(last.seat == seat, rest, rest * self.moves + last.moves[:, seat])
        return rest

    @cached_property
    def _rules_known(self) -> bool:
        """Return whether a round surely follows the table of points, or the bundled rules."""
        kind = type(self)
        ours: Any = next(cls for cls in kind.__mro__ if cls.__module__.startswith("arena.games."))
        if ours is Game or ours.points is not Game.points:
            return kind.play is ours.play
        rules = {name for name in dir(ours) if not name.startswith(("__", "describe"))}
        return all(getattr(kind, name) is getattr(ours, name) for name in rules - ONLY_SHOWN)

    @cached_property
    def _highest(self) -> float | None:
        """Return the most points a round can give, or None unless it and `lowest` are sure."""
        if not self._rules_known:
            return None
        if self._table is not None:
            return None if self.lowest > self._table.min() else float(self._table.max())
        # The bundled games that have no table give a seat at most one point a round.
        return None if type(self).play is Game.play or type(self).points is not Game.points else 1.0

    @cached_property
    def _table(self) -> Floats | None:
        """Return the points (players, moves, ..., moves) of every joint move, if they are few."""
        simple = type(self).play is Game.play or type(self).points is not Game.points
        if not simple or self.moves**self.players > MAX_TABULATED or self.players > 30:
            return None
        joint = np.indices((self.moves,) * self.players)
        return self._checked_points(joint.reshape(self.players, -1)).reshape(joint.shape)

    def _checked_points(self, moves: Ints) -> Floats:
        points = np.asarray(self.points(moves), dtype=float)
        if points.shape != moves.shape or not np.isfinite(points).all():
            raise InputError(
                f"{type(self).__name__}.points must return finite numbers in an array shaped "
                "like moves: (players, matches)."
            )
        return points

    def _expect(self, mixes: Floats, dealer: Dealer) -> Floats | None:
        """Return each seat's expected points under `mixes`, or None if unneeded or unknown."""
        if not (dealer.takes_scores and self._rules_known):
            return None
        if self._table is None or self._table[0].size > MAX_EXPECTED:
            return None
        expected = np.moveaxis(self._table, 0, -1)[..., None]
        for seat in range(self.players):
            mix = mixes[:, seat].reshape(self.moves, *[1] * (expected.ndim - 2), -1)
            expected = ordered_sum(expected * mix)
        return expected


def move_kinds(payoffs: Floats) -> Ints:
    """Number the moves so that equivalent moves, as 1 and 3 stones may be, share a number."""
    effects = payoffs.swapaxes(0, 1).reshape(payoffs.shape[1], -1)
    return np.unique(effects, axis=0, return_inverse=True)[1].ravel()
