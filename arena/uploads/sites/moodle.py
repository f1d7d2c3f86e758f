"""Moodle: Bo Chen_123_assignsubmission_file_/ is a folder, or the start of a file's name.

A group's folder has the group's name and number, and the default group has no number. Before
Moodle 4.1, each member had a copy, such as Red-Bo Chen_123_assignsubmission_file_/.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from arena.text import shared_start
from arena.uploads.person import Person
from arena.uploads.place import UploadFolder
from arena.uploads.upload import ExportedFile
from arena.uploads.worksheet import PARTICIPANT

NAME = re.compile(r"(.+?)(?:_(\d+))?_assignsubmission_[a-z]+_?(.*)")


def read(place: UploadFolder) -> Iterator[ExportedFile]:
    """Yield each file with its author.

    The id is Moodle's number for the assignment's participant, which only the grading worksheet
    has, or else for the group.
    """
    found = {path: match for path in place.tree if (match := NAME.fullmatch(path.parts[0]))}
    contents = defaultdict(set)
    for path, match in found.items():
        contents[match[1], match[2]].add((match[3], path.parts[1:], place.tree[path].size))
    groups = _groups_of_copies({key: frozenset(files) for key, files in contents.items()})
    for path, match in found.items():
        name, number = match[1], match[2] or ""
        group = groups.get((name, number), "")
        if is_copy := bool(group):
            name = name.removeprefix(f"{group}-")
        if re.fullmatch(PARTICIPANT, name):
            name = f"{name} {number}"
        else:
            group = group or name
        own = PurePosixPath(match[3], *path.parts[1:])
        author = Person(name, number, id_is_internal=True)
        yield ExportedFile(path, author, own, group=group, is_copy=is_copy)


def _groups_of_copies(contents: Mapping[tuple[str, str], object]) -> dict[tuple[str, str], str]:
    """Return each folder's group, if the names are like 'Red-Bo Chen' and members hold alike."""
    copies = defaultdict(list)
    for (name, _), files in contents.items():
        copies[name.partition("-")[0], files].append(name)
    # Two people called Jean-Luc and Jean-Paul may hand in the starter. But then most have no dash.
    dashed = {key: files for key, files in contents.items() if "-" in key[0]}
    if 2 * len(dashed) <= len(contents) or len(copies) == len(contents):
        return {}
    groups = {}
    for (name, number), files in dashed.items():
        first = name.partition("-")[0]
        members = {*copies[first, files]}
        groups[name, number] = (
            shared_start(members).rpartition("-")[0] if members - {name} else first
        )
    return groups
