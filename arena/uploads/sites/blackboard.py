"""Blackboard: Title_s260115_attempt_2026-09-12-21-36-07_agent.py, beside a receipt in ….txt."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from arena.text import shared_start
from arena.uploads.person import Person
from arena.uploads.place import UploadFolder
from arena.uploads.upload import ExportedFile

# The word before the time is in the teacher's language.
NAME = re.compile(r"(.+?_.+?)_([^\W\d_][^\d_]{0,30})_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)")
RECEIPT = re.compile(r"[^:\n]{1,40}:[ \t]*(.{1,200}) \((.{1,200})\)\s*?(?:\n|$)")  # any language


def read(place: UploadFolder) -> Iterator[ExportedFile]:
    """Yield each file with its author. A group's name stands in place of a username."""
    found = _exported(place)
    authors: dict[str, Person] = {}
    receipted = set()
    for path, match in found.items():
        if not match[4] and place.readable(path):
            receipted.add(match[1])
            line = RECEIPT.match(place.tree[path].data.decode("utf-8-sig", "replace"))
            if line and match[1].endswith(f"_{line[2]}"):
                authors[match[1]] = Person(line[1].strip(), line[2])
    title = _title({match[1] for match in found.values()}, authors)
    for path, match in found.items():
        start, _, attempt, file = match.groups()
        user = start.removeprefix(title) if start.startswith(title) else start.rpartition("_")[2]
        own = PurePosixPath(file, *path.parts[1:]) if file else None
        time = f"{attempt[:10]} {attempt[11:].replace('-', ':')}"
        group = user if start not in authors and (start in receipted or " " in user) else ""
        author = authors.get(start, Person(user, user))
        yield ExportedFile(path, author, own, attempt, time=time, group=group)


def _exported(place: UploadFolder) -> dict[PurePosixPath, re.Match[str]]:
    """Find Blackboard's names. An author's own may hold a time too, but has no receipt."""
    found = {path: match for path in place.tree if (match := NAME.fullmatch(path.parts[0]))}
    receipts = {match.group(1, 2, 3) for match in found.values() if not match[4]}
    words = {match[2] for match in found.values() if match[4] and match.group(1, 2, 3) in receipts}
    return {path: match for path, match in found.items() if match[2] in {"attempt", *words}}


def _title(starts: set[str], authors: dict[str, Person]) -> str:
    """Return the assignment's title, with the underscore that ends it in a file's name.

    Both the title and a username may hold further underscores.
    """
    for start, author in authors.items():
        return start.removesuffix(author.id)
    return shared_start(starts).rpartition("_")[0] + "_"
