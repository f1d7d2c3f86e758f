"""Who handed a submission in, and what else they handed in."""

from pathlib import PurePosixPath
from typing import NamedTuple

from arena.uploads.person import Person


class ExportedFile(NamedTuple):
    """One file of an export."""

    path: PurePosixPath
    author: Person
    own_name: PurePosixPath | None
    """The author's name for the file. None for a file that the site wrote, such as a receipt."""
    attempt: str = ""
    """A key for the attempt that the file belongs to. The latest attempt sorts last."""
    late: bool = False
    note: str = ""
    time: str = ""
    """When the attempt was handed in, as the site shows it, in the form '2027-03-01 17:00:00'."""
    group: str = ""
    """The name that the site gives to the group that handed it in, if it may be a group's."""
    is_copy: bool = False
    """Whether the site gave each member of that group a copy, under the member's own name."""


class Upload(NamedTuple):
    """What is known of a submission from a folder or zip, besides its code."""

    author: Person
    file: str
    """The main file's path in the export, or else the place where it was looked for."""
    late: bool = False
    notes: tuple[str, ...] = ()
    """Notes on what was passed over. They name no other student."""
    time: str = ""
    group: str = ""
    is_copy: bool = False
    """These three are as in `ExportedFile`."""
