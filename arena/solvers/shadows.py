"""Forecasts an agent by asking copies of it, its shadows.

The shadows have other seeds than the agent, and are told only what the whole table sees. So they
show what anyone who knows its code could foresee, and never one of its secrets.
"""

from collections.abc import Callable

import numpy as np

from arena.arrays import Array, Floats, Ints
from arena.engine.fields import Fields, WireFields, as_records
from arena.engine.finished import CodedFields
from arena.engine.players.player import Excluded, Player, Reply, Seats
from arena.engine.seeds import derive
from arena.games.stones import Stones
from arena.solvers.questions import legal_mixes


class ShadowReport:
    """What an agent's shadows found out about themselves."""

    unanimous = True
    """Whether the shadows always gave the same answer, so that one would do."""
    failure = ""
    """Why the shadows could not go on, if they could not."""


class Shadows:
    """The victim's shadows: `copies` rows for each of the victim's rows."""

    round, _method = -1, ""

    def __init__(
        self, make: Callable[[Seats], Player], seats: Seats, copies: int, report: ShadowReport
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
        """Put the victim's question for a call or a move to the shadows.

        The question for a cast holds the victim's secret move, so it is not passed on.
        """
        if method in ("call", "act"):
            self.round, self.question = fields.round, fields.records()
            self._method = method
            self.mixes = self._ask(method, self.question.repeat(self._copies))

    def asked(self, method: str, round: int) -> bool:
        """Say whether `mixes` answers that question of that round."""
        return (self._method, self.round) == (method, round)

    def moves_and_casts(self) -> tuple[Ints, Floats]:
        """Draw each shadow's move, and ask it for its cast.

        Return the moves and the casts' mixes.
        """
        game, seat = self.seats.game, self.seats.seat
        assert isinstance(game, Stones) and game.magic
        legal = game.magic.legal(self.question["mana"].T, self.question["playing"].T)
        legal = legal[:, seat, np.arange(len(seat))].T
        luck = self._luck.random(self.mixes.shape[:2])[..., None]
        moves = np.minimum((self.mixes.cumsum(axis=2) <= luck).sum(axis=2), self.mixes.shape[2] - 1)
        asked = self.question.repeat(self._copies)
        fields = {name: asked[name] for name in asked.dtype.names or ()}
        fields |= {"move": moves.ravel(), "legal": legal.repeat(self._copies, axis=0)}
        return moves, self._ask("cast", as_records(fields))

    def _ask(self, method: str, records: Array) -> Floats:
        """Return the shadows' mixes, as (rows, copies, options).

        An unsound mix is replaced by an even mix of the legal choices.
        """
        legal, reply = records["legal"], Reply(None)
        try:
            self._player.submit(method, WireFields(self.round, records))
            reply = self._player.collect()
        except Excluded as failure:
            self._player, self._report.failure = Player(), failure.reason
        mixes = legal_mixes(reply.answers, legal)
        mixes[[*reply.faults]] = legal_mixes(None, legal[[*reply.faults]])
        mixes = mixes.reshape(-1, self._copies, len(legal.T))
        drawn_first = self.seats.game.options.get("cast") and mixes.max(axis=2).min() < 1
        self._report.unanimous &= bool((mixes == mixes[:, :1]).all() and not drawn_first)
        return np.asarray(mixes)


class Enemy(Player):
    """A player that answers after the victim's shadows have."""

    shadows: Shadows | None = None
    seats: Seats
