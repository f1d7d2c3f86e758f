"""What a submission may use."""

from dataclasses import dataclass

AVERAGED_ROUNDS = 1000  # an agent may spend the time of so many rounds in advance
IMPORT_MOVES = 100  # an import that is made for each match may take the time of so many moves
# Importing one of these takes seconds, which is not its author's doing. Axelrod imports PyTorch.
SLOW_LIBRARIES, SLOW_LIBRARY_S = {"axelrod", "torch", "tensorflow", "keras", "jax"}, 60
MAX_FILE_MB = 64
MAX_OPEN_FILES = 256
MAX_SCRATCH_FILES = 10_000


@dataclass(frozen=True)
class Limits:
    """The keys of a config's [limits] table."""

    move_ms: float = 2.0
    hang_s: float = 5.0
    memory_mb: int = 1024

    @property
    def pulse_s(self) -> float:
        """The seconds between the progress signals of a process that works through many rows."""
        return min(0.1, self.hang_s / 10)
