"""What a config says about who plays whom, and how often."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ScheduleOptions:
    """The keys that shape a tournament's schedule."""

    repetitions: int
    max_tables: int
    challengers: list[str] | None
    seed: int | None
    """None asks for a secret one."""
    source: str
    """The config's name, for messages."""
    settle: float | None = None
    max_repetitions: int = 1000
    self_play: bool = False
    """Whether a table may seat an entrant more than once."""
