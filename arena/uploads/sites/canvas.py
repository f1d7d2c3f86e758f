"""Canvas: abelann_LATE_41001_950_agent-1.py has the user's id, and then the attachment's.

A group's upload has the group's name and one member's id. With anonymous grading, the same file
is LATE_anon_Qx7Lp_950_agent-1.py.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import log1p
from pathlib import PurePosixPath
from statistics import median
from typing import NamedTuple

from arena.uploads.person import Person
from arena.uploads.place import UploadFolder
from arena.uploads.sites.canvas_attempts import attempts
from arena.uploads.upload import ExportedFile

_END = r"_(?:(?P<attachment>\d{1,30})_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
_IDS = rf"(?P<late>_LATE|_late)?_(?P<user>\d{{1,30}}){_END}"
ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>anon_(?P<user>[A-Za-z0-9]{{5}})){_END}")
# Canvas takes the underscores off a number inside a name, but not off one at its end.
PLAIN = re.compile(rf"(?P<name>.*?){_IDS}")
NUMBERED = re.compile(rf"(?P<name>(?>.*?_\d+(?=_))){_IDS}")
LIKELY = re.compile(r"(.*?)(?:_LATE|_late)?_\d{3,}_\d{3,}_.+")


class _Reading(NamedTuple):
    """One way to split a file's name."""

    file: ExportedFile
    user: int
    attachment: int


def read(place: UploadFolder) -> Iterator[ExportedFile]:
    """Yield each file under every attempt that it belongs to."""
    if not _is_export({path.parts[0] for path in place.tree}):
        return
    found = [readings for path in place.tree if (readings := _readings(path))]
    by_user = defaultdict(list)
    for each in sorted(_likeliest(found), key=lambda each: (each.attachment, each.file.late)):
        by_user[each.file.author.id].append(each.file)
    for files in by_user.values():
        yield from attempts(files, place)


def _is_export(names: set[str]) -> bool:
    """Say whether these names are Canvas's, since an author's own name may hold two numbers too."""
    authors = [match[1] for name in names if (match := LIKELY.fullmatch(name))]
    return (
        any(re.fullmatch(r"[^_]+(?:_\d+)?", author) for author in authors)
        or len(authors) > max(1, len(names) / 2)
        or any(map(ANONYMOUS.fullmatch, names))
    )


def _readings(path: PurePosixPath) -> list[_Reading]:
    name, found = path.parts[0], []
    anonymous, plain = ANONYMOUS.fullmatch(name), PLAIN.fullmatch(name)
    numbered = None if plain and plain["late"] else NUMBERED.fullmatch(name)
    for match in filter(None, [anonymous] if anonymous else [numbered, plain]):
        user, own = match["user"], PurePosixPath(match["file"] or match["typed"], *path.parts[1:])
        author, group = Person(match["name"] or user, user), "" if anonymous else match["name"]
        file = ExportedFile(path, author, own, late=bool(match["late"]), group=group)
        found.append(_Reading(file, 0 if anonymous else int(user), int(match["attachment"] or 0)))
    return found


def _likeliest(found: Sequence[Sequence[_Reading]]) -> Iterator[_Reading]:
    """Choose a reading of each name, as of team_1_41001_950_a.py or abelann_41001_950_1_a.py.

    One course's ids are of like size, so the names that have only one reading decide. Without any,
    the ids are the longer numbers.
    """
    plain = [each for each, *others in found if not others and each.attachment]
    user = median([log1p(each.user) for each in plain] or [0])
    attachment = median([log1p(each.attachment) for each in plain] or [0])

    def oddness(each: _Reading) -> float:
        if not plain:
            return -len(str(min(each.user, each.attachment or each.user)))
        apart = abs(log1p(each.attachment) - attachment) if each.attachment else 0
        return abs(log1p(each.user) - user) + apart

    return (min(readings, key=oddness) for readings in found)
