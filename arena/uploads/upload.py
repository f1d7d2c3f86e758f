"""Who handed a submission in, and what else they handed in."""

from pathlib import PurePosixPath
from typing import NamedTuple


class Author(NamedTuple):
    """A person as a course site, or just a file's name, gives them."""

    name: str
    id: str = ""
    other_ids: tuple[str, ...] = ()
    """Such as an email address."""
    id_is_internal: bool = False
    """Whether the id is the site's own counter, which few gradebooks have."""


class Handed(NamedTuple):
    """One file of an export."""

    path: PurePosixPath
    author: Author
    own_name: PurePosixPath | None
    """What the author called it. None for a file that the site wrote, such as a receipt."""
    attempt: str = ""
    """The latest sorts last."""
    late: bool = False
    note: str = ""


class Upload(NamedTuple):
    """What is known of a submission from a folder or zip, besides its code."""

    author: Author
    file: str
    """Its main file as the export has it, or else the place where one was looked for."""
    late: bool = False
    notes: tuple[str, ...] = ()
    """Whatever was passed over. They name no other student."""
