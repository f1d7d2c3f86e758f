"""The interface through which a batch runs a submission, in this process or in another."""

from typing import NamedTuple

from arena.engine.players.player import Player, Seats
from arena.hosting.submission_player import LoadSpec


class Usage(NamedTuple):
    """What a submission's process took in one batch."""

    move_ms: float
    memory_mb: float
    loaded_mb: float
    """Its memory just after the import, before any match."""
    asked_solution: bool
    batched: bool


class Host(Player):
    """Runs a submission, and tells what it has seen of it so far."""

    reads_codes = True
    batched = False
    leaves_doubt = False
    """Whether the submission was ended before its shared data could be checked for changes."""
    killed = False
    """Whether its process was killed from outside Arena, as when the machine lacks memory."""

    def load(self, spec: LoadSpec, seats: Seats) -> None:
        """Import the submission."""
        raise NotImplementedError

    def build(self) -> None:
        """Build the agent's instances."""
        raise NotImplementedError

    def look(self) -> None:
        """Raise `StateShared` if anything that the submission's matches share has changed."""
        raise NotImplementedError

    def finish(self) -> Usage | None:
        """End the batch, and return what the submission used, if that was measured."""
        raise NotImplementedError

    def output(self) -> str:
        """Return what the submission printed, unless that went to the terminal."""
        return ""
