"""What a config says about who plays whom, and how often."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ScheduleOptions:
    """The keys that shape a tournament's schedule."""

    repetitions: int
    max_tables: int
    challengers: list[str] | None
    seed: int | None
    """The tournament's seed. None asks for a secret one."""
    source: str
    """The config's name, for messages."""
    settle: float | None = None
    max_repetitions: int = 1000
    self_play: bool = False
    """Whether a table may seat an entrant more than once."""
    seed_is_guessable: bool = False
    """Whether `seed` is a small one from the config, on which a class must not play."""
    seed_is_secret: bool = False
    """Whether `seed` is another result's secret one."""
    home: Path = Path()
    """The config's folder."""
