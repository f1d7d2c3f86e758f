"""Starts episodes of one config, one at a time, and clears up after them."""

import weakref
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium import spaces

from arena.arrays import Ints
from arena.config.load import Config, listed
from arena.config.settings import ConfigSource
from arena.engine.seeds import Match
from arena.errors import InputError, require_range
from arena.hosting.entrant import LEARNER, Entrant, named_apart
from arena.matches.session import Session
from arena.rl.episode import Encoder, Episode
from arena.rl.views import MAX_WINDOW
from arena.sandbox.sandbox import Sandbox


class Episodes:
    """A source of episodes. Closing or dropping it ends its thread and its opponents' processes."""

    def __init__(self, config: ConfigSource, window: int, unconfined: bool = False) -> None:
        require_range("window", window, 0, MAX_WINDOW)
        self._config = checked = Config(config, unconfined)
        self._setup, self.players = checked.setup, checked.rules.game.players
        self._encoder = Encoder(checked.setup.game.layout, window)
        self._opponents: list[Entrant] = []
        self._repeats = False
        self._sandbox, self._running, owned = Sandbox(), ExitStack(), ExitStack()
        owned.enter_context(self._sandbox)
        owned.enter_context(self._running)
        weakref.finalize(self, owned.close)

    def observation_space(self) -> spaces.Box:
        return spaces.Box(-1, 1, (self._encoder.layout.width(self._encoder.window),), np.float32)

    def action_space(self) -> "spaces.Discrete[np.int64]":
        return spaces.Discrete(self._encoder.layout.actions)

    def choose_opponents(self, wanted: Any) -> None:
        """Set the opponents to one agent or several, or with None to the config's entrants."""
        if wanted is None:
            found = self._config.as_round_robin().entrants()
        else:
            found = self._config.table_of(listed(wanted))
        if not found:
            raise InputError('there is no opponent. Give some, as in opponents=["markov"].')
        self._opponents = named_apart(found)
        self._repeats = self._config.self_play or len(found) < self.players - 1
        self._setup = self._setup.prepared_for(self._opponents)

    def against_opponents(self, random: np.random.Generator, seats: Ints) -> Episode:
        """Start a match for each of `seats`, with opponents drawn as for a tournament's table."""
        names, shape = [each.name for each in self._opponents], (len(seats), self.players - 1)
        if self._repeats:
            drawn = random.integers(len(names), size=shape)
        else:
            drawn = random.random((len(seats), len(names))).argsort(axis=1)[:, : shape[1]]
        tables = []
        for others, seat in zip(drawn.tolist(), seats.tolist(), strict=True):
            tables.append(seating := [names[other] for other in others])
            seating.insert(seat, LEARNER)
        return self._start(random, tables, seats, np.arange(len(seats)))

    def in_every_seat(self, random: np.random.Generator) -> Episode:
        seats = np.arange(self.players)
        return self._start(random, [[LEARNER] * self.players], seats, np.zeros_like(seats))

    def close(self) -> None:
        """End the running episode and the sandbox. New episodes can still be started."""
        self._running.close()
        self._sandbox.__exit__()

    def _start(
        self, random: np.random.Generator, tables: Sequence[list[str]], seats: Ints, rows: Ints
    ) -> Episode:
        self._running.close()
        setup = replace(self._setup, seed=int(random.integers(2**63)))
        matches = [Match(tuple(table), number) for number, table in enumerate(tables)]
        seated = {name for match in matches for name in match.seating}
        entrants = {each.name: each for each in self._opponents if each.name in seated}
        session = Session(setup, entrants, matches, LEARNER, self._sandbox)
        return Episode(self._running.enter_context(session), setup, self._encoder, seats, rows)


def as_actions(given: Any, rows: int) -> Ints:
    actions = np.asarray(given).reshape(-1)
    if len(actions) != rows or actions.dtype.kind not in "iub":
        wanted = "a whole number" if rows == 1 else f"{rows:,} whole numbers"
        raise InputError(f"an action must be {wanted}, not {np.asarray(given)!r}.")
    return actions.astype(np.int64, copy=False)
