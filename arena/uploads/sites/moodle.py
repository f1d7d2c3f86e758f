"""Moodle: Bo Chen_123_assignsubmission_file_/ is a folder, or the start of a file's name."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from arena.uploads.person import Person
from arena.uploads.place import UploadFolder
from arena.uploads.upload import ExportedFile

NAME = re.compile(r"(.+?)_(\d+)_assignsubmission_[a-z]+_?(.*)")


def read(place: UploadFolder) -> Iterator[ExportedFile]:
    """Yield each file with its author.

    The id is Moodle's number for the assignment's participant. Only the grading worksheet has it.
    """
    for path in place.tree:
        if match := NAME.fullmatch(path.parts[0]):
            author = Person(match[1], match[2], id_is_internal=True)
            yield ExportedFile(path, author, PurePosixPath(match[3], *path.parts[1:]))
