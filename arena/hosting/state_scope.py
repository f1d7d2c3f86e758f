"""How much of a submission each of its matches gets for itself."""

import sys
from enum import IntEnum
from typing import NamedTuple

from arena.engine.players.player import Excluded


class StateScope(IntEnum):
    """What a match has of its own. A wider scope costs time, and never changes a score."""

    INSTANCE = 0
    """Each match has only its own agent instance. All matches of a batch share one import."""
    MODULES = 1
    """Each match has its own import of the submission."""
    FILES = 2
    """Each match has its own import, and its own copy of the submission's folder."""


class Separation(NamedTuple):
    """The scope that a submission's matches need, and why."""

    scope: StateScope = StateScope.INSTANCE
    cause: str = ""
    """What the submission does, in words that follow "it", such as "changes SEEN"."""
    doubted: Excluded | None = None
    """An exclusion that sharing may have caused. It stands if the submission fails again."""
    most_rows: int = sys.maxsize
    """How many of its imports may share a process, as far as is known."""


class StateShared(Excluded):
    """Raised when matches that share an import can no longer do so."""

    def __init__(self, scope: StateScope, cause: str) -> None:
        super().__init__(f"it {cause}")
        self.separation = Separation(scope, cause)
