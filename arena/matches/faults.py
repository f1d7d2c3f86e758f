"""What went wrong in some matches, by entrant."""

from dataclasses import dataclass, field

from arena.engine.players.player import Excluded
from arena.entrants.entrant import Separation
from arena.sandbox.host import Usage


@dataclass
class FaultReport:
    """How the entrants behaved. An entrant without a fault has no log."""

    exclusions: dict[str, Excluded] = field(default_factory=dict)
    logs: dict[str, str] = field(default_factory=dict)
    usage: dict[str, Usage] = field(default_factory=dict)
    """Of the isolated entrants that lasted to the end."""
    separations: dict[str, Separation] = field(default_factory=dict)
    """How each submission's matches were kept apart in the end."""
    isolation_warning: str = ""
    """What this system could not keep the submissions from."""

    def add(self, other: "FaultReport") -> None:
        """Take in the report of another batch. An entrant keeps its gravest log."""
        self.logs = other.logs | self.logs | {name: other.logs[name] for name in other.exclusions}
        self.exclusions |= other.exclusions
        self.usage |= other.usage
        for name, separation in other.separations.items():
            self.separations[name] = max(separation, self.separations.get(name, separation))
        self.isolation_warning = other.isolation_warning or self.isolation_warning
