"""What went wrong in some matches, by entrant."""

from dataclasses import dataclass, field

from arena.engine.players.player import Excluded
from arena.hosting.host import Usage
from arena.hosting.state_scope import Separation

END_FAULT = "An error in match_over, which costs nothing: "


@dataclass
class FaultReport:
    """How the entrants behaved. An entrant without a fault has no log."""

    exclusions: dict[str, Excluded] = field(default_factory=dict)
    logs: dict[str, str] = field(default_factory=dict)
    usage: dict[str, Usage] = field(default_factory=dict)
    """The resources used by each isolated entrant that lasted to the end."""
    separations: dict[str, Separation] = field(default_factory=dict)
    """How each submission's matches were kept apart in the end."""
    end_faults: dict[str, str] = field(default_factory=dict)
    """The log of each entrant's first error in `match_over`, which costs it nothing."""

    def add(self, other: "FaultReport") -> None:
        """Take in the report of another batch. An entrant keeps its gravest log."""
        self.logs = other.logs | self.logs | {name: other.logs[name] for name in other.exclusions}
        self.exclusions |= other.exclusions
        self.usage |= other.usage
        self.separations |= other.separations
        self.end_faults = other.end_faults | self.end_faults
