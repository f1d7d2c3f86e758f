"""Canvas: abelann_LATE_41001_950_agent-1.py has the user's id, and then the attachment's."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

from arena.uploads.notebook import NOTEBOOK
from arena.uploads.person import Person
from arena.uploads.place import UploadFolder
from arena.uploads.upload import ExportedFile

SURE = re.compile(r"[^_]+(?:_LATE|_late)?_\d{3,}_\d{3,}_.+")
# This would also fit an author's own file name, so it counts only if some file fits `SURE`.
FILE = re.compile(r"(.*?)(_LATE|_late)?_(\d+)_(?:(\d{1,30})_(.+)|((?:text|link)\.html))")
REPEATED = re.compile(r"-(?:\d+|[0-9a-f]{8}-[0-9a-f-]{27})(?=\.\w+$)")
EARLIER, LATEST = "0", "1"


def read(place: UploadFolder) -> Iterator[ExportedFile]:
    if not any(SURE.fullmatch(path.parts[0]) for path in place.tree):
        return
    by_user = defaultdict(list)
    for path in place.tree:
        if match := FILE.fullmatch(path.parts[0]):
            name, late, user, attachment, file, typed = match.groups()
            own = PurePosixPath(REPEATED.sub("", file or typed), *path.parts[1:])
            handed = ExportedFile(path, Person(name or user, user), own, LATEST, bool(late))
            by_user[user].append((int(attachment or 0), handed))
    for files in by_user.values():
        yield from _dated([handed for _, handed in sorted(files, key=lambda f: f[0])], place)


def _dated(files: list[ExportedFile], place: UploadFolder) -> Iterator[ExportedFile]:
    """Yield one author's files, marking the replaced ones as `EARLIER`.

    Canvas does not number attempts. A later file replaces one of the same name, and late work
    replaces the agents that came in time, but not their helpers.
    """
    newest = {_stem(each): each for each in files}
    late = [each.path for each in newest.values() if each.late]
    late_work = any(place.source(path).has_agent or path.suffix == ".zip" for path in late)
    loaded = {name for path in late for name in place.source(path).loads}
    for each in files:
        assert each.own_name
        outdone = late_work and not each.late and each.own_name.stem not in loaded
        replaced = newest[_stem(each)] is not each or (
            outdone
            and each.own_name.suffix in (".py", NOTEBOOK)
            and place.source(each.path).has_agent
        )
        yield each._replace(attempt=EARLIER) if replaced else each


def _stem(file: ExportedFile) -> str:
    """Return a key that is the same for 'agent.py' and for a browser's 'Agent (1).py'."""
    return re.sub(r" ?\(\d+\)(?=\.\w+$)", "", str(file.own_name)).casefold()
