"""Brightspace: 41015-2557369 - Nia O'Brien - Sep 12, 2026 935 PM is a folder, or starts a name."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from arena.uploads.person import Person
from arena.uploads.place import UploadFolder
from arena.uploads.upload import ExportedFile

NAME = re.compile(
    r"(?P<user>\d+)-\d+ - (?P<name>.+?) - "
    r"(?P<date>(?:[^\W\d]+\.? \d\d?|\d\d? [^\W\d]+\.?),? \d{4}|\d{4}-\d\d-\d\d) "
    r"(?P<hour>\d\d?)[_.:-]?(?P<minute>\d\d)(?:\s?(?P<half>[AaPp])\.?[Mm]\.?)?(?: - (?P<file>.+))?"
)
ID = re.compile(r"[A-Z]{0,3}\d+|[a-z\d._@-]+")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
UNDATED = "?"


def read(place: UploadFolder) -> Iterator[ExportedFile]:
    for path in place.tree:
        if match := NAME.fullmatch(path.parts[0]):
            # A group's name may come before the name, and so may a student number or a username.
            *numbers, name = match["name"].split(" - ")
            others = (*numbers, *(word for word in name.split()[:1] if not word.istitle()))
            author = Person(name, match["user"], others, id_is_internal=True)
            own = PurePosixPath(match["file"] or "", *path.parts[1:])
            moment = _moment(match)
            time = "" if moment.startswith(UNDATED) else f"{moment}:00"
            group = " - ".join(each for each in numbers if not ID.fullmatch(each))
            yield ExportedFile(path, author, own, moment, time=time, group=group)


def _moment(match: re.Match[str]) -> str:
    """Return an attempt's time as sortable text. It starts with `UNDATED` if not in English."""
    date, hour = match["date"], int(match["hour"])
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"] in "Pp")
    if word := re.search(r"[^\W\d]+", date):
        if (month := word[0][:3].lower()) not in MONTHS:
            return f"{UNDATED}{date} {hour}{match['minute']}"
        day, year = re.findall(r"\d+", date)
        date = f"{year}-{MONTHS.index(month) + 1:02}-{int(day):02}"
    return f"{date} {hour:02}:{match['minute']}"
