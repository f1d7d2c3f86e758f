"""What went wrong in some matches, by entrant."""

from dataclasses import dataclass, field

from arena.engine.players.player import Excluded
from arena.sandbox.remote import Usage


@dataclass
class FaultReport:
    """How the entrants behaved. An entrant without a fault has no log."""

    exclusions: dict[str, Excluded] = field(default_factory=dict)
    logs: dict[str, str] = field(default_factory=dict)
    usage: dict[str, Usage] = field(default_factory=dict)
    """Of the isolated entrants that lasted to the end."""
    isolation_warning: str = ""
    """What this system could not keep the submissions from."""
