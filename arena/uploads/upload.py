"""Who handed a submission in, and what else they handed in."""

from pathlib import PurePosixPath
from typing import NamedTuple

from arena.uploads.person import Person


class ExportedFile(NamedTuple):
    """One file of an export."""

    path: PurePosixPath
    author: Person
    own_name: PurePosixPath | None
    """What the author called it. None for a file that the site wrote, such as a receipt."""
    attempt: str = ""
    """The latest sorts last."""
    late: bool = False
    note: str = ""


class Upload(NamedTuple):
    """What is known of a submission from a folder or zip, besides its code."""

    author: Person
    file: str
    """Its main file as the export has it, or else the place where one was looked for."""
    late: bool = False
    notes: tuple[str, ...] = ()
    """Whatever was passed over. They name no other student."""
