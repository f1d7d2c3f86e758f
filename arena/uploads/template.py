"""Tells a class's template from each author's own work."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import cache
from pathlib import PurePosixPath

from arena.uploads.notebook import NOTEBOOK, is_python, python_text
from arena.uploads.other_files import LANGUAGES, UNUSABLE
from arena.uploads.place import TEST, Paths, UploadFolder
from arena.uploads.starter import starter_code
from arena.uploads.submission import normalised_code

FEWEST_UNEDITED = 3


def template_test(
    authors: Sequence[UploadFolder], given: Collection[bytes]
) -> Callable[[UploadFolder], Paths]:
    """Make a function that lists a folder's files that are the class's template, not own work.

    A file counts if it is `given` or the starter, or if most of the class has its text. It also
    counts if most have a file at that path, and several still have the same text.
    """
    contents = [*map(_contents, authors)]
    holders = Counter(text for files in contents for text in {*files.values()})
    paths = Counter(path for files in contents for path in files)
    most = max(1, sum(map(bool, contents)) / 2)
    several = max(FEWEST_UNEDITED, most / 5)
    return lambda place: {
        path
        for path, text in _contents(place).items()
        if holders[text] > most
        or (paths[path] > most and holders[text] >= several)
        or text in given
        or _nameless(text) == _starter()
    }


def _contents(place: UploadFolder) -> dict[PurePosixPath, bytes]:
    return {path: _content(place, path) for path in _work(place) if place.readable(path)}


def own_work(place: UploadFolder, template: Paths) -> list[PurePosixPath]:
    """List the author's files outside the template that may be the agent, even a notebook."""
    return [
        path
        for path in _work(place)
        if path not in template
        and path.name != "__init__.py"
        and not TEST.fullmatch(path.stem)
        and not (place.readable(path) and not _content(place, path))
    ]


@cache
def _starter() -> bytes:
    return _nameless(normalised_code(starter_code().encode()))


def _nameless(code: bytes) -> bytes:
    """Remove the first class's name, since `arena new` names the class for its file."""
    return re.sub(rb"(?m)^class [^(\n]{1,200}", b"", code, count=1)


def _work(place: UploadFolder) -> list[PurePosixPath]:
    return place.ending(".py", NOTEBOOK, ".zip", *UNUSABLE, *LANGUAGES)


def _content(place: UploadFolder, path: PurePosixPath) -> bytes:
    data = place.tree[path].data
    return normalised_code(python_text(path.name, data)) if is_python(path) else data
