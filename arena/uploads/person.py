"""A person as a roster or a course site gives them, and their entry in a class."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

# The headings that each id column may have, without case, accents, spaces or signs.
IDS = {
    "id": ("id",),
    "id number": (
        "idnumber",
        "idnummer",
        "numerodidentification",
        "numerodeid",
        "codiceidentificativo",
    ),
    "org id": ("orgdefinedid",),
    "sid": ("sid",),
    "username": (
        *("username", "login", "userid"),
        *("anmeldename", "benutzername", "nomdutilisateur", "nombredeusuario"),
    ),
    "student id": (
        "studentid",
        "studentnumber",
        "studentno",
        "matrikelnummer",
        "matrikelnr",
        "matricola",
    ),
    "sis user id": ("sisuserid",),
    "sis login id": ("sisloginid",),
    "email": (
        *("email", "emailaddress", "emailadresse", "emailadres", "adressedecourriel", "courriel"),
        *("direcciondecorreo", "correoelectronico", "indirizzoemail", "enderecodeemail"),
    ),
    "identifier": (
        "identifier",
        "rosteridentifier",
        "identifiant",
        "identificador",
        "identificativo",
    ),
    "github": ("githubusername", "github"),
}


@dataclass(frozen=True)
class Person:
    """A student on the roster, or the author of an upload."""

    name: str
    id: str = ""
    other_ids: tuple[str, ...] = ()
    """Further ids that a course site gives, such as an email address."""
    id_is_internal: bool = False
    """Whether `id` is the site's own counter, which few gradebooks have."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Their row of the roster, by our words for its columns. A gradebook needs these back."""

    @property
    def ids(self) -> list[str]:
        """All ids that the roster has for them."""
        return [self.columns[key] for key in IDS if self.columns.get(key)]

    @property
    def team_or_group(self) -> str:
        return self.columns.get("team") or self.columns.get("group", "")


class Decision(NamedTuple):
    """What the teacher's overrides say of one student."""

    team: str = ""
    use: str = ""
    """The attempt, file or 'file:Class' that plays, in place of Arena's choice."""
    late: bool | None = None
    add: float = 0.0
    grade: float | None = None
    reason: str = ""


class Entry(NamedTuple):
    """One line of a class: a student, or an upload that is no student's."""

    name: str
    """The entrant's name, which is unique, unlike the person's."""
    person: Person = Person("")
    file: str = ""
    late: bool = False
    note: str = ""
    problem: str = ""
    """Why the upload cannot play, if that is plain without running it."""
    missing: bool = False
    enrolled: bool = True
    """False for an upload that cannot be matched for certain to a student on the roster."""
    plays_as: str = ""
    """The entrant that plays for this student's team, if that has another member's name."""
    in_doubt: bool = False
    """Whether an upload that has no certain author may be this missing student's."""
    decision: Decision = Decision()

    @property
    def entrant(self) -> str:
        """The name of the entrant whose score counts for this student."""
        return self.plays_as or self.name

    @property
    def team_note(self) -> str:
        return f"in a team with {self.plays_as}" if self.plays_as else ""

    @property
    def is_late(self) -> bool:
        """Whether the entry counts as late, once the teacher's decision is applied."""
        return self.late if self.decision.late is None else self.decision.late
