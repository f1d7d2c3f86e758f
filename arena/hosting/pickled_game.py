"""A game, packed for another process."""

import pickle
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from arena.engine.observation import Layout
from arena.engine.players.player import explain
from arena.errors import InputError
from arena.games.game import Game
from arena.hosting.main_file import run_source


class RulesFile(NamedTuple):
    """A user's game or spell file."""

    module: str
    filename: str
    text: bytes


class PickledGame(NamedTuple):
    """A game with the code that it needs. Each `open` gives a copy of its own."""

    pickled: bytes
    layout: Layout
    """How its fields become an observation for training."""
    sources: tuple[RulesFile, ...]
    modules: tuple[str, ...]
    """The user's other modules that the game comes from."""

    @classmethod
    def of(
        cls,
        game: Game,
        layout: Layout,
        sources: Sequence[RulesFile] = (),
        classes: Sequence[type] = (),
    ) -> "PickledGame":
        """Pack a game. `classes` are those of the game and its spells that a user wrote."""
        modules = {base.__module__ for each in classes for base in each.__mro__}
        modules -= {source.module for source in sources}
        return cls(b"", layout, tuple(sources), tuple(sorted(modules))).repacked(game)

    @property
    def foreign(self) -> bool:
        """Whether any of its code is a user's."""
        return bool(self.sources or self.modules)

    def repacked(self, game: Game) -> "PickledGame":
        """Return a copy that holds `game` instead, which is the same game after being solved."""
        from arena.hosting import installed  # too slow an import for a submission's process

        with blame_the_rules(self.foreign):
            return self._replace(pickled=installed.dumps(game, self.modules))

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
