"""An entrant: an agent with its name and params."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from arena.agent import Agent, BatchAgent

PLAIN_ROWS = 512  # live instances of one agent; the memory limit is shared between them


@dataclass(frozen=True)
class Submission:
    """Code given by path. It holds the files' contents, so it can travel to any worker."""

    name: str
    label: str
    """Where it came from, for messages: never an absolute path."""
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    main: str = ""
    """The file that defines the agent."""
    class_name: str | None = None
    origin: Path | None = None
    """The folder that `files` are relative to, unless they came from a zip."""
    problem: str = ""
    """Why it cannot play, if that is plain without running it."""

    @cached_property
    def source_hash(self) -> str:
        hashes = {name: hashlib.sha256(data).hexdigest() for name, data in self.files.items()}
        text = ascii((sorted(hashes.items()), self.main, self.class_name, self.problem))
        return hashlib.sha256(text.encode()).hexdigest()

    @cached_property
    def normalised_hash(self) -> str | None:
        """A hash that ignores file names, line ends, blank lines and lines of comment."""
        if not self.files:
            return None
        texts = [
            b"\n".join(
                line.rstrip()
                for line in data.removeprefix(b"\xef\xbb\xbf").splitlines()
                if not re.match(rb"\s*(#|$)", line)
            )
            if name.lower().endswith(".py")
            else data
            for name, data in self.files.items()
        ]
        return hashlib.sha256(
            b"\0".join([*sorted(texts), ascii(self.class_name).encode()])
        ).hexdigest()

    def unpack(self, folder: Path) -> None:
        for name, data in self.files.items():
            if not (folder / name).is_relative_to(folder):  # on Windows, a name such as 'D:x'
                raise ValueError(name)
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)


@dataclass(frozen=True)
class Entrant:
    """One line of the leaderboard to be: a class or a submission, with its name and params."""

    name: str
    use: str
    params: Mapping[str, Any]
    code: type[Agent] | type[BatchAgent] | Submission
    source_hash: str
    isolated: bool = False
    place: str = ""
    """The config entry that names this very agent; empty for one found in a folder or zip."""
    seed_name: str = ""
    """The name that its matches are seeded by, if not its own. Two that share one share luck."""
    inspected: bool = False
    """Whether its process is searched for state that matches share."""

    @property
    def house(self) -> bool:
        """Whether it is one of ours, which are known to leave the process as they find it."""
        return isinstance(self.code, type) and self.code.__module__.startswith("arena_agents.")

    @property
    def batched(self) -> bool:
        """Whether it is known, without running it, to be a `BatchAgent`."""
        return isinstance(self.code, type) and issubclass(self.code, BatchAgent)

    @property
    def max_rows(self) -> int:
        return max(1, getattr(self.code, "max_rows", PLAIN_ROWS))
