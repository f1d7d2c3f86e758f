"""A submission: the files of one author's agent."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path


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
