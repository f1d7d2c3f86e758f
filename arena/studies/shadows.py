"""An enemy that forecasts an agent by asking copies of it, and then plays the best reply.

The shadows have other seeds than the agent, and are told only what the whole table sees. So they
show what anyone who knows its code could foresee, and never one of its secrets.
"""

from collections.abc import Callable

import numpy as np

from arena.arrays import Array, Floats, Ints
from arena.engine.fields import Fields, WireFields, as_records
from arena.engine.finished import CodedFields, FinishedFields
from arena.engine.mixes import as_mixes
from arena.engine.players.player import END, Excluded, Player, Reply, Seats
from arena.engine.seeds import derive
from arena.matches.play import MakePlayer
from arena.solvers.worst_enemy import WorstEnemy
from arena.view import BatchView

SHADOW, ENEMY = "shadow\n", "shadows\n"  # a line break keeps them apart from any agent's name


class ShadowPlay:
    """Seats `victim` against `ENEMY`, who holds all other seats. `SHADOW` is its unseated copy.

    The matches must be in the order of the victim's seats, so that its rows are in theirs.
    """

    def __init__(self, victim: str, copies: int) -> None:
        self._victim, self._copies = victim, copies
        self.unanimous = True
        """Whether the shadows always gave the same answer, so that one would do."""
        self.failure = ""
        """Why the shadows could not go on, if they could not."""

    def __call__(self, usual: MakePlayer) -> MakePlayer:
        enemy, self.failure = _Enemy(), ""  # a batch may be played again

        def make_player(name: str, seats: Seats) -> Player:
            if name == ENEMY:
                enemy.seats = seats
                return enemy
            real = usual(name, seats)
            enemy.shadows = _Shadows(lambda more: usual(SHADOW, more), seats, self._copies, self)
            return _Followed(real, enemy.shadows)

        return make_player


class _Shadows:
    """The copies: so many rows for each of the victim's."""

    asked = False

    def __init__(
        self, make: Callable[[Seats], Player], seats: Seats, copies: int, report: ShadowPlay
    ) -> None:
        self.seats, self._copies, self._report, self._player = seats, copies, report, Player()
        seeds = [derive("shadow", seed, copy) for seed in seats.seeds for copy in range(copies)]
        self._luck = np.random.default_rng(seeds[0])
        try:
            self._player = make(seats._replace(seat=seats.seat.repeat(copies), seeds=seeds))
        except Excluded as failure:
            report.failure = failure.reason

    def observe(self, last: CodedFields) -> None:
        self._player.observe(CodedFields(last.round, last.table, last.numbers.repeat(self._copies)))

    def hear(self, method: str, fields: Fields) -> None:
        """The victim's question for a cast holds its secret move, and so is not passed on."""
        if method in ("call", "act"):
            self.round, self.question = fields.round, fields.records()
            self.asked = method == "act"
            self.mixes = self._ask(method, self.question.repeat(self._copies))

    def moves_and_casts(self, legal: Array) -> tuple[Ints, Floats]:
        """Each draws its move, and is at once asked for the cast that goes with it."""
        luck = self._luck.random(self.mixes.shape[:2])[..., None]
        moves = np.minimum((self.mixes.cumsum(axis=2) <= luck).sum(axis=2), self.mixes.shape[2] - 1)
        asked = self.question.repeat(self._copies)
        fields = {name: asked[name] for name in asked.dtype.names or ()}
        fields |= {"move": moves.ravel(), "legal": legal.repeat(self._copies, axis=0)}
        return moves, self._ask("cast", as_records(fields))

    def _ask(self, method: str, records: Array) -> Floats:
        """(rows, copies, options): their mixes. An unsound one counts as any legal choice."""
        legal, reply = records["legal"], Reply(None)
        try:
            self._player.submit(method, WireFields(self.round, records))
            reply = self._player.collect()
        except Excluded as failure:
            self._player, self._report.failure = Player(), failure.reason
        mixes = (legal if reply.answers is None else as_mixes(reply.answers, len(legal.T)).T) * 1.0
        mixes = np.where(legal & (mixes > 0) & (mixes < 1e300), mixes, 0)
        mixes[list(reply.faults)] = 0
        mixes = np.where(mixes.any(axis=1, keepdims=True), mixes, legal)
        mixes = (mixes / mixes.sum(axis=1, keepdims=True)).reshape(-1, self._copies, len(legal.T))
        drawn_first = self.seats.game.options.get("cast") and mixes.max(axis=2).min() < 1
        self._report.unanimous &= bool((mixes == mixes[:, :1]).all() and not drawn_first)
        return np.asarray(mixes)


class _Followed(Player):
    """The victim's own player, with the shadows listening in."""

    reads_codes = True

    def __init__(self, real: Player, shadows: _Shadows) -> None:
        self._real, self._shadows, self.hears_end = real, shadows, real.hears_end

    def observe(self, last: FinishedFields) -> None:
        self._real.observe(last)
        self._shadows.observe(last.coded())

    def submit(self, method: str, fields: Fields) -> None:
        self._real.submit(method, fields)
        if method != END:
            self._shadows.hear(method, fields)

    def collect(self) -> Reply:
        return self._real.collect()


class _Enemy(Player):
    """Holds every seat but the victim's. It answers after the shadows have."""

    shadows: _Shadows | None = None
    seats: Seats
    _planner: WorstEnemy | None = None

    def answer(self, method: str, fields: Fields) -> Reply:
        # Any call can be made to win. A victim that has forfeited is no longer asked.
        if not ((shadows := self.shadows) and shadows.asked) or method == "call":
            return Reply(None)
        if not self._planner:
            self._planner, self._rows = WorstEnemy(self.seats.game), self._by_victim(shadows.seats)
        answers = np.zeros(len(self.seats.seat), np.int64)
        if method == "cast":
            answers[self._rows[:, 0]] = self._casts
        else:
            answers[self._rows] = self._plan(self._planner, shadows, fields.field("legal"))
        return Reply(answers)

    def _plan(self, planner: WorstEnemy, shadows: _Shadows, legal: Array) -> Ints:
        game, rounds, seat, *_ = shadows.seats
        fields = WireFields(shadows.round, shadows.question.copy())
        victim = BatchView(game, shadows.round, rounds, seat, fields.field)
        if not planner.magic:
            return planner.moves(victim, shadows.mixes.mean(axis=1), legal[self._rows])
        affordable = planner.magic.cost <= victim.own(victim.mana)[:, None]
        moves, self._casts = planner.moves_and_cast(victim, *shadows.moves_and_casts(affordable))
        return moves

    def _by_victim(self, victim: Seats) -> Ints:
        """(the victim's rows, others): our rows in its match, from the seat after its own."""
        players = victim.game.players
        ours = victim.seat != np.arange(players)[:, None]  # (seats, matches)
        row_of = ours.ravel().cumsum().reshape(ours.shape) - 1
        seats = (victim.seat[:, None] + np.arange(1, players)) % players
        return np.asarray(row_of[seats, np.arange(len(seats))[:, None]])
