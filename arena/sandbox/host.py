"""The player for a submission as a batch sees it, whether or not it has a process of its own."""

import math
import time
from typing import NamedTuple

from arena.engine.players.player import Excluded, Player, Seats
from arena.entrants.submission_player import LoadSpec

COPIES_S = 30.0  # for importing a submission once for each match of a batch


class Usage(NamedTuple):
    """What a submission's process took in one batch."""

    move_ms: float
    memory_mb: float
    loaded_mb: float
    """Its memory just after the import, before any match."""
    asked_solution: bool


class Host(Player):
    """Runs a submission, and tells what it has seen of it so far."""

    reads_codes = True
    batched = False
    drew_on_import = False
    shares_state = False
    """Whether state that all its matches can reach has changed."""
    copy_seconds = math.inf
    """Where it is imported for each match, what one such copy took. It is set by `finish`."""
    killed = False
    """Whether its process was killed by another than us, as when the machine lacks memory."""

    def start(self, load: LoadSpec, seats: Seats) -> None:
        """Load the agent and build its instances."""
        raise NotImplementedError

    def finish(self) -> Usage | None:
        """The batch has ended."""
        raise NotImplementedError

    def output(self) -> str:
        """What it printed, unless that went to the terminal."""
        return ""


class CopyBudget:
    """Gives up early on importing a submission for each match, where that would cost too much."""

    def __init__(self, copies: int, memory_mb: int) -> None:
        self._copies, self._memory_mb, self._loaded = copies, memory_mb, 0
        self._last, self._quickest, self._spent = 0.0, math.inf, 0.0

    def add(self, memory_mb: float) -> None:
        """One more is loaded. The first also loads the libraries, so its time says little."""
        now, self._loaded = time.monotonic(), self._loaded + 1
        if self._loaded > 1:
            # The quickest is the least disturbed by whatever else the machine is doing.
            self._quickest = min(self._quickest, now - self._last)
            self._spent += now - self._last
        self._last = now
        too_slow = self._loaded > 3 and self._quickest * self._copies > COPIES_S
        if too_slow or self._spent > 4 * COPIES_S or self._loaded > self._copies:
            raise Excluded("it is too slow to import for each match").for_want_of("time")
        if self._loaded > 1 and memory_mb > self._memory_mb:
            raise Excluded("it is too large to import for each match").for_want_of("room")
