"""Gives each author of an export one folder, which holds their latest attempt."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from arena.text import listing
from arena.uploads.notebook import is_python
from arena.uploads.place import UploadFolder
from arena.uploads.sites import blackboard, brightspace, canvas, gradescope, moodle
from arena.uploads.trees import Tree
from arena.uploads.upload import ExportedFile, Upload

# Canvas's names are the least distinctive, so it comes last.
SITES = (gradescope, moodle, blackboard, brightspace, canvas)
MOST_ATTEMPTS = 20  # of one author


class Attempt(NamedTuple):
    """One author's latest attempt."""

    upload: Upload
    paths: Mapping[PurePosixPath, PurePosixPath]
    """Each file's path in the export, keyed by the author's own name for it."""
    problem: str = ""
    main: str = ""
    """The agent's file, if the author has said which it is."""
    earlier: Sequence[tuple["Attempt", Tree]] = ()
    """The attempts before it, latest first, each with its files."""


class Export(NamedTuple):
    """An export regrouped into a folder for each author.

    `attempts` is keyed by folder in `tree`. Files that are nobody's stay where they were.
    """

    tree: Tree
    attempts: dict[str, Attempt]


def read_export(place: UploadFolder) -> Export | None:
    """Regroup a course site's export by author. Return None if no file has a site's naming."""
    by_id: dict[tuple[str, str], list[ExportedFile]] = defaultdict(list)
    claimed: dict[PurePosixPath, str] = {}
    for site in SITES:
        for each in filter(_usable, site.read(place)):
            if claimed.setdefault(each.path, site.__name__) == site.__name__:
                by_id[site.__name__, each.author.id or each.author.name].append(each)
    if not by_id:
        return None
    tree = {path: file for path, file in place.tree.items() if path not in claimed}
    latest, attempts = (
        [_latest(files, place) for files in by_id.values()],
        dict[str, Attempt](),
    )
    names = Counter(each.upload.author.name for each in latest)
    names.update({path.parts[0] for path in tree})
    for attempt in latest:
        name, number = attempt.upload.author.name, attempt.upload.author.id
        folder = f"{name} ({number})" if names[name] > 1 or not name.strip(".") else name
        folder = folder.replace("/", "-")
        while folder in attempts:
            folder += "+"
        attempts[folder] = attempt
        tree |= {folder / own: place.tree[path] for own, path in attempt.paths.items()}
    return Export(dict(sorted(tree.items())), attempts)


def _usable(file: ExportedFile) -> bool:
    own = file.own_name
    return own is None or (bool(own.parts) and ".." not in own.parts)


def _latest(files: list[ExportedFile], place: UploadFolder) -> Attempt:
    """Build the latest attempt, with the earlier ones in it, from all of one author's files."""
    by_moment = defaultdict(list)
    for each in files:
        by_moment[each.attempt].append(each)
    moments = sorted(by_moment, reverse=True)[:MOST_ATTEMPTS]
    for later, before in reversed([*pairwise(moments)]):
        by_moment[later] = _completed(by_moment[later], by_moment[before], place)
    latest, *earlier = (_attempt(by_moment[moment], files) for moment in moments)
    if earlier and any(moment.startswith(brightspace.UNDATED) for moment in moments):
        problem = "its attempts' dates are not in English. Keep only the latest in the export."
        return latest._replace(problem=problem)
    trees = [{own: place.tree[path] for own, path in each.paths.items()} for each in earlier]
    return latest._replace(earlier=[*zip(earlier, trees, strict=True)])


def _completed(
    own: list[ExportedFile], before: list[ExportedFile], place: UploadFolder
) -> list[ExportedFile]:
    """Add to an attempt what it needs of the one before, as when files were uploaded one by one.

    An agent takes the files that it names. A file that the earlier agent names takes that agent.
    """

    def named_by(files: list[ExportedFile], file: ExportedFile) -> bool:
        name, sources = file.own_name, (place.source(f.path) for f in files if is_python(f.path))
        return bool(name) and any(source.names_file(str(name)) for source in sources)

    names = {each.own_name for each in own}
    lacking = [each for each in before if each.own_name not in names]
    if any(place.source(each.path).could_play for each in own if is_python(each.path)):
        return own + [each for each in lacking if named_by(own, each)]
    return own + lacking if any(named_by(lacking, each) for each in own) else own


def _attempt(own: list[ExportedFile], everything: list[ExportedFile]) -> Attempt:
    """Build the attempt that has the files `own`, out of `everything` that its author sent."""
    first, paths = own[0], {each.own_name: each.path for each in own if each.own_name}
    before = {each.path for each in everything if each.own_name and each.attempt < first.attempt}
    passed = sorted(before.difference(paths.values()))
    notes = [*dict.fromkeys(each.note for each in own if each.note)]
    notes += [f"passed over the earlier {listing(passed)}"] if passed else []
    late, time = any(each.late for each in own), max(each.time for each in own)
    place = first.path.parts[0]
    upload = Upload(first.author, place, late, tuple(notes), time, first.group, first.is_copy)
    return Attempt(upload, paths or {PurePosixPath("receipt.txt"): first.path})
