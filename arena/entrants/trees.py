"""Reads a folder or a zip as one flat listing of files."""

import io
import os
import re
import stat
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache, partial
from importlib.resources import files
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from arena.errors import InputError
from arena.text import one_line

MAX_ZIP_MB = 200
MAX_FILES = 20_000
CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "node_modules"}
# By the file that gives it away: an environment, and a result folder.
FOREIGN = {
    "pyvenv.cfg": {"pyvenv.cfg", "bin", "scripts", "lib", "lib64", "include", "share", "etc"},
    "matches.sqlite": {
        "matches.sqlite",
        "leaderboard.csv",
        "leaderboard.json",
        "report.html",
        "logs",
    },
}


class File(NamedTuple):
    """A file that is read only when needed."""

    size: int
    read: Callable[[], bytes]


Tree = dict[PurePosixPath, File]


def read_folder(folder: Path) -> Tree:
    """Links are not followed: one could lead to a rival's file or to the config."""
    tree: Tree = {}
    for root, folders, names in os.walk(folder):
        foreign = _foreign(Path(root).name, names)
        folders[:] = [name for name in folders if not _clutter(name, foreign)]
        for name in names:
            path = Path(root, name)
            status = path.lstat()
            if stat.S_ISREG(status.st_mode) and not _clutter(name, foreign):
                relative = PurePosixPath(*path.relative_to(folder).parts)
                tree[relative] = File(status.st_size, path.read_bytes)
    return dict(sorted(tree.items()))


def read_zip(data: bytes, label: str) -> Tree:
    """Nothing is unpacked to disk here, and no member can yield more than its stated size."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise InputError(f"{label} is not a readable zip ({error}). Export it again.") from None
    members = archive.infolist()
    if len(members) > MAX_FILES or sum(m.file_size for m in members) > MAX_ZIP_MB * 2**20:
        raise InputError(
            f"{label} unpacks to more than {MAX_ZIP_MB} MB or {MAX_FILES:,} files, so it is "
            "refused. Remove the large files from it."
        )
    tree: Tree = {}
    for member in members:
        name = member.filename
        if not member.flag_bits & 0x800:  # macOS writes UTF-8 without saying so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        path = PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:", name):
            raise InputError(
                f"{label} holds {one_line(name, 80)!r}, which would escape its folder, so it is "
                "refused. Remove that entry."
            )
        regular = not name.endswith(("/", "\\")) and not stat.S_ISLNK(member.external_attr >> 16)
        if regular and path.parts and not any(map(_clutter, path.parts)):
            tree[path] = File(member.file_size, partial(_read_member, archive, member))
    folders = defaultdict(list)
    for path in tree:
        folders[path.parent].append(path.name)
    foreign = {
        str(folder / name).lower()
        for folder, names in folders.items()
        for name in _foreign(folder.name, names)
    }
    return {
        path: tree[path]
        for path in sorted(tree)
        if foreign.isdisjoint(str(part).lower() for part in (path, *path.parents))
    }


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    try:
        # Only deflate can be told to stop early; the other methods unpack a whole block at once.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it is not compressed with deflate, the usual method")
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except Exception as error:  # damaged, encrypted, or packed by a method that Python lacks
        raise OSError(f"cannot unpack {member.filename}: {error}") from None


def _foreign(folder: str, names: Collection[str]) -> set[str]:
    """What is nobody's work in a folder that holds the files `names`."""
    foreign = {name for marker in FOREIGN.keys() & names for name in FOREIGN[marker]}
    configs, examples = _bundled()
    copied = len(configs.intersection(names))
    made_by_init = copied > len(configs) / 2 or (copied and folder == "configs")
    return foreign | examples if made_by_init else foreign


@cache
def _bundled() -> tuple[set[str], set[str]]:
    """The names of the configs that `arena init` copies, and of the examples beside them."""
    names = {entry.name for entry in files("arena.configs").iterdir() if entry.name[0] != "_"}
    configs = {name for name in names if name.endswith(".toml")}
    return configs, names - configs


def _clutter(name: str, foreign: Collection[str] = ()) -> bool:
    return name.startswith(".") or name.lower() in CLUTTER or name.lower() in foreign
