"""Writes the files that people read, and never destroys what a person has put in their place.

A record in each folder has the hashes of what Arena wrote there. A file that does not match it is
set aside before another takes its name. Users' text stays text in file names and cells.
"""

import csv
import hashlib
import io
import json
import os
import re
import secrets
import shutil
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from arena.console import Console
from arena.errors import InputError
from arena.store.database import FILE
from arena.store.folder import LOCK, RECORD, place_aside
from arena.text import listing


def write_whole(path: Path, text: str, private: bool = False) -> None:
    """Write one file, as `write_all` does."""
    write_all(path.parent, [(path.name, text)], private=private)


def write_all(
    folder: Path,
    files: Iterable[tuple[str, str]],
    outdated: Iterable[Path] = (),
    private: bool = False,
) -> None:
    """Write each text under its name in `folder`, and remove the rest of `outdated`.

    Nothing is replaced until all are written, so a full disk leaves the old files whole. Only
    their owner can read files that are `private`.
    """
    with ExitStack() as cleanup:
        record, drafts, written = _read_record(folder), {}, {}
        for name, text in files:
            if (path := folder / name).exists() and not path.is_file():
                raise InputError(f"cannot write {path}, since it is not a file. Move it away.")
            if path.parent != folder:
                path.parent.mkdir(exist_ok=True)
            drafts[name] = _draft(path, text, private, cleanup)
            written[name] = _hash(drafts[name])
        names = [path.relative_to(folder).as_posix() for path in outdated]
        _clear_away(folder, [name for name in names if name not in written], record, written)
        # A file's old hash stays beside its new one, since we may be stopped before the swap.
        for name, new in written.items():
            record[name] = [new, _hash(path)] if (path := folder / name).exists() else [new]
        kept = {n: each for n, each in record.items() if n in written or (folder / n).exists()}
        if written:
            with suppress(PermissionError):  # in a shared folder the record may be another's
                _draft(folder / RECORD, json.dumps(kept), False, cleanup).replace(folder / RECORD)
        for name, draft in drafts.items():
            draft.replace(folder / name)


def discard_result(folder: Path, aside: Path) -> None:
    """Delete a result folder, or move it beside `aside` if it holds anything of a person's."""
    record, inner = _read_record(folder), {FILE, f"{FILE}-journal", LOCK, RECORD}
    files = {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}
    if all(name in inner or _hash(path) in record.get(name, ()) for name, path in files.items()):
        for name in sorted(files, key=lambda name: name == RECORD):  # the record goes last
            files[name].unlink()
        shutil.rmtree(folder)
    else:
        _say_moved([folder], folder.rename(place_aside(aside)))


def _clear_away(
    folder: Path, outdated: list[str], record: dict[str, list[str]], written: dict[str, str]
) -> None:
    """Delete the outdated files, and set aside any of those or of `written` that is not ours.

    A file from a subfolder goes to a new one, since public/ and feedback/ are handed out whole.
    """
    moved: dict[Path, list[Path]] = {}
    places: dict[str, Path] = {}
    try:
        for name in [*outdated, *written]:
            if not (path := folder / name).is_file():
                continue
            if _hash(path) not in (written.get(name), *record.get(name, ())):
                top, _, rest = name.partition("/")
                if top not in places:
                    places[top] = place_aside(folder / top)
                (target := places[top] / rest).parent.mkdir(exist_ok=True)
                shutil.move(path, target)
                moved.setdefault(places[top], []).append(path)
            elif name not in written:
                path.unlink()
    finally:
        for place, paths in moved.items():
            _say_moved(paths, place)


def _say_moved(paths: list[Path], place: Path) -> None:
    with suppress(OSError):  # a server's terminal may be long gone
        Console().warn(f"Set aside {listing(paths)}, which may hold your own work. See {place}.")


def _draft(path: Path, text: str, private: bool, cleanup: ExitStack) -> Path:
    """Write the text beside `path`, under a name that no other file has."""
    draft = path.with_name(f".arena-{secrets.token_hex(8)}.new")
    cleanup.callback(draft.unlink, missing_ok=True)
    try:
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        draft.write_bytes(text.encode(errors="backslashreplace"))
    except OSError as error:
        error.filename = os.fspath(path)
        raise
    return draft


def _read_record(folder: Path) -> dict[str, list[str]]:
    """Return the hashes that each file may have. A record that cannot be read vouches for none."""
    try:
        return {name: [*each] for name, each in json.loads((folder / RECORD).read_bytes()).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    text.write("\ufeff")  # without this mark, Excel garbles accents
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def file_names(names: Collection[str]) -> dict[str, str]:
    """Map each name to a file stem that is unique, and safe on every system."""
    times, stems = Counter(name.casefold() for name in names), {}
    for name in names:
        safe = re.sub(r"[^\w ()'+,=-]", "_", name).strip()[:60]
        reserved = re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", safe)
        plain = safe == name and not reserved and times[name.casefold()] == 1
        stems[name] = safe if plain else f"{safe}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
    return stems


def _cell(value: object) -> object:
    """Escape text that a spreadsheet would run as a formula, also after a ; in mid-cell."""
    if not isinstance(value, str):
        return value
    return re.sub(r"^(?=[=+\-@])|(?<=;)(?=[\s\"]*[=+\-@].*[(|])", "'", value)
