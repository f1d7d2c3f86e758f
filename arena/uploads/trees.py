"""Reads a folder or a zip as one flat listing of files."""

import io
import os
import re
import stat
import struct
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial
from importlib.resources import files
from itertools import accumulate
from pathlib import Path, PurePosixPath
from typing import NoReturn

from arena.errors import InputError
from arena.text import one_line
from arena.uploads.notebook import MAX_NOTEBOOK_MB, is_notebook, only_code, too_large

MAX_ZIP_MB = 200
MAX_FILES = 20_000
MAX_LISTED = 200_000  # in one author's zip, ignored files included
MAX_DEPTH = 100
UNICODE_PATH = 0x7075  # an extra field: section 4.6.9 of the zip format's APPNOTE
CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "node_modules"}
# Names to ignore in a virtual environment and in a result folder, keyed by the file that marks it.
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


class Overdrawn(Exception):
    """Raised when a zip yields more than its allowance, which no single author's share can do."""


class Allowance:
    """How much more may be unpacked from one zip and from all the zips in it."""

    def __init__(self) -> None:
        self._bytes, self._files = MAX_ZIP_MB * 2**20, MAX_FILES

    def spend(self, size: int) -> None:
        self._bytes -= size
        self._files -= 1
        if self._bytes < 0 or self._files < 0:
            raise Overdrawn(f"{MAX_ZIP_MB} MB or {MAX_FILES:,} files")


@dataclass(frozen=True, eq=False)
class File:
    """A file that is read only when needed, so that one that is left out costs nothing."""

    size: int
    read: Callable[[], bytes]
    allowance: Allowance | None = None

    @cached_property
    def data(self) -> bytes:
        data = self.read()
        if self.allowance:
            self.allowance.spend(len(data))
        return data

    def detached(self) -> "File":
        """Read the file, and return one that gives the same without keeping its zip open."""
        try:
            data = self.data
        except OSError as error:
            return _unreadable(str(error))
        return File(self.size, lambda: data)


Tree = dict[PurePosixPath, File]


def file_called(
    name: str, size: int, read: Callable[[], bytes], allowance: Allowance | None = None
) -> File:
    """Make the `File` for this name. Of a notebook it yields only the code."""

    def read_code() -> bytes:
        if size > MAX_NOTEBOOK_MB * 2**20:
            raise too_large(name)
        return only_code(read(), name)

    return File(size, read_code if is_notebook(name) else read, allowance)


def file_at(path: Path) -> File:
    return file_called(path.name, path.stat().st_size, path.read_bytes)


def read_folder(folder: Path) -> Tree:
    """List a folder's files. Links are skipped: one could lead to a rival's file or the config."""
    tree: Tree = {}

    def unreadable(error: OSError) -> None:
        if Path(error.filename) == folder:
            raise error
        parts = Path(error.filename).relative_to(folder).parts
        tree[PurePosixPath(*parts, "?")] = _unreadable(
            f"cannot read {one_line(parts[-1], 80)}: {error.strerror}"
        )

    for root, folders, names in os.walk(folder, onerror=unreadable):
        parts = Path(root).relative_to(folder).parts
        foreign = _foreign(Path(root).name, names)
        folders[:] = [name for name in folders if not _clutter(name, foreign)]
        if len(parts) >= MAX_DEPTH:
            tree[PurePosixPath(*parts, "?")] = _too_deep()
            folders.clear()
        for name in names:
            if not _clutter(name, foreign) and (file := _on_disk(Path(root, name))):
                tree[PurePosixPath(*parts, name)] = file
    return dict(sorted(tree.items()))


def read_zip(data: bytes | Path, label: str, allowance: Allowance | None) -> Tree:
    """List a zip's files without unpacking them. No member can yield more than its stated size."""
    try:
        archive = zipfile.ZipFile(data if isinstance(data, Path) else io.BytesIO(data))
    except PermissionError:
        raise
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise InputError(f"{label} is not a readable zip ({error}). Export it again.") from None
    tree: Tree = {}
    for member in archive.infolist():
        name = _member_name(member)
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if re.match(r"/|[A-Za-z]:/", name) or parts[:1] == [".."]:  # it is in nobody's folder
            raise InputError(f"{label} holds {_escapes(name)}, so it is refused. Remove it.")
        if name.endswith("/") or stat.S_ISLNK(member.external_attr >> 16) or not parts:
            continue
        read = partial(_read_member, archive, member)
        file = file_called(parts[-1], member.file_size, read, allowance)
        if ".." in parts:
            parts = [*parts[: parts.index("..")], "?"]
            file = _unreadable(f"it holds {_escapes(name)}. Remove that file.")
        if len(parts) > MAX_DEPTH:
            parts, file = parts[:MAX_DEPTH], _too_deep()
        if not any(map(_clutter, parts)):
            tree[PurePosixPath(*parts)] = file
    return _without_foreign(tree)


