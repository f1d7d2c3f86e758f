"""The rules of a live contest: who may do what and when. Every change is one transaction."""

import re
import secrets
import threading
import time
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from starlette.exceptions import HTTPException

from arena.contest.decisions import decide, team_news
from arena.contest.enrolment import columns_for, enrol, has_id
from arena.contest.info import ContestInfo
from arena.contest.moments import utc
from arena.contest.store import PASSED, ContestStore, Participant, Records, new_token
from arena.errors import InputError
from arena.matches.confinement import WAY_OUT
from arena.report.disk import csv_text, write_whole
from arena.sandbox.probe import confinement_gap
from arena.sandbox.sandbox import Sandbox
from arena.store.folder import CONTEST
from arena.text import count, one_line
from arena.uploads.other_files import LANGUAGES, MISNAMED, not_python
from arena.uploads.overrides import Override, read_overrides

LINKS, ORGANISER = "links.csv", "organiser.txt"
DAY_S = 86_400
MAX_STUDENTS = 1900  # a tournament takes 2,000 entrants


class Contest:
    """A live contest's state and the actions on it. `listeners` are called after each change."""

    def __init__(self, info: ContestInfo, folder: Path, url: str) -> None:
        self.info, self.terms, self.folder, self.url = info, info.terms, folder, url
        self.store = ContestStore(folder / CONTEST)
        self.listeners: list[Callable[[], None]] = []
        self.news: list[str] = []
        """How the roster has changed since the last start, and who is in a team."""
        self.trouble = ""
        """Why the overrides cannot be followed as they now are."""
        self._followed: object = None
        self._links_lock = threading.Lock()
        with Sandbox() as sandbox:
            gap = confinement_gap(sandbox).replace("your", "its")
        self.unsafe = gap and (
            f"This server cannot confine uploads, which could {gap}. So it takes none, and runs no "
            f"ladder. {WAY_OUT}."
        )

    def take_up(self) -> None:
        """Bring the store and the link files into line with the config, at each server start."""
        with self.changing() as records:
            if not records.get("organiser"):
                records.set("organiser", new_token())
                records.set("id", secrets.token_hex(4))
            if records.get("config") != self.terms.fingerprint:
                records.set("config", self.terms.fingerprint)
                records.changed()
            self.news = enrol(records, self.terms.roster)
            decide(records, self._overrides())
            self.news += team_news(records)
        self._write_links()

    def follow_overrides(self) -> None:
        """Take in an edit of the overrides. While they have a mistake, the earlier ones hold."""
        if not (path := self.terms.overrides):
            return
        try:
            with self.store.reading() as records:
                state = path.read_bytes(), len(records.tokens())
            if state != self._followed:
                overrides = self._overrides()
                with self.changing() as records:
                    decide(records, overrides)
            self._followed, self.trouble = state, ""
        except (InputError, OSError) as error:
            self.trouble = f"The overrides cannot be followed, so the earlier ones hold: {error}"

    def _overrides(self) -> list[Override]:
        return read_overrides(self.terms.overrides) if self.terms.overrides else []

    @contextmanager
    def changing(self) -> Iterator[Records]:
        """Open a write transaction, and call the listeners once it is committed."""
        with self.store.writing() as records:
            yield records
        for listener in self.listeners:
            listener()

    def deadline_of(self, student: Participant) -> float | None:
        """Return the student's deadline, if there is one. An extension can only add time."""
        general = self.terms.deadline
        return general and max(general, student.deadline or general)

    def closes(self, records: Records) -> float | None:
        """Return when the contest closes: at its deadline, or when the last extension ends."""
        general = self.terms.deadline
        return general and max(general, records.last_extension() or general)

    def uploads_left(self, records: Records, student: Participant) -> tuple[int, float]:
        """Return how many uploads are left of the 24-hour limit, and when the next is freed."""
        now, most = time.time(), self.terms.uploads_per_day
        recent = [v.time for v in records.versions(student.number) if v.time > now - DAY_S]
        return max(0, most - len(recent)), min(recent[-most:], default=now) + DAY_S

    def require_open(self, student: Participant) -> None:
        if self.unsafe:
            raise HTTPException(503, f"{self.unsafe} Please tell the organiser.")
        if student.withdrawn:
            raise HTTPException(403, "Your entry has been withdrawn. Ask the organiser.")
        if (deadline := self.deadline_of(student)) and time.time() > deadline:
            raise HTTPException(403, f"Uploads are closed. Your deadline was {utc(deadline)}.")

    def require_upload(self, records: Records, number: int) -> None:
        """Raise an HTTP error unless the student may upload now."""
        (student,) = records.students(number)
        self.require_open(student)
        left, freed = self.uploads_left(records, student)
        if not left:
            then = f"The next is possible at {utc(freed)}."
            if freed > (self.deadline_of(student) or freed):
                then = (
                    "No more are possible before your deadline, but you can still pick a version."
                )
            raise HTTPException(
                429,
                f"You have used your {count(self.terms.uploads_per_day, 'upload')} for 24 hours. "
                f"{then}",
                {"Retry-After": str(int(freed - time.time()) + 1)},
            )

    def upload(self, student: int, file: str, main: str, data: bytes) -> int:
        """Store an upload, and return its version number once it is on the disk."""
        with self.changing() as records:
            self.require_upload(records, student)
            return records.add_version(student, time.time(), file, main, data)

    def make_current(self, student: int, number: int) -> None:
        with self.changing() as records:
            self.require_open(*records.students(student))
            versions = records.versions(student)
            if picked := [each.number for each in versions if each.picked]:
                raise InputError(f"The organiser has put version {picked[0]} in play. Ask them.")
            good = [each for each in versions if (each.number, each.status) == (number, PASSED)]
            if not good:
                raise InputError("Only a version that has passed can play.")
            records.prefer(*good)
            records.changed()

    def add_student(self, id: str, name: str) -> int:
        id, name = (one_line(unicodedata.normalize("NFC", text)) for text in (id, name))
        if not name:
            raise InputError("A student needs a name.")
        with self.changing() as records:
            students = records.students()
            if any(has_id(each, id) if id else each.name == name for each in students):
                taken = f"the id {id}" if id else "that name"
                raise InputError(f"Another student has {taken}. Give this one an id of their own.")
            if len(students) >= MAX_STUDENTS:
                raise InputError(f"A contest takes at most {MAX_STUDENTS:,} students.")
            number = records.add_student(id, name, columns_for(id, name, self.terms.roster))
            records.changed()
        self._write_links()
        return number

    def replace_link(self, student: int) -> None:
        with self.changing() as records:
            records.update_student(student, token=new_token())
        self._write_links()

    def replace_own_link(self) -> str:
        """Replace the organiser's link, and return the new token."""
        with self.changing() as records:
            records.set("organiser", token := new_token())
        self._write_links()
        return token

    def extend(self, student: int, deadline: float | None) -> None:
        if deadline is not None:
            if not self.terms.deadline:
                raise InputError("The contest has no deadline to extend. Set one in its config.")
            if deadline <= self.terms.deadline:
                raise InputError("An extension must be later than the contest's own deadline.")
            if deadline <= time.time():
                raise InputError(f"{utc(deadline)} has already passed. Give a later time.")
        with self.changing() as records:
            records.update_student(student, deadline=deadline)

    def withdraw(self, student: int, withdrawn: bool) -> None:
        with self.changing() as records:
            records.update_student(student, withdrawn=withdrawn)
            records.changed()

    def link(self, student: Participant) -> str:
        """Return the student's private link.

        The token follows the #, which a browser sends to no server, so it reaches no log.
        """
        return f"{self.url}/me#{student.token}"

    def links_csv(self) -> str:
        with self.store.reading() as records:
            students = records.students()
        rows = [
            (each.id, each.name, self.link(each), each.columns.get("email")) for each in students
        ]
        columns = 4 if any(row[3] for row in rows) else 3
        return csv_text(row[:columns] for row in [("id", "name", "link", "email"), *rows])

    def _write_links(self) -> None:
        with self._links_lock, self.store.reading() as records:
            own = f"{self.url}/organiser#{records.get('organiser')}\n"
            for name, text in {LINKS: self.links_csv(), ORGANISER: own}.items():
                path = self.folder / name
                if not path.is_file() or path.read_bytes() != text.encode():
                    try:
                        write_whole(path, text, private=True)
                    except OSError as error:
                        raise InputError(
                            f"The links are stored, but {name} could not be written "
                            f"({error.strerror}). Free some space, and restart the server."
                        ) from None


def upload_name(given: str) -> str:
    """Return a safe file name for an upload, keeping its ending. Refuse one that is not Python."""
    name = one_line(re.split(r"[/\\]", given)[-1], 120)
    stem, _, kind = name.rpartition(".")
    if kind.lower() not in ("py", "ipynb", "zip"):
        if name.lower().endswith((*MISNAMED, *LANGUAGES)):
            raise InputError(not_python(name))
        raise InputError(
            f"Upload a .py file, a notebook or a .zip, not {name or 'a nameless file'}."
        )
    safe = re.sub(r"[^\w ()+,.-]", "_", stem[:50]).lstrip(". ")
    return f"{safe or 'agent'}.{kind.lower()}"
