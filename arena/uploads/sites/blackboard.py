"""Blackboard: Title_s260115_attempt_2026-09-12-21-36-07_agent.py, beside a receipt in ….txt."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from arena.text import shared_start
from arena.uploads.person import Person
from arena.uploads.place import UploadFolder
from arena.uploads.upload import ExportedFile

NAME = re.compile(r"(.+_.+)_attempt_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)")
RECEIPT = re.compile(r"[^:\n]{1,40}:[ \t]*(.{1,200}) \((.{1,200})\)\s*?(?:\n|$)")  # any language


def read(place: UploadFolder) -> Iterator[ExportedFile]:
    found = {path: match for path in place.tree if (match := NAME.fullmatch(path.parts[0]))}
    authors: dict[str, Person] = {}
    for path, match in found.items():
        if not match[3] and place.readable(path):
            line = RECEIPT.match(place.tree[path].data.decode("utf-8-sig", "replace"))
            if line and match[1].endswith(f"_{line[2]}"):
                authors[match[1]] = Person(line[1].strip(), line[2])
    title = _title({match[1] for match in found.values()}, authors)
    for path, match in found.items():
        start, attempt, file = match.groups()
        user = start.removeprefix(title) if start.startswith(title) else start.rpartition("_")[2]
        own = PurePosixPath(file, *path.parts[1:]) if file else None
        yield ExportedFile(path, authors.get(start, Person(user, user)), own, attempt)


def _title(starts: set[str], authors: dict[str, Person]) -> str:
    """Return the assignment's title, with the underscore that ends it in a file's name.

    Both the title and a username may hold further underscores.
    """
    for start, author in authors.items():
        return start.removesuffix(author.id)
    return shared_start(starts).rpartition("_")[0] + "_"