def read_inner_zip(file: File, label: str) -> Tree:
    """List the files in one author's zip, which draws on the allowance of the zip around it."""
    if file.size <= MAX_ZIP_MB * 2**20:
        data = file.read()
        if data.count(b"PK\1\2") <= MAX_LISTED:  # the mark of each file in a zip's listing
            return read_zip(data, label, file.allowance)
    raise InputError(
        f"{label} is over {MAX_ZIP_MB} MB or {MAX_LISTED:,} files. Zip only what the agent needs."
    )


def _on_disk(path: Path) -> File | None:
    try:
        status = path.lstat()
    except OSError:
        return File(0, path.read_bytes)  # reading fails too, and excludes only its author
    is_file = stat.S_ISREG(status.st_mode)
    return file_called(path.name, status.st_size, path.read_bytes) if is_file else None


def _unreadable(problem: str) -> File:
    """Make a placeholder file that raises `problem` when it is read."""

    def read() -> NoReturn:
        raise OSError(problem)

    return File(0, read)


def _too_deep() -> File:
    return _unreadable(f"its folders are nested {MAX_DEPTH} deep. Use fewer.")


def _escapes(name: str) -> str:
    return f"{one_line(name, 80)!r}, which would escape its folder"


def _member_name(member: zipfile.ZipInfo) -> str:
    """Decode a member's name from the raw fields. Python reads Unicode Path only from 3.12."""
    name, extra = member.orig_filename, member.extra
    raw = name.encode("utf-8" if member.flag_bits & 0x800 else "cp437")
    with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
        name = raw.decode()
    current = struct.pack("<BI", 1, zlib.crc32(raw))  # a field with another checksum is out of date
    start = 0
    while start + 4 <= len(extra):
        kind, size = struct.unpack_from("<HH", extra, start)
        field, start = extra[start + 4 : start + 4 + size], start + 4 + size
        if kind == UNICODE_PATH and field.startswith(current):
            with suppress(UnicodeError):
                name = field.removeprefix(current).decode() or name
    return unicodedata.normalize("NFC", name.partition("\0")[0]).replace("\\", "/")


def _without_foreign(tree: Tree) -> Tree:
    """Return the tree without virtual environments, results and `arena init`'s examples."""
    folders = defaultdict(list)
    for path in tree:
        folders[path.parts[:-1]].append(path.name)
    foreign = {
        "/".join([*folder, name]).lower()
        for folder, names in folders.items()
        for name in _foreign(folder[-1] if folder else "", names)
    }
    kept = [
        path
        for path in tree
        if foreign.isdisjoint(accumulate(str(path).lower().split("/"), "{}/{}".format))
    ]
    return {path: tree[path] for path in sorted(kept)}


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    try:
        # Only deflate can be told to stop early; the other methods unpack a whole block at once.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it is not compressed with deflate, the usual method")
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except Exception as error:  # damaged, encrypted, or packed by a method that Python lacks
        raise OSError(f"cannot unpack {one_line(_member_name(member), 80)}: {error}") from None


def _foreign(folder: str, names: Collection[str]) -> set[str]:
    """Return the names to ignore as nobody's work in a folder that holds the files `names`."""
    foreign = {name for marker in FOREIGN.keys() & names for name in FOREIGN[marker]}
    configs, examples = _bundled()
    copied = len(configs.intersection(names))
    made_by_init = copied > len(configs) / 2 or (copied and folder == "configs")
    return foreign | examples if made_by_init else foreign


@cache
def _bundled() -> tuple[set[str], set[str]]:
    """Return the names of the configs that `arena init` copies, and of the examples beside them."""
    names = {entry.name for entry in files("arena.configs").iterdir() if entry.name[0] != "_"}
    configs = {name for name in names if name.endswith(".toml")}
    return configs, names - configs


def _clutter(name: str, foreign: Collection[str] = ()) -> bool:
    return name.startswith(".") or name.lower() in CLUTTER or name.lower() in foreign
