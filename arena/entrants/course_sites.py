"""Undoes the names that Moodle and Canvas give to files, so that each author has one folder."""

import re
from collections import Counter
from pathlib import PurePosixPath

from arena.entrants.trees import Tree

# Each gives the author, the site's number for them, and the file's own name if it is in there.
PATTERNS = [
    re.compile(r"(.+?)_(\d+)_assignsubmission_[a-z]+_?(.*)"),
    re.compile(r"([^_]+)(?:_LATE|_late)?_(\d{3,})_\d{3,}_(.+)"),
]
RESUBMITTED = re.compile(r"-\d+(?=\.\w+$)")


def by_author(tree: Tree) -> Tree:
    """Authors of the same name keep their numbers."""
    found = {}
    for path in tree:
        if match := next(filter(None, (p.fullmatch(path.parts[0]) for p in PATTERNS)), None):
            found[path] = match.groups()
    namesakes = Counter(author for author, _ in {groups[:2] for groups in found.values()})
    regrouped = {path: file for path, file in tree.items() if path not in found}
    for path, (author, number, name) in found.items():
        folder = f"{author} ({number})" if namesakes[author] > 1 else author
        target = PurePosixPath(folder, RESUBMITTED.sub("", name), *path.parts[1:])
        usable = ".." not in target.parts and len(target.parts) > 1 and target not in regrouped
        regrouped[target if usable else path] = tree[path]
    return dict(sorted(regrouped.items()))
