"""A person as a roster or a course site gives them, and their entry in a class."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

# By our word for a column, the headings that it may have, without case, spaces or signs.
# A student's id is the first of these that is filled in.
IDS = {
    "id": ("id",),
    "id number": ("idnumber",),
    "org id": ("orgdefinedid",),
    "sid": ("sid",),
    "username": ("username", "login", "userid"),
    "student id": ("studentid", "studentnumber"),
    "sis user id": ("sisuserid",),
    "sis login id": ("sisloginid",),
    "email": ("email", "emailaddress"),
    "identifier": ("identifier", "rosteridentifier"),
    "github": ("githubusername", "github"),
}


@dataclass(frozen=True)
class Person:
    """A student on the roster, or the author of an upload."""

    name: str
    id: str = ""
    other_ids: tuple[str, ...] = ()
    """What a course site also gives, such as an email address."""
    id_is_internal: bool = False
    """Whether `id` is the site's own counter, which few gradebooks have."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Their row of the roster, by our words for its columns. A gradebook needs these back."""

    @property
    def ids(self) -> list[str]:
        """All ids that the roster has for them."""
        return [self.columns[key] for key in IDS if self.columns.get(key)]


class Entry(NamedTuple):
    """One line of a class: a student, or an upload that is no student's."""

    name: str
    """The name of its entrant, which unlike the person's is unique."""
    person: Person = Person("")
    file: str = ""
    late: bool = False
    note: str = ""
    problem: str = ""
    """Why it cannot play, if that is plain without running it."""
    missing: bool = False
    enrolled: bool = True
    """False for an upload that the roster has no sure place for."""
