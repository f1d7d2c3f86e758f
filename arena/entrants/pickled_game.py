"""A game, packed for another process."""

import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from arena.engine.players.player import explain
from arena.entrants.loading import run_source
from arena.errors import InputError
from arena.games.game import Game


class Source(NamedTuple):
    """A user's game or spell file."""

    module: str
    filename: str
    text: bytes


class PickledGame(NamedTuple):
    sources: tuple[Source, ...]
    pickled: bytes
    foreign: bool
    """Whether any of its code is a user's."""

    def open(self) -> Game:
        for source in self.sources:
            if source.module not in sys.modules:
                run_source(*source)
        game: Game = pickle.loads(self.pickled)
        return game


@contextmanager
def blame_the_rules(foreign: bool = True) -> Iterator[None]:
    """Report an error in a user's game or spell by its file and line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if not foreign or isinstance(error, InputError):
            raise
        raise InputError(f"the game or one of its spells failed: {explain(error)[0]}") from None
