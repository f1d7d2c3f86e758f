"""The player for a submission as a batch sees it, whether or not it has a process of its own."""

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


class Host(Player):
    """Runs a submission, and tells what it has seen of it so far."""

    reads_codes = True
    batched = False
    leaves_doubt = False
    """Whether it was ended before it could tell if the data that its matches share had changed."""
    killed = False
    """Whether its process was killed by another than us, as when the machine lacks memory."""

    def load(self, spec: LoadSpec, seats: Seats) -> None:
        """Import the submission."""
        raise NotImplementedError

    def build(self) -> None:
        """Build its instances."""
        raise NotImplementedError

    def look(self) -> None:
        """Compare all that its matches share with how it was. Raises `StateShared`."""
        raise NotImplementedError

    def finish(self) -> Usage | None:
        """The batch has ended."""
        raise NotImplementedError

    def output(self) -> str:
        """What it printed, unless that went to the terminal."""
        return ""
