"""Players that run in this process: installed classes, and submissions under `--trust`."""

import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.agent import Agent, BatchAgent
from arena.engine.fields import Fields
from arena.engine.players.batch_agent import BatchPlayer
from arena.engine.players.plain import PlainPlayer
from arena.engine.players.plain_views import GameInfo
from arena.engine.players.player import Player, Reply, Seats
from arena.entrants.entrant import Entrant, Submission
from arena.entrants.loading import PACKAGE, helper_folders, load_agent, with_helpers


def seat_class(
    cls: type[Agent] | type[BatchAgent], params: Mapping[str, Any], seats: Seats
) -> Player:
    if issubclass(cls, BatchAgent):
        return BatchPlayer(cls, params, seats)
    return PlainPlayer(cls, params, GameInfo.of(seats.game), seats.rounds, seats.seeds)


class TrustedPlayer(Player):
    """Seats a submission unconfined. While it plays, its folder and modules are current."""

    def __init__(
        self, entrant: Entrant, submission: Submission, seats: Seats, cleanup: ExitStack
    ) -> None:
        folder = submission.origin
        if not (folder and _holds(folder, submission)):  # a debugger wants the real files
            folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="arena-")))
            submission.unpack(folder)
        self._main = folder / submission.main
        self._folders = helper_folders(folder, submission.main)
        self._alone = len(submission.files) == 1
        self._modules: dict[str, ModuleType] = {}
        with self._at_home():
            cls = load_agent(self._main, submission.class_name, entrant.params)
            self._player = seat_class(cls, entrant.params, seats)

    def observe(self, last: Fields) -> None:
        self._player.observe(last)

    def answer(self, method: str, fields: Fields) -> Reply:
        if self._alone:
            return self._player.answer(method, fields)
        with self._at_home():
            return self._player.answer(method, fields)

    @contextmanager
    def _at_home(self) -> Iterator[None]:
        home, folder, search_path = self._main.parent, Path.cwd(), sys.path
        known, no_cache = len(sys.modules), sys.dont_write_bytecode
        os.chdir(home)
        sys.dont_write_bytecode = True
        sys.path = search_path if self._alone else with_helpers(search_path, self._folders)
        sys.modules.update(self._modules)
        try:
            yield
        finally:
            os.chdir(folder)
            sys.path, sys.dont_write_bytecode = search_path, no_cache
            if len(sys.modules) != known + len(self._modules):
                for name in list(sys.modules)[known:]:
                    if name.startswith(PACKAGE) or any(_lives_in(f, name) for f in self._folders):
                        self._modules[name] = sys.modules[name]
            for name in self._modules:
                sys.modules.pop(name, None)


def _lives_in(home: Path, module: str) -> bool:
    top = home / module.partition(".")[0]
    loaded = sys.modules[module]
    file = getattr(loaded, "__file__", None) or next(iter(getattr(loaded, "__path__", [])), "")
    return str(file).startswith(str(top))


def _holds(folder: Path, submission: Submission) -> bool:
    try:
        return all((folder / name).read_bytes() == data for name, data in submission.files.items())
    except OSError:
        return False
