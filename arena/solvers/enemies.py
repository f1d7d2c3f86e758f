"""The players that reply to what an agent's shadows foresee, one round at a time."""

from functools import cached_property

import numpy as np

from arena.arrays import Array, Floats, Ints
from arena.engine.fields import Fields, WireFields
from arena.engine.players.player import Reply, Seats
from arena.games.stones import Stones
from arena.solvers import equilibrium
from arena.solvers.round_reply import RoundReply
from arena.solvers.shadows import Enemy, Shadows
from arena.solvers.solving import solving_of
from arena.solvers.stones import held
from arena.solvers.worst_enemy import WorstEnemy, best_move_in_table
from arena.view import BatchView

MANA_PRICE = 0.08  # the least that a point of mana must add to the chance of winning a round


class _Planning(Enemy):
    """An enemy that chooses its casts with its hands."""

    _casts: Ints

    @cached_property
    def _reply(self) -> RoundReply:
        assert isinstance(self.seats.game, Stones)
        return RoundReply(self.seats.game, MANA_PRICE)


class Coalition(_Planning):
    """Holds every seat but the victim's, and leaves it as little as it can."""

    _planner: WorstEnemy | None = None

    def answer(self, method: str, fields: Fields) -> Reply:
        if not (shadows := self.shadows):
            return Reply(None)
        game, rows = self.seats.game, _rows_around(shadows.seats)
        bouts = isinstance(game, Stones) and game.has_bouts
        if method == "call":  # outside a bout, any call can be made to win
            return Reply(self._calls(shadows, rows, fields) if bouts else None)
        answers = np.zeros(len(self.seats.seat), np.int64)
        if method == "cast":
            return Reply(self._casts)
        self._casts = answers.copy()
        if not shadows.asked("act", fields.round):  # the victim has forfeited, or is out everywhere
            return Reply(answers)
        victim = _view(shadows)
        if bouts:
            self._knock_out(shadows, victim, rows, answers)
            return Reply(answers)
        planner = self._planner = self._planner or WorstEnemy(game)
        if planner.magic:
            plan = planner.moves_and_cast(victim, *shadows.moves_and_casts())
            answers[rows], self._casts[rows[:, 0]] = plan
        else:
            legal = fields.field("legal")[rows]
            answers[rows] = planner.moves(victim, shadows.mixes.mean(axis=1), legal)
        return Reply(answers)

    def _calls(self, shadows: Shadows, rows: Ints, fields: Fields) -> Ints:
        """Join the victim's side, so that it has many rivals. One stays out, so that it can lose.

        Once the victim is out, all call alike, which drags out the bout.
        """
        seat, each = shadows.seats.seat, np.arange(len(rows))
        playing, heard = (fields.field(name)[rows[:, 0]] for name in ("playing", "calls"))
        side = heard[each, seat]
        if shadows.asked("call", fields.round):
            side = np.where(side < 0, shadows.mixes.mean(axis=1).argmax(axis=1), side)
        rivals = playing[each[:, None], self.seats.seat[rows]]
        last = rivals & (rivals.cumsum(axis=1) == rivals.sum(axis=1, keepdims=True))
        calls = np.zeros(len(self.seats.seat), np.int64)
        calls[rows] = (side.clip(0)[:, None] ^ last) * playing[each, seat, None]
        return calls

    def _knock_out(self, shadows: Shadows, victim: BatchView, rows: Ints, hands: Ints) -> None:
        """Fill in the hands and casts of a bout's round. The rival with most mana does the work."""
        game = self.seats.game
        assert isinstance(game, Stones)
        forecast = _pair_chances(shadows)
        mana = victim.mana if game.magic else 0 * victim.calls
        for row in np.flatnonzero(victim.active).tolist():
            seat, playing = int(victim.seat[row]), victim.playing[row]
            rivals = {int(self.seats.seat[r]): r for r in rows[row] if playing[self.seats.seat[r]]}
            doer = max(rivals, key=mana[row].__getitem__)
            theirs = dict.fromkeys(rivals.keys() - {doer}, np.ones(1)) | {seat: forecast[row]}
            pair = self._reply.best(doer, theirs, 1 - victim.calls[row, seat], mana[row, doer])
            hands[rivals[doer]], self._casts[rivals[doer]] = pair


class Loner(_Planning):
    """Holds one seat among the victim's, and earns as much as it can. It calls as `nash` does."""

    def answer(self, method: str, fields: Fields) -> Reply:
        game, rounds, seat, *_ = self.seats
        view = BatchView(game, fields.round, rounds, seat, fields.field)
        if method == "call":
            return Reply(equilibrium(game).call(view))
        if method == "cast":
            return Reply(self._casts)
        hands, self._casts = np.zeros((2, view.rows), np.int64)
        if not ((shadows := self.shadows) and shadows.asked("act", fields.round)):
            return Reply(None)
        rows, forecast = _rows_around(self.seats), _pair_chances(shadows)
        if not isinstance(game, Stones):
            return Reply(best_move_in_table(game, seat, forecast[rows], view.legal))
        mana = view.own(view.mana) if game.magic else hands.copy()
        wanted = game.remainder(view.own(view.calls))
        for row in np.flatnonzero(view.active).tolist():
            others = zip(shadows.seats.seat[rows[row]].tolist(), forecast[rows[row]], strict=True)
            theirs = {other: mix for other, mix in others if view.playing[row, other]}
            hands[row], self._casts[row] = self._reply.best(
                int(seat[row]), theirs, wanted[row], mana[row]
            )
        return Reply(hands)


def _view(shadows: Shadows) -> BatchView:
    """Return the victim's view of its last question."""
    game, rounds, seat, *_ = shadows.seats
    fields = WireFields(shadows.round, shadows.question.copy())
    return BatchView(game, shadows.round, rounds, seat, fields.field)


def _pair_chances(shadows: Shadows) -> Floats:
    """Return the forecast (rows, pairs) of the victim's hand and cast, after noise."""
    game = shadows.seats.game
    hands = held(shadows.mixes.mean(axis=1), solving_of(game).noise)
    if "cast" not in game.options:
        return hands
    moves, casts = shadows.moves_and_casts()
    drawn: Array = moves[..., None] == np.arange(game.moves)
    # A hand that no shadow drew is taken to come with the casts that the others came with.
    by_hand = np.einsum("rsh,rsc->rhc", drawn, casts)
    by_hand += (drawn.sum(axis=1) == 0)[..., None] * casts.sum(axis=1, keepdims=True)
    by_hand /= by_hand.sum(axis=2, keepdims=True).clip(1e-300)
    return np.asarray((hands[..., None] * by_hand).reshape(len(hands), -1))


def _rows_around(lone: Seats) -> Ints:
    """Return (matches, others): the rows of the player who holds all seats but the `lone` one.

    They are in seat order, starting from the seat after the lone one.
    """
    players = lone.game.players
    theirs: Array = lone.seat != np.arange(players)[:, None]  # (seats, matches)
    row_of = theirs.ravel().cumsum().reshape(theirs.shape) - 1
    seats = (lone.seat[:, None] + np.arange(1, players)) % players
    return np.asarray(row_of[seats, np.arange(len(seats))[:, None]])
