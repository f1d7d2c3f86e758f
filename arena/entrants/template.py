"""Tells a class's template from each author's own work."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from arena.entrants.place import TEST, UNUSABLE, Paths, Place
from arena.entrants.submission import normalised_code


def template_files(authors: Sequence[Place]) -> list[Paths]:
    """For each author, those of their files that most of the class has too."""
    contents = [
        {path: _content(place, path) for path in _work(place) if place.readable(path)}
        for place in authors
    ]
    holders = Counter(text for files in contents for text in {*files.values()})
    most = max(1, sum(map(bool, contents)) / 2)
    return [{path for path, text in files.items() if holders[text] > most} for files in contents]


def own_work(place: Place, template: Paths) -> list[PurePosixPath]:
    """Whatever else may be meant as the agent, even a notebook."""
    return [
        path
        for path in _work(place)
        if path not in template
        and path.name != "__init__.py"
        and not TEST.fullmatch(path.stem)
        and not (place.readable(path) and not _content(place, path))
    ]


def _work(place: Place) -> list[PurePosixPath]:
    return place.ending(".py", ".zip", *UNUSABLE)


def _content(place: Place, path: PurePosixPath) -> bytes:
    data = place.tree[path].data
    return normalised_code(data) if path.suffix.lower() in (".py", ".ipynb") else data
