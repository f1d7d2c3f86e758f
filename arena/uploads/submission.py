"""A submission: the files of one author's agent."""

import errno
import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from arena.engine.players.player import Excluded
from arena.text import one_line
from arena.uploads.notebook import is_python, python_text
from arena.uploads.person import Person
from arena.uploads.sources import imported_names
from arena.uploads.upload import Upload

WINDOWS = os.name == "nt"
# Windows refuses these, or else takes them for a device, a drive or a stream of another file.
_NOT_ON_WINDOWS = re.compile(
    r'(?i)[<>:"|?*\x00-\x1f]|(^|/)(con|prn|aux|nul|com[1-9]|lpt[1-9]) *($|[./])'
)
_CLASH = "another file or folder has that name"
_BAD_NAME = "this system does not allow that name"
_NAME_FAULTS = {
    errno.ENAMETOOLONG: "its path is too long",
    errno.ENOENT: "its path is too long",  # as Windows puts it
    errno.EINVAL: _BAD_NAME,
    errno.EILSEQ: _BAD_NAME,
    errno.EEXIST: _CLASH,
    errno.EISDIR: _CLASH,
    errno.ENOTDIR: _CLASH,
}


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
    """Why the submission cannot play, if that is plain without running it."""
    upload: Upload | None = None
    of_class: bool = True
    """Whether it came with other people's code, and so may only run confined.

    It is False only for a file or an author's folder that the user named.
    """

    earlier: tuple["Submission", ...] = field(default=(), repr=False)
    """The author's earlier attempts, latest first."""
    other_files: tuple["Submission", ...] = field(default=(), repr=False)
    """This attempt with each of its other agent files as the main one, for a teacher to choose."""

    @property
    def attempts(self) -> list["Submission"]:
        """This attempt and the earlier ones, each without those before it."""
        return [replace(self, earlier=()), *self.earlier]

    def __getstate__(self) -> dict[str, object]:
        """Send only this attempt to a worker."""
        return vars(self) | {"earlier": (), "other_files": ()}

    @property
    def handed_in(self) -> Upload:
        """Its `upload`, or for a submission that has none, one by an author of its own name."""
        return self.upload or Upload(Person(self.name), self.label)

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
            normalised_code(python_text(name, data)) if is_python(name) else data
            for name, data in self.files.items()
        ]
        return hashlib.sha256(
            b"\0".join([*sorted(texts), ascii(self.class_name).encode()])
        ).hexdigest()

    @cached_property
    def imported(self) -> set[str]:
        """Every word of the import lines in its code."""
        texts = (python_text(name, data) for name, data in self.files.items() if is_python(name))
        return {name for text in texts for name in imported_names(text)}

    def unpack(self, folder: Path) -> None:
        """Write the files into `folder`.

        A bad file name raises `Excluded`. A fault of the machine, such as a full disk, raises
        OSError.
        """
        written: dict[str, Path] = {}
        for name, data in self.files.items():
            path = folder / name
            if WINDOWS and _NOT_ON_WINDOWS.search(name):
                raise _cannot_write(name, _BAD_NAME)
            try:
                twin = written.setdefault(name.casefold(), path)  # some disks ignore case
                same = twin is not path and path.exists() and path.samefile(twin)
                if path.is_dir() or (same and twin.read_bytes() != data):
                    raise _cannot_write(name, _CLASH)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
            except ValueError:
                raise _cannot_write(name, _BAD_NAME) from None
            except OSError as error:
                if error.errno not in _NAME_FAULTS or not folder.is_dir():
                    raise
                raise _cannot_write(name, _NAME_FAULTS[error.errno]) from None


def normalised_code(data: bytes) -> bytes:
    """Return the code with uniform line ends, and without blank lines and lines of comment."""
    lines = data.removeprefix(b"\xef\xbb\xbf").splitlines()
    return b"\n".join(line.rstrip() for line in lines if not re.match(rb"\s*(#|$)", line))


def _cannot_write(name: str, cause: str) -> Excluded:
    return Excluded(f"cannot unpack {one_line(name, 80)}: {cause}. Rename it or leave it out.")
